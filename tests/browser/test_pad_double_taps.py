"""The second half of a double tap never lands on the next screen, and no real tap is lost for that."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE, centre, double_press
from tests.support.pad import Pad, evidence, totals


def test_a_double_tap_does_not_reach_what_comes_under_it(election, phone):
    phone.goto(election.invite()["url"])
    pad = Pad(phone)
    start = centre(pad.action("start"))
    double_press(pad.action("start"))
    pad.shows(0)
    phone.wait_for_timeout(500)
    for _ in range(2):
        phone.touchscreen.tap(*start)
    pad.shows(2).menu("catch-up")
    phone.fill("[name='votes/A']", "5")
    double_press(pad.action("set-totals"))
    pad.shows(7).menu("finish")
    pad.confirm()
    pad.action("sheet").click()
    phone.check("[name=confirmed]")
    double_press(pad.action("send-sheet"))
    expect(phone.locator("dialog[open]")).to_have_count(0)
    pad.sent()
    expect(pad.action("reopen")).to_be_visible()
    assert totals(election) == {"A": 5, "B": 2}
    assert evidence(election)["tallies"][0]["finished"]


def test_a_touch_that_outlasts_its_dialog_is_no_ballot(election, phone):
    pad = Pad(phone).join(election.invite())
    x, y = centre(phone.locator("[data-choice=A]"))
    phone.evaluate(
        """() => {
            const dialog = document.body.appendChild(document.createElement("dialog"));
            dialog.innerHTML = "<button style='position:fixed;inset:0;width:100%;height:100%'>Slow</button>";
            dialog.showModal();
            dialog.onclick = () => (dialog.onpointerdown = () => dialog.remove());
        }"""
    )
    double_press(phone.get_by_role("button", name="Slow"), at=(x + 40, y))
    expect(phone.locator("dialog[open]")).to_have_count(0)
    pad.tap("B").sent()
    assert totals(election) == {"B": 1}


@pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_a_choice_counts_at_once_even_where_the_start_button_was(server, open_page, device):
    page = open_page(**device)
    press = page.touchscreen.tap if device is PHONE else page.mouse.click
    for choices in (2, 3, 30):
        ids = [f"P{number}" for number in range(choices)]
        election = server.election(contests=[{"id": "president", "choices": ids}])
        page.goto("about:blank")
        page.goto(election.invite()["url"])
        pad = Pad(page).start()
        x, y = centre(page.locator("[data-choice]").last)
        pad.menu("switch")
        place = f"position:fixed;left:{x - 50}px;top:{y - 30}px;width:100px;height:60px"
        pad.action("start").evaluate("(button, place) => (button.style = place)", place)
        press(x, y)
        press(x, y)
        pad.shows(1)


def test_a_double_tap_starts_my_own_count_at_zero(server, phone):
    phone.goto(f"{server.url}/count")
    start = phone.locator("[data-action=start]")
    start.evaluate("(button) => scrollBy(0, button.getBoundingClientRect().top - 230)")
    double_press(start)
    expect(start).to_be_hidden()
    Pad(phone).shows(0)
