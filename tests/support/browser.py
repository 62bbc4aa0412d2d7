import os
import shutil

from axe_playwright_python.sync_playwright import Axe

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1440, "height": 900}}


def chromium_path():
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("SANDIK_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-quic"])


def sign_in(page, server, token):
    """Gives the page's browser the cookie that opening a link would."""
    assert page.request.post(f"{server.url}/api/v1/session", data={"token": token}).ok


def assert_sound(page):
    """The page fits its screen, and axe-core finds nothing serious in it."""
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    violations = Axe().run(page).response["violations"]
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    assert not [(each["id"], [node["html"] for node in each["nodes"]]) for each in serious]
