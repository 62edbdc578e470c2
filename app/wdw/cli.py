"""The `wdw` command."""

import sys
from importlib import import_module

import click

from wdw.terminal import printable
from wdw_core.errors import WdwError

COMMANDS = (
    "demo",
    "run",
    "learn",
    "search",
    "count",
    "export",
    "serve",
    "recognize",
    "parse",
    "evaluate",
    "correct",
    "merge",
    "forget",
    "remove",
    "topics",
    "classify",
    "harvest",
    "schedule",
    "ui",
    "status",
    "weights",
)


class _Commands(click.Group):
    """Imports only the command that is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"wdw.commands.{cmd_name}"), cmd_name)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="whos-doing-what")
def wdw() -> None:
    """Works out who is doing what in a crawl of captioned news photos."""


def main() -> None:
    try:
        wdw()
    except (WdwError, OSError) as error:
        sys.exit("\n".join(map(printable, f"Error: {error}".split("\n"))))
