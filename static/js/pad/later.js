// Loads what the first tap does not need, as soon as the pad is on the screen: the network may not be there later.
import { toast } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { page } from "../lib/page.js";

const RETRY_MS = 2_000;

/** @type {ReturnType<typeof load> | undefined} */
let loading;
let isLoaded = false;

/** @param {string} name */
async function prefetch(name) {
  const response = await fetch(page.static + name, { priority: "low" });
  await response.text();
  if (!response.headers.get("Content-Type")?.includes("javascript")) throw new Error(`${name} is no script`);
}

async function load() {
  // A browser remembers a failed import until the page is reloaded, so every file is brought into its cache first.
  while (!(await Promise.all(page.later.map(prefetch)).catch(() => false))) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  const extras = await import("./extras.js");
  isLoaded = true;
  return extras;
}

export const extras = () => (loading ??= load());

/** A listener that needs the extras. @param {(loaded: Awaited<ReturnType<typeof load>>) => unknown} action */
export const withExtras = (action) => async () => {
  const timer = setTimeout(() => isLoaded || toast(t("This part of the pad is still loading. Your taps are saved."), "warn"), 1_000);
  const loaded = await extras();
  clearTimeout(timer);
  action(loaded);
};
