import re

import pytest

from scripts.command_reference import PAGE, reference
from tests.support.command import ROOT
from tests.support.server import ADMIN_TOKEN

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.+)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def local_links(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        yield (page.parent / target).resolve() if target else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    links = local_links(page)
    assert [
        (to, anchor) for to, anchor in links if not to.exists() or (anchor and anchor not in anchors(to))
    ] == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {target for target, _ in local_links(PAGES[0])} == set()


def test_the_command_reference_is_current():
    assert text_of(PAGE) == reference(), "run python -m scripts.command_reference"


def test_the_api_example_runs(sqlite_server, capsys):
    example = re.search(r"```python\n(.*?)```", text_of(ROOT / "docs" / "api.md"), re.DOTALL)[1]
    exec(
        example.replace("http://127.0.0.1:8000", sqlite_server.url).replace(
            "a-long-random-token", ADMIN_TOKEN
        ),
        {},
    )
    assert example.endswith(f"# {capsys.readouterr().out}")
