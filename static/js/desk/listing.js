// A page that shows one list: its tabs, and keeping it fresh.
import { ApiError, api } from "../lib/api.js";
import { fill, find, h, toast } from "../lib/dom.js";
import { number, t, time } from "../lib/i18n.js";
import { queryValue, setQuery } from "../lib/query.js";

const POLL_MS = 8000;

/** The state that the query names, if it is one. @param {string} name @param {import("./labels.js").States} states */
export const stateInQuery = (name, states) => Object.keys(states).find((state) => state === queryValue(name));

/**
 * A button for each state, with how many are in it. They are made once, so that an update leaves the focus alone.
 * @param {string} name @param {import("./labels.js").States} states @param {string} current @param {Record<string, number>} counts
 */
export function showTabs(name, states, current, counts) {
  const element = find("#states");
  const isFirst = !element.children.length;
  if (isFirst) fill(element, Object.entries(states).map(([state, [label]]) => h("button", { class: "small", onclick: () => setQuery({ [name]: state }) }, label, h("span"))));
  for (const [index, [state, [, tone]]] of Object.entries(states).entries()) {
    const button = element.children[index];
    button.ariaPressed = String(state === current);
    Object.assign(find("span", HTMLElement, button), { className: `badge ${(counts[state] && tone) || ""}`, textContent: number(counts[state] ?? 0) });
    if (isFirst && state === current) button.scrollIntoView({ block: "nearest", inline: "center" });
  }
}

/**
 * Gives a function that loads an address, or the last one again. It is also loaded every few seconds.
 * @param {(answer: any) => void} show
 */
export function polled(show) {
  let [address, turn, timer] = ["", 0, 0];
  /** @type {Date | undefined} */
  let heardAt;

  /** @param {string} tone @param {string} textContent */
  function say(tone, textContent) {
    const badge = find("#live");
    if (badge.textContent !== textContent) Object.assign(badge, { className: `badge ${tone}`, textContent });
  }

  async function load(wanted = address) {
    const [mine, isAnother] = [++turn, wanted !== address];
    address = wanted;
    clearTimeout(timer);
    if (!address || document.hidden) return;
    try {
      const answer = await api("GET", address, undefined, { signal: AbortSignal.timeout(30_000) });
      if (mine !== turn) return;
      heardAt = new Date();
      say("good", t("Connected"));
      show(answer);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (mine !== turn) return;
      say("warn", heardAt ? t("Stale since {time}", { time: time(heardAt) }) : t("Not connected"));
      if (isAnother) toast(error.message);
    }
    if (mine === turn) timer = setTimeout(load, POLL_MS);
  }

  document.addEventListener("visibilitychange", () => load());
  return load;
}
