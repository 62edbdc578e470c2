"""The `wdw` command."""

import sys
from collections import Counter
from importlib import import_module

import click

from wdw.commands.printing import printable
from wdw_core.errors import WdwError
from wdw_core.imports import do_without

# Each module of `wdw.commands` with its commands, in the order of the help.
_MODULES = {
    "demo": ["demo"],
    "running": ["run", "learn", "status"],
    "searching": ["search"],
    "counting": ["count"],
    "exporting": ["export"],
    "history": ["snapshot", "diff"],
    "auditing": ["audit"],
    "recognize": ["recognize"],
    "parse": ["parse"],
    "evaluate": ["evaluate"],
    "correcting": ["correct", "merge", "split"],
    "roster": ["roster"],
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

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(click.Context(command, ctx, name), rest)
        return name, command, rest


def _refuse_repeats(ctx: click.Context, args: list[str]) -> None:
    """Refuses a second value for an option that takes one. Click would keep the last and drop the others."""
    _, _, given = ctx.command.make_parser(ctx).parse_args(list(args))
    for option, times in Counter(given).items():
        if times > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
            raise click.UsageError(f"{option.opts[0]} is given more than once, and takes one value.", ctx)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="whos-doing-what")
def wdw() -> None:
    """Works out who is doing what in a crawl of captioned news photos."""


def main() -> None:
    do_without("pandas")  # Arrow imports it, which takes a fifth of a second.
    try:
        wdw()
    except (WdwError, OSError) as error:
        sys.exit("\n".join(map(printable, f"Error: {error}".split("\n"))))
