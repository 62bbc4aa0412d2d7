// Counting by longest runs alone, in place of the buttons.
import { runForm } from "../count/run-form.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";

/** @param {import("./view.js").View} view @param {import("./log.js").Place} place */
export function runsPanel({ phone, choices }, place) {
  const blocks = h("ol", { class: "pad-blocks" });
  const count = () => /** @type {import("../count/count.js").Count} */ (phone.log.count(place));
  const record = (/** @type {import("../count/count.js").TallyEvent[]} */ ...events) => (phone.log.record(place, events), phone.onchange());
  const form = runForm(choices, (run) => {
    const { size, reportedRuns } = count();
    const ballots = reportedRuns.reduce((sum, { choice, ballots }) => sum + (choice === run.choice ? ballots : 0), run.ballots);
    if (size !== null && ballots > size) throw new Error(t("These blocks come to {ballots} ballots, but the box holds {size}.", { ballots, size }));
    record(run);
  });
  // The log has no event that takes a block back, so the others are stated again.
  const takeBack = () => record({ type: "restart" }, ...count().reportedRuns.slice(0, -1));
  const undo = h("button", { "data-action": "undo-run", onclick: takeBack }, `↶ ${t("Take back the last block")}`);
  const unused = h("p", { class: "notice warn" }, t("This count holds taps, so longest runs are not used for it."));
  let shown = "";

  /** @param {import("../count/count.js").Count} count */
  function show({ reportedRuns, hasCounts }) {
    undo.hidden = hasCounts || !reportedRuns.length;
    unused.hidden = !hasCounts;
    if (shown === JSON.stringify(reportedRuns)) return;
    shown = JSON.stringify(reportedRuns);
    const line = (/** @type {import("../count/count.js").RunEvent} */ { choice, ballots, longest, at_least }) => {
      const shownRun = at_least ? `≥ ${longest}` : longest;
      return t("{choice}: longest run {longest} in {ballots} ballots", { choice: choices.find(({ id }) => id === choice)?.label, ballots, longest: shownRun });
    };
    fill(blocks, reportedRuns.map((run) => h("li", {}, line(run))));
  }

  return { element: h("div", { class: "stack tight" }, unused, form, blocks, undo), show };
}
