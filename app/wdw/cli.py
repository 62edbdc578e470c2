"""The `wdw` command."""

import sys
from importlib import import_module

import click

from wdw.commands.printing import printable
from wdw_core.errors import WdwError

# Each module of `wdw.commands` with its commands, in the order of the help.
_MODULES = {
    "demo": ["demo"],
    "running": ["run", "learn", "status"],
    "querying": ["search", "count", "export"],
    "recognize": ["recognize"],
    "parse": ["parse"],
    "evaluate": ["evaluate"],
    "correcting": ["correct", "merge"],
    "erasing": ["forget", "remove"],
    "bags": ["topics", "classify"],
    "harvest": ["harvest"],
    "serving": ["serve", "schedule", "ui"],
    "weights": ["weights"],
}
COMMANDS = {command: module for module, commands in _MODULES.items() for command in commands}


class _Commands(click.Group):
    """Imports only the module of the command that is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"wdw.commands.{COMMANDS[cmd_name]}"), cmd_name)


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
