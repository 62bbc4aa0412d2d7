"""The pad on a slow phone: Chromium at 360x640 with its CPU slowed four times, against a real server."""

import random
import statistics
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, CDPSession, Page, sync_playwright

from tests.support.browser import PHONE, launch
from tests.support.pad import Pad
from tests.support.server import Election, Server

SLOW_NETWORK = {"offline": False, "latency": 400, "downloadThroughput": 50_000, "uploadThroughput": 50_000}
TAPS = 60
UNREPORTED_MS = 16

# Presses Start and then a choice, each as soon as it is there, and notes when that ballot has been painted.
FIRST_TAP = """
window.firstTap = new Promise((resolve) => {
    const watcher = new MutationObserver(() => {
        const choice = document.querySelector("[data-choice]");
        if (!choice) return document.querySelector("[data-action=start]")?.click();
        watcher.disconnect();
        choice.click();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    });
    watcher.observe(document, { childList: true, subtree: true });
});"""
BYTES_BY = """(moment) => [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")]
    .filter((entry) => entry.responseEnd <= moment)
    .map((entry) => entry.encodedBodySize * (entry.transferSize > 0))"""
# The Event Timing API gives the time from the touch to the next frame on the screen, to the nearest 8 ms.
WATCH_TAPS = """() => {
    window.durations = [];
    const note = (list) => durations.push(...list.getEntriesByName("pointerup").map((entry) => entry.duration));
    new PerformanceObserver(note).observe({ type: "event", durationThreshold: 16 });
}"""


def slow_phone(browser: Browser) -> tuple[Page, CDPSession]:
    page = browser.new_page(**PHONE, locale="tr-TR")
    devtools = page.context.new_cdp_session(page)
    devtools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
    return page, devtools


def election_of(server: Server, choices: int) -> tuple[Election, list[str]]:
    ids = [f"P{number}" for number in range(choices)]
    labels = {choice: f"Örnek Parti {choice}" for choice in ids}
    return server.election(contests=[{"id": "president", "choices": ids, "labels": labels}]), ids


def first_visit(browser: Browser, election: Election) -> tuple[float, int, int]:
    """Seconds from opening the link to the first ballot, the bytes by then, and those of the whole pad."""
    page, devtools = slow_phone(browser)
    devtools.send("Network.enable")
    devtools.send("Network.emulateNetworkConditions", SLOW_NETWORK)
    page.add_init_script(FIRST_TAP)
    page.goto(election.invite()["url"], wait_until="commit")
    moment = page.evaluate("firstTap")
    Pad(page).shows(1).has_extras().sent()
    needed, whole = (sum(page.evaluate(BYTES_BY, by)) for by in (moment, moment + 1e9))
    page.close()
    return moment / 1000, needed, whole


def tap_times(browser: Browser, server: Server, choices: int, *, chart: bool, before: int = 0) -> list[float]:
    election, ids = election_of(server, choices)
    page, _ = slow_phone(browser)
    pad = Pad(page).join(election.invite(), size=before + 350).has_extras().is_installed()
    if not chart:
        pad.menu("forecast")
    chance = random.Random(1)
    page.evaluate(
        """async (places) => {
            const buttons = document.querySelectorAll("[data-choice]");
            for (const place of places) buttons[place].click(), await new Promise(requestIdleCallback);
        }""",
        [chance.randrange(choices) for _ in range(before)],
    )
    pad.sent()
    page.evaluate(WATCH_TAPS)
    for _ in range(TAPS):
        pad.tap([chance.choice(ids)])
        # Faster than any chair reads, and at random, so that some taps meet the drawing of the last reply.
        page.wait_for_timeout(chance.uniform(20, 300))
    pad.shows(before + TAPS).sent()
    durations: list[float] = page.evaluate("durations")
    page.close()
    return durations + [UNREPORTED_MS] * (TAPS - len(durations))


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder) / "sandik.db") as server,
        sync_playwright() as playwright,
        launch(playwright) as browser,
    ):
        for choices in (2, 30):
            election, _ = election_of(server, choices)
            visits = [first_visit(browser, election) for _ in range(3)]
            seconds, needed, whole = (statistics.median(column) for column in zip(*visits, strict=True))
            print(f"{choices} choices, link to first ballot at 400 kbit/s and 400 ms: {seconds:.2f} s (target 3)")
            print(f"{choices} choices, loaded by then: {needed / 1000:.1f} kB (target 60); in all {whole / 1000:.1f}")
        for choices, chart in ((2, True), (2, False), (30, True), (30, False)):
            middle, high = np.percentile(tap_times(browser, server, choices, chart=chart), [50, 95])
            case = f"{choices} choices, forecast {'on' if chart else 'off'}"
            print(f"{case}, touch to paint: median {middle:.0f} ms, p95 {high:.0f} ms (target 50)")


if __name__ == "__main__":
    main()
