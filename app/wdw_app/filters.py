"""The filter that search, count and export share."""

from functools import wraps
from pathlib import Path
from typing import Any

import click

from wdw_app.options import Command, workspace_option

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


def selecting(command: Command) -> Command:
    """Gives a command TEXT, the filters and --workspace, and calls it with the selection that they make."""

    @wraps(command)
    def with_selection(workspace: Path, text: tuple[str, ...], **options: Any) -> None:
        from wdw_core.store.queries import Catalog, Filter, select

        wanted = Filter.parse({field: options.pop(field) for field in _OPTIONS} | {"text": " ".join(text)})
        command(select(Catalog.open(workspace), wanted), **options)

    decorated = workspace_option(with_selection)
    for field, (flag, metavar, help) in reversed(_OPTIONS.items()):
        decorated = click.option(flag, field, metavar=metavar, help=help)(decorated)
    return click.argument("text", nargs=-1)(decorated)
