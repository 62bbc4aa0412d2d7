// One alert: what was seen, what was expected, the innocent causes, and what a coordinator can do about it.
import { api } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { number, t, time } from "../lib/i18n.js";
import { showItems } from "../lib/list.js";
import { electionApi, page } from "../lib/page.js";

/** @typedef {Record<string, any>} Alert The API's; a drill's has no `status`. */

/** @type {Record<string, [string, string]>} */
export const STATUSES = {
  open: [t("To look at"), "warn"],
  confirmed: [t("Confirmed"), "bad"],
  dismissed: [t("Dismissed"), ""],
  cleared: [t("Cleared"), "good"],
};

export const mayDecide = page.caller.role !== "viewer";

/** @param {Alert} alert */
const boxPath = ({ box, contest }) => `/boxes/${box}/contests/${contest}`;

/** @param {Alert} alert @param {object} change */
const send = (alert, change) => api("PATCH", `${electionApi}${boxPath(alert)}/alerts/${alert.check}`, change);

/** @param {Alert} alert */
async function assign(alert) {
  const field = h("input", { name: "assignee", maxlength: 200, value: alert.assignee, autofocus: true });
  const answer = await ask(t("Assign this alert"), [h("label", {}, t("Team or person; leave empty for nobody"), field)], { confirm: t("Assign") });
  if (answer) await send(alert, { assignee: field.value.trim() || null });
}

/** @param {Alert} alert @param {string} status @param {string} question @param {string} confirm */
async function decide(alert, status, question, confirm) {
  const field = h("textarea", { name: "note", maxlength: 4000, rows: 3 }, alert.note);
  const remark = h("p", { class: "muted small" }, t("It is opened again only if the box’s figures change."));
  const answer = await ask(question, [h("label", {}, t("What did you find? (optional)"), field), remark], { confirm });
  if (answer) await send(alert, { status, note: field.value.trim() || null, evidence: alert.evidence });
}

/** @param {Alert} alert */
function actions(alert) {
  /** @param {string} action @param {string} label @param {() => unknown} onclick */
  const button = (action, label, onclick) => h("button", { type: "button", class: "small", "data-action": action, onclick }, label);
  const reopen = button("reopen", t("Open again"), () => send(alert, { status: "open" }));
  if (alert.status === "dismissed") return [reopen];
  return [
    button("assign", t("Assign"), () => assign(alert)),
    alert.status === "open" ? button("confirm", t("Confirm"), () => decide(alert, "confirmed", t("Is the problem real?"), t("Confirm"))) : reopen,
    button("dismiss", t("Dismiss"), () => decide(alert, "dismissed", t("Is there nothing to follow up?"), t("Dismiss"))),
  ];
}

/** @param {Alert} alert */
function place(alert) {
  const contest = page.election.contests.length > 1 && page.election.contests.find(({ id }) => id === alert.contest)?.name;
  const link = h("a", { href: `/e/${page.election.id}${boxPath(alert)}` }, t("Box {number}", { number: alert.number }));
  return h("p", {}, link, " · ", [alert.path.join(" / "), alert.school, contest].filter(Boolean).join(" · "));
}

/** @param {Alert} alert */
function state(alert) {
  const [label, tone] = STATUSES[alert.status];
  return h(
    "div",
    { class: "row small" },
    h("span", { class: `badge ${tone}` }, label),
    alert.reopened && h("span", { class: "badge" }, t("New evidence")),
    h("span", { class: "muted" }, time(alert.cleared_at ?? alert.raised_at)),
    alert.assignee && h("span", {}, t("Assigned to {name}", { name: alert.assignee })),
  );
}

/** @param {Alert} alert @param {boolean} withPlace */
function card(alert, withPlace) {
  /** @param {string} label @param {string} text */
  const part = (label, text) => h("div", {}, h("p", { class: "muted small" }, label), h("p", {}, text));
  const stake = alert.stake !== null && h("p", { class: "small" }, h("b", { class: "figure" }, number(alert.stake)), " ", alert.stake === 1 ? t("vote at stake") : t("votes at stake"));
  const score = alert.score !== null && h("span", { class: "muted small" }, t("Score {score}", { score: number(alert.score, 1) }));
  return h(
    "article",
    { class: "card stack tight", "data-box": alert.box, "data-kind": alert.kind },
    h("div", { class: "row spread" }, h("div", {}, h("h3", {}, alert.title), withPlace && place(alert)), stake),
    h("div", { class: "columns", style: "--column:16rem;row-gap:8px" }, part(t("What was seen"), alert.seen), part(t("What was expected"), alert.expected), part(t("Innocent causes"), alert.causes)),
    alert.note && h("p", { class: "notice small", style: "white-space:pre-line" }, alert.note),
    h("div", { class: "row spread" }, h("div", { class: "row" }, alert.status && state(alert), score), mayDecide && alert.status && alert.status !== "cleared" && h("div", { class: "row" }, actions(alert))),
  );
}

/**
 * @param {HTMLElement} list
 * @param {Alert[]} alerts
 * @param {{withPlace?: boolean, empty?: string}} [options]
 */
export function showCards(list, alerts, { withPlace = true, empty = "" } = {}) {
  showItems(list, alerts, (alert) => card(alert, withPlace), empty);
}
