// The sums that a result sheet must satisfy, checked as it is typed.
import { t } from "../lib/i18n.js";

/** @typedef {{counts: Record<string, number> | null, registered: number | null, voted: number | null, valid: number | null, invalid: number | null}} Figures */

/** The checks of app/domain/sheet.py, under the same codes. @param {Figures} figures @returns {[code: string, text: string][]} */
export function checks({ counts, registered, voted, valid, invalid }) {
  /** @type {[string, string][]} */
  const found = [];
  const summed = counts && Object.values(counts).reduce((sum, votes) => sum + votes, 0);
  if (summed !== null && valid !== null && summed !== valid) {
    found.push(["choices_sum", t("The choices’ votes add up to {summed}, but the valid votes are {valid}.", { summed, valid })]);
  }
  const counted = valid ?? summed;
  if (counted !== null && voted !== null) {
    const ballots = counted + (invalid ?? Math.max(voted - counted, 0));
    if (ballots !== voted) found.push(["ballots_sum", t("Valid and invalid votes add up to {ballots}, but {voted} voted.", { ballots, voted })]);
  }
  if (voted !== null && registered !== null && voted > registered) {
    found.push(["over_registered", t("More voted than are registered. That can be lawful: officials and guards may vote where they serve.")]);
  }
  return found;
}
