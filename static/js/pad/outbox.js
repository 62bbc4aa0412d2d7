// Result sheets, incidents and their photos. Each is sent under an id made here, so a resend changes nothing.
import { api, withQuery } from "../lib/api.js";
import { PATIENCE_MS, isRefusal, unreachable } from "./courier.js";
import { placeKey } from "./log.js";
import { newId } from "./store.js";

/**
 * @typedef {object} Report
 * @property {string} id
 * @property {"sheets" | "incidents" | "photos"} kind
 * @property {import("./log.js").Place} place
 * @property {string} at
 * @property {Record<string, any>} body Empty for a photo.
 *
 * @typedef {{sent?: boolean, status?: string, refusal?: {code: string, detail: string}}} Delivery
 */

const SLOWEST_BYTES_PER_MS = 4;

export class Outbox {
  #store;
  #bulk;
  #link;
  #checkedAt = -Infinity;

  /** @param {import("./store.js").Store} store @param {import("./store.js").Store} bulk @param {import("./link.js").Link} link */
  constructor(store, bulk, link) {
    this.#store = store;
    this.#bulk = bulk;
    this.#link = link;
  }

  /** Oldest first. @returns {Report[]} */
  get reports() {
    return this.#store.all("report").sort((first, second) => first.turn - second.turn);
  }

  /** Those of the link that is open. */
  get own() {
    return this.reports.filter(({ place }) => place.invite === this.#link.assignment?.invite && !place.practice);
  }

  /** @param {Report} report @returns {Delivery} */
  delivery({ id }) {
    return this.#store.get(`delivery/${id}`) ?? {};
  }

  /** @param {Report} report */
  isUnsent(report) {
    return !report.place.practice && !this.delivery(report).sent;
  }

  /** @param {Report["place"]} place */
  latestSheet(place) {
    return this.reports.filter((report) => report.kind === "sheets" && placeKey(report.place) === placeKey(place)).at(-1);
  }

  /** @param {string} id @returns {Blob | undefined} */
  photo(id) {
    return this.#bulk.get(`photo/${id}`);
  }

  /** Keeps a photo, which is sent only once a report names it. @param {Blob} photo */
  async keepPhoto(photo) {
    const id = newId();
    await this.#bulk.change((draft) => draft.put(`photo/${id}`, photo));
    return id;
  }

  /** @param {"sheets" | "incidents"} kind @param {Report["place"]} place @param {Report["body"]} body */
  add(kind, place, body) {
    const [id, at] = [newId(), new Date().toISOString()];
    return this.#store.change((draft) => {
      // Not by the time, so that a clock that is set back cannot put a correction before what it corrects.
      const turn = this.#store.all("report").length;
      if (!draft.get(`report/${id}`)) draft.put(`report/${id}`, { id, kind, place, at, body, turn });
      for (const photo of body.photos ?? []) {
        if (!draft.get(`report/${photo}`)) draft.put(`report/${photo}`, { id: photo, kind: "photos", place, at, body: {}, turn });
      }
    });
  }

  /** @param {Map<string, number>} tried @param {boolean} photos Whether to give the photos, or all else. @returns {import("./courier.js").Errand[]} */
  errands(tried, photos) {
    const isDue = (/** @type {Report} */ report) => {
      const { sent, status, refusal } = this.delivery(report);
      const mayHaveNews = (tried.get(report.id) ?? -Infinity) < this.#link.askedAt;
      if (refusal) return mayHaveNews && !photos; // No coordinator can put a refused photo right.
      // Sending a call for help again tells whether a coordinator has taken it.
      return !sent || (mayHaveNews && status === "open" && report.body.category === "help");
    };
    const own = this.own;
    const errands = own
      .filter((report) => (report.kind === "photos") === photos && isDue(report))
      .map((report) => ({
        id: report.id,
        patience: PATIENCE_MS + (this.photo(report.id)?.size ?? 0) / SLOWEST_BYTES_PER_MS,
        run: (/** @type {AbortSignal} */ signal) => this.#send(report, signal),
      }));
    const sent = own.filter((report) => this.delivery(report).sent);
    if (photos || !sent.length || this.#checkedAt >= this.#link.askedAt) return errands;
    return [...errands, { id: "held", run: (signal) => this.#check(sent, signal) }];
  }

  /** @param {Report} report @param {AbortSignal} signal */
  async #send({ id, kind, place, at, body }, signal) {
    const origin = { at, sent_at: new Date().toISOString(), rehearsal: place.rehearsal };
    const within = kind === "sheets" ? `/boxes/${place.box}/contests/${place.contest}` : "";
    const address = `/api/v1/elections/${place.election}${within}/${kind}/${id}`;
    /** @type {Delivery} */
    let delivery;
    try {
      const answer = await (kind === "photos"
        ? api("PUT", withQuery(address, origin), this.photo(id), { signal })
        : api("PUT", address, { ...body, ...origin }, { signal }));
      if (answer?.id !== id) throw unreachable();
      delivery = { sent: true, status: answer.status };
    } catch (error) {
      if (!isRefusal(error)) throw error;
      delivery = { refusal: { code: error.problem.code, detail: error.message } };
    }
    await this.#store.set(`delivery/${id}`, delivery);
  }

  /** Asks what the server still holds, in case it was restored from an older backup. @param {Report[]} sent @param {AbortSignal} signal */
  async #check(sent, signal) {
    const checkedAt = performance.now();
    const ids = (/** @type {string} */ wanted) => sent.filter(({ kind }) => kind === wanted).map(({ id }) => id);
    const asked = { sheets: ids("sheets"), incidents: ids("incidents"), photos: ids("photos") };
    const held = await api("POST", `/api/v1/elections/${sent[0].place.election}/held`, asked, { signal });
    if (!held?.sheets) throw unreachable();
    await this.#store.change((draft) => {
      for (const { id, kind } of sent) if (!held[kind].includes(id)) draft.put(`delivery/${id}`, {});
    }, "relaxed");
    this.#checkedAt = checkedAt;
  }
}
