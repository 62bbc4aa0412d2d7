// From rehearsal to live to closed, and on to a runoff.
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { electionApi, page } from "../lib/page.js";
import { check, done, field, idFor, openForm, text } from "./forms.js";

/** @param {string} phase @param {string} title */
export function changePhase(phase, title) {
  /** @type {Record<string, string>} */
  const effects = {
    rehearsal: t("From now on taps are practice again. This is possible only until the first real tally or sheet."),
    live: page.election.phase === "rehearsal" ? t("All that was sent in the rehearsal stops counting. From now on every tap is real.") : t("Every tap counts again."),
    closed: t("Tallies and sheets begun from now on are kept, but do not count. You can open the election again."),
  };
  async function action() {
    await api("PATCH", electionApi, { phase });
    done(t("Saved."));
  }
  openForm(title, [h("p", {}, effects[phase])], { confirm: title, action });
}

export function copyElection() {
  const { contests } = page.election;
  // A parliament's many ballots are not picked over one by one.
  const single = contests.filter((contest) => !contest.group);
  const children = [
    h("p", { class: "muted" }, t("The copy has the same boxes and boundaries. Its previous results are this election’s official results, or else its finished counts.")),
    field(t("Name of the election"), "name", { required: true, value: t("{name}, runoff", { name: page.election.name }) }),
    ...single.map((contest) =>
      h("fieldset", { class: "stack tight" },
        h("legend", {}, t("Who goes on in {name}", { name: contest.name })),
        contest.choices.map((choice) => check(contest.labels[choice], { name: `choice:${contest.id}`, value: choice, checked: !contest.retired.includes(choice) })),
      ),
    ),
    single.length < contests.length && check(t("Copy the constituencies too"), { name: "groups", checked: !single.length }),
    check(t("Copy the volunteers too. They will need new links."), { name: "volunteers" }),
  ];
  /** @param {FormData} data */
  async function action(data) {
    const name = text(data, "name") ?? "";
    const kept = contests.map((contest) => /** @type {const} */ ([contest.id, contest.group ? (data.has("groups") ? contest.choices : []) : data.getAll(`choice:${contest.id}`)]));
    if (kept.some(([, choices]) => choices.length === 1)) throw new Error(t("A contest needs two choices or more."));
    const id = idFor(name, await api("GET", "/api/v1/elections"));
    await api("POST", `${electionApi}/copies`, { id, name, contests: Object.fromEntries(kept.filter(([, choices]) => choices.length)), volunteers: data.has("volunteers") });
    done(t("This is the copy."), `/e/${id}/setup`);
  }
  openForm(t("Copy for a runoff"), children, { confirm: t("Make the copy"), action });
}
