"""The filter that search, count and export share."""

from collections import Counter
from functools import wraps
from pathlib import Path
from typing import Any

import click

from wdw.options import Command, workspace_option

_OPTIONS = {
    "name": ("--name", "NAME", "The person, by any words of their name."),
    "verb": ("--verb", "VERB", "What they do, in any tense; its synonyms count."),
    "pictured_with": ("--with", "NAME", "Somebody else whose face is in the photo."),
    "captioned_with": ("--captioned-with", "NAME", "Somebody else whom the caption names, pictured or not."),
    "since": ("--since", "DATE", "From this year, month or day on: 2003, 2003-04, 2003-04-17."),
    "until": ("--until", "DATE", "Up to the end of this year, month or day."),
    "min_confidence": ("--min-confidence", "P", "At least this sure, from 0 to 1."),
    "outlet": ("--outlet", "TEXT", "Part of the outlet's name."),
    "topic": ("--topic", "K", "A topic that `wdw topics` found."),
}


class NoRepeats(click.Command):
    """Refuses a second value for an option that takes one. Click would keep the last and drop the others."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
                raise click.UsageError(f"{option.opts[0]} is given more than once, and takes one value.", ctx)
        return super().parse_args(ctx, args)


def selecting(command: Command) -> Command:
    """Gives a command TEXT, the filters and --workspace, and calls it with the selection that they make."""

    @wraps(command)
    def with_selection(workspace: Path, text: tuple[str, ...], **options: Any) -> None:
        from wdw_core.store.queries import Catalog, Filter, select

        wanted = Filter.parse({field: options.pop(field) for field in _OPTIONS} | {"text": " ".join(text)})
        command(select(Catalog.open(workspace), wanted), **options)

    decorated = workspace_option(with_selection)
    for field, (flag, metavar, help) in reversed(_OPTIONS.items()):
        decorated = click.option(flag, field, metavar=metavar, multiple=True, help=help)(decorated)
    return click.argument("text", nargs=-1)(decorated)
