from playwright.sync_api import expect

from tests.support.browser import assert_sound
from tests.support.server import ADMIN_TOKEN


def test_a_link_signs_in_and_leaves_no_token_in_the_address(server, page):
    server.election(name="<b>Seçim</b>")
    page.goto(f"{server.url}/join#{ADMIN_TOKEN}")
    expect(page.get_by_role("link", name="<b>Seçim</b>")).to_be_visible()
    assert page.url == f"{server.url}/"
    assert page.evaluate("document.cookie") == ""
    assert_sound(page)


def test_a_dead_link_says_what_to_do_in_turkish(server, open_page):
    page = open_page(locale="tr-TR")
    page.goto(f"{server.url}/join#not-a-token")
    expect(page.get_by_role("alert")).to_contain_text("Koordinatörünüzden yenisini isteyin")
    assert_sound(page)


def test_the_api_reference_loads_nothing_from_another_host(server, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{server.url}/docs")
    expect(page.get_by_text("Send Events")).to_be_visible()
    assert [url for url in requested if not url.startswith((server.url, "data:"))] == []


def test_a_link_goes_on_only_to_a_page_of_this_server(server, page):
    for wanted, reached in (("/docs", "/docs"), ("javascript:alert(1)", "/")):
        page.goto(f"{server.url}/join?next={wanted}#{ADMIN_TOKEN}")
        expect(page).to_have_url(server.url + reached)
