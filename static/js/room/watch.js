// Follows one live route at a time, as the view changes.
import { api, withQuery } from "../lib/api.js";
import { find } from "../lib/dom.js";
import { follow } from "../lib/live.js";
import { page } from "../lib/page.js";
import { queryPath, queryValue } from "../lib/query.js";

const REFRESH_MS = 30_000;

/** The map, the projection and the list are three views of one place, so their tabs keep to it. */
function carryPlace() {
  const [home, contest] = [`/e/${page.election.id}`, queryValue("contest")];
  for (const tab of /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll(".tabs a:not([aria-current])"))) {
    if (![home, `${home}/projection`, `${home}/boxes`].includes(tab.pathname)) continue;
    const isSum = queryValue("summed") === "true";
    tab.href = withQuery(tab.pathname, { contest: isSum && tab.pathname.endsWith("/projection") ? null : contest, summed: isSum || null, path: queryPath() });
  }
}

/**
 * The page needs a #live badge, a #trouble notice and a #view, which is dimmed until it shows what was asked for.
 * @param {(update: any) => unknown} show
 * @returns {(route: string, query: Record<string, unknown>) => void} The route's twin under /live is followed.
 */
export function watcher(show) {
  const [badge, trouble, view] = [find("#live"), find("#trouble"), find("#view")];
  let [address, stop] = ["", () => {}];
  /** @type {unknown} */
  let latest;
  let arrivedAt = 0;

  /** @param {unknown} update */
  function arrived(update) {
    [latest, view.ariaBusy, view.hidden, trouble.textContent] = [update, null, false, ""];
    arrivedAt = Date.now();
    show(update);
  }

  /** A stream cannot say why it was refused, and some proxies hold it back. */
  async function ask() {
    const [asked, before] = [address, latest];
    const isAwaited = () => asked === address && latest === before;
    const update = await api("GET", asked).catch((error) => {
      if (isAwaited() && (error.status || !latest)) [view.hidden, trouble.textContent] = [error.status < 429, error.message];
    });
    if (update && isAwaited()) arrived(update);
  }

  // Silence changes a view too: it is how a box comes to be stalled.
  setInterval(() => address && !document.hidden && Date.now() - arrivedAt > REFRESH_MS && ask(), REFRESH_MS / 2);

  return (route, query) => {
    const asked = withQuery(route, query);
    carryPlace();
    if (asked === address) return void (latest && show(latest));
    stop();
    [address, latest, view.ariaBusy] = [asked, undefined, "true"];
    stop = follow(withQuery(`${route}/live`, query), arrived, badge);
    ask();
  };
}
