"""The `sandik` command. Each module of `app.cli.commands` is one command, and is imported only when run."""

import importlib
import pkgutil
import sys

import typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_command

from app.cli import commands
from app.stats.errors import Refusal


class _Commands(TyperGroup):
    def list_commands(self, ctx: object) -> list[str]:
        return [module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: object, cmd_name: str) -> TyperCommand | None:
        for module in pkgutil.iter_modules(commands.__path__):
            if module.name.rstrip("_") == cmd_name:
                single = typer.Typer(add_completion=False)
                single.command(cmd_name)(
                    importlib.import_module(f"{commands.__name__}.{module.name}").command
                )
                command = get_command(single)
                assert isinstance(command, TyperCommand)
                return command
        return None


cli = typer.Typer(cls=_Commands, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@cli.callback()
def _about() -> None:
    """Watch a hand count of votes live, with forecasts for each box and for the whole election."""


def main() -> None:
    try:
        cli(prog_name="sandik")
    except (Refusal, OSError) as error:
        sys.exit(f"Error: {error}")
