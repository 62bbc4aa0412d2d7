// What the server put into the page for its scripts, and the behaviour of the frame around it.

/**
 * @typedef {object} Contest
 * @property {string} id
 * @property {string} name
 * @property {string[]} choices
 * @property {Record<string, string>} labels
 * @property {Record<string, string>} colours
 * @property {string[]} retired
 * @property {string[][]} regions
 * @property {string | null} group
 *
 * @typedef {object} Election
 * @property {string} id
 * @property {string} name
 * @property {string[]} levels
 * @property {Contest[]} contests
 * @property {string} time_zone
 * @property {"rehearsal" | "live" | "closed"} phase
 * @property {string | null} release_at
 * @property {boolean} official_fills
 */

/**
 * `election` and `caller` are there on an election's pages only.
 * @type {{static: string, messages: Record<string, string>, election: Election, caller: {id: string, role: string}} & Record<string, any>}
 */
export const page = JSON.parse(document.getElementById("page-data")?.textContent ?? "{}");

/** The API address of this page's election. */
export const electionApi = `/api/v1/elections/${page.election?.id}`;

// A view keeps its place in the query, which a change of language must not lose.
for (const link of document.querySelectorAll("a[data-language]")) {
  link.addEventListener("click", () => {
    const address = new URL(location.href);
    address.searchParams.set("lang", link.getAttribute("data-language") ?? "");
    link.setAttribute("href", address.href);
  });
}

document.querySelector(".tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
