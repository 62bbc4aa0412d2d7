// The file that a coordinator imports when the phone cannot send. It holds whole logs, and no token.
import { h, toast } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { newId } from "./store.js";

/** @param {Blob} photo @returns {Promise<string>} */
function base64(photo) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(String(reader.result).split(",")[1]), onerror: reject });
    reader.readAsDataURL(photo);
  });
}

/** @param {import("./phone.js").Phone} phone @param {string} election */
async function contents({ log, sync, outbox, link }, election) {
  const isWanted = (/** @type {{place: import("./log.js").Place}} */ { place }) => place.election === election;
  const reports = outbox.reports.filter(isWanted);
  const ofKind = (/** @type {string} */ wanted) => reports.filter(({ kind }) => kind === wanted);
  const origin = (/** @type {{id: string, place: import("./log.js").Place}} */ { id, place: { invite, rehearsal } }) => ({ id, invite, rehearsal });
  const where = (/** @type {import("./log.js").Place} */ { box, contest }) => ({ box, contest });
  // One that was continued under another link would count as a second observer's.
  const tallies = log.tallies.filter((tally) => isWanted(tally) && tally.length > 0 && sync.ack(tally).retired !== tally.length);
  // Photos that have arrived would only make the file too large to pass on.
  const photos = ofKind("photos").filter((report) => outbox.isUnsent(report) && outbox.photo(report.id));
  return {
    format: "sandik-saved-1",
    id: newId(),
    election,
    invite: [...tallies, ...reports].at(0)?.place.invite ?? link.assignment?.invite,
    saved_at: new Date(),
    tallies: tallies.map((tally) => ({ ...origin(tally), ...where(tally.place), events: log.events(tally) })),
    sheets: ofKind("sheets").map((report) => ({ ...origin(report), ...where(report.place), at: report.at, ...report.body })),
    incidents: ofKind("incidents").map((report) => ({ ...origin(report), at: report.at, ...report.body })),
    photos: await Promise.all(photos.map(async ({ id, place }) => ({ id, invite: place.invite, base64: await base64(/** @type {Blob} */ (outbox.photo(id))) }))),
  };
}

/** One file for this election, and one for any other that has something unsent. @param {import("./phone.js").Phone} phone */
export async function saveFile(phone) {
  await phone.log.recover();
  const elections = new Set([phone.link.assignment?.election.id, ...phone.unsent.map(({ place }) => place.election)]);
  for (const election of [...elections].flatMap((id) => id ?? [])) {
    const href = URL.createObjectURL(new Blob([JSON.stringify(await contents(phone, election))], { type: "application/json" }));
    h("a", { href, download: `sandik-${election}-${new Date().toISOString().slice(0, 19).replace(/\D/g, "")}.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  toast(t("The file is in your downloads. Send it to your coordinator, by any app."), "good");
}
