"""Writes docs/commands.md from the commands' own help: python -m scripts.command_reference"""

import html
from pathlib import Path

import typer
from typer.cli import get_docs_for_click
from typer.main import get_command

from app.cli import cli

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"


def reference() -> str:
    group = get_command(cli)
    page = get_docs_for_click(obj=group, ctx=typer.Context(group), name="sandik", title="Commands")
    return html.unescape(page).replace("* `--help`: Show this message and exit.\n", "").strip() + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
