// Follows a stream of Server-Sent Events, reconnects by itself, and says when the figures are stale.
import { t, time } from "./i18n.js";

// The server sends a heartbeat every five seconds.
const SILENCE_MS = 12_000;

/**
 * @param {string} address
 * @param {(update: any) => void} onUpdate Each update is whole, so none that was missed matters.
 * @param {HTMLElement} [badge] Is kept saying whether the view is live.
 * @returns {() => void} Stops following.
 */
export function follow(address, onUpdate, badge) {
  /** @type {EventSource | undefined} */
  let source;
  /** @type {Date | undefined} */
  let heardAt;
  let timer = 0;
  let failures = 0;

  /** @param {string} tone @param {string} text */
  function say(tone, text) {
    if (!badge || badge.textContent === text) return;
    badge.className = `badge ${tone}`;
    badge.textContent = text;
  }

  function hangUp() {
    clearTimeout(timer);
    source?.close();
  }

  function awaitNews() {
    clearTimeout(timer);
    timer = setTimeout(retry, SILENCE_MS);
  }

  function retry() {
    hangUp();
    say("warn", heardAt ? t("Stale since {time}", { time: time(heardAt) }) : t("Not connected"));
    timer = setTimeout(connect, Math.min(500 * 2 ** failures++, 8000) * (0.5 + Math.random()));
  }

  function heard() {
    [heardAt, failures] = [new Date(), 0];
    say("good", t("Connected"));
    awaitNews();
  }

  function connect() {
    hangUp();
    // A browser allows six plain HTTP connections to a host, so tabs in the background give theirs up.
    if (document.hidden) return;
    source = new EventSource(address);
    source.addEventListener("heartbeat", heard);
    source.addEventListener("error", retry);
    source.addEventListener("message", (event) => {
      heard();
      onUpdate(JSON.parse(event.data));
    });
    awaitNews();
  }

  document.addEventListener("visibilitychange", connect);
  connect();
  return () => {
    document.removeEventListener("visibilitychange", connect);
    hangUp();
  };
}
