// An election's set-up page: ties its buttons to their dialogs.
import { api } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { onSubmit, toast } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { electionApi, page } from "../lib/page.js";
import { levelName } from "../lib/picker.js";
import { corrections, renameRegion, typeRange } from "./boxes.js";
import { editContest } from "./contest.js";
import { done, showNews } from "./forms.js";
import { changePhase, copyElection } from "./phases.js";
import { release, setRelease } from "./release.js";
import { chooseFile } from "./upload.js";
import { showVersions } from "./versions.js";

/** @param {string} name @param {string} address */
async function remove(name, address) {
  if (!(await ask(t("Remove {name}?", { name }), [], { confirm: t("Remove"), danger: true }))) return;
  await api("DELETE", electionApi + address);
  done(t("Removed."));
}

/** @param {HTMLElement} button */
const contestOf = (button) => page.election.contests.filter((contest) => contest.id === button.dataset.contest)[0];

/** @type {Record<string, (button: HTMLElement) => unknown>} */
const ACTIONS = {
  range: typeRange,
  rename: renameRegion,
  copy: copyElection,
  release: (button) => release(button.dataset.when === "later", button.innerText),
  shut: () => setRelease(null),
  contest: (button) => editContest(contestOf(button)),
  versions: (button) => showVersions(contestOf(button)),
  phase: (button) => changePhase(button.dataset.phase ?? "", button.innerText),
  "forget-previous": (button) => remove(t("Previous results"), `/contests/${button.dataset.contest}/previous`),
  "forget-boundaries": () => remove(t("Boundaries"), "/boundaries"),
};

for (const button of document.querySelectorAll("button")) {
  const { do: action, upload, contest, group } = button.dataset;
  if (action) button.addEventListener("click", () => ACTIONS[action](button));
  if (upload) button.addEventListener("click", () => chooseFile(upload, { contest, group }));
}

for (const level of document.querySelectorAll("[data-level]")) level.textContent = levelName(level.textContent);

const details = document.querySelector("#corrections");
if (details instanceof HTMLDetailsElement) corrections(details);

const fills = document.querySelector("#official-fills");
if (fills instanceof HTMLInputElement) {
  fills.addEventListener("change", async () => {
    try {
      page.election = await api("PATCH", electionApi, { official_fills: fills.checked });
      toast(t("Saved."), "good");
    } finally {
      fills.checked = page.election.official_fills;
    }
  });
}

const names = document.querySelector("#details");
if (names instanceof HTMLFormElement) {
  onSubmit(names, async (data) => {
    await api("PATCH", electionApi, { name: data.get("name"), time_zone: data.get("time_zone"), levels: data.getAll("level") });
    done(t("Saved."));
  });
}

showNews();
