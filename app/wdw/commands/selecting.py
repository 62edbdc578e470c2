"""TEXT and the filters, which the commands that query a result share."""

from functools import wraps
from pathlib import Path
from typing import Any

import click

import wdw
from wdw.commands.options import Command, together, workspace_option
from wdw.commands.printing import note
from wdw.wording import describe
from wdw_core.errors import WdwError

LIMIT = click.IntRange(1, 2**62)
_FILTERS = {
    "name": ("--name", "NAME", "The person, by any words of their name."),
    "verb": ("--verb", "VERB", "What they do, in any tense; its synonyms count."),
    "action": ("--action", "VERB", "What they are seen doing, whatever the caption says."),
    "caption": ("--caption", "TEXT", "Words that the caption has. Also finds photos with no face."),
    "looks": ("--looks", "TEXT", "How the photo looks, in any language, after `wdw run --actions`."),
    "pictured_with": ("--with", "NAME", "Somebody else whose face is in the photo."),
    "captioned_with": ("--captioned-with", "NAME", "Somebody else whom the caption names, pictured or not."),
    "since": ("--since", "DATE", "From this year, month or day on: 2003, 2003-04, 2003-04-17."),
    "until": ("--until", "DATE", "Up to the end of this year, month or day."),
    "min_confidence": ("--min-confidence", "P", "At least this sure, from 0 to 1."),
    "outlet": ("--outlet", "TEXT", "Part of the outlet's name."),
    "credit": ("--credit", "TEXT", "Part of the credit."),
    "rights": ("--rights", "TEXT", "Part of the statement of rights."),
    "source": ("--source", "TEXT", "Part of the path or address of the crawl."),
    "topic": ("--topic", "K", "A topic that `wdw topics` found."),
    "labelled_by": ("--labelled-by", "HOW", "model (from the caption), recognition, file or correction."),
    "face_group": ("--face-group", "ID", "One unnamed person: `wdw count --by face_group` lists them."),
    "name_id": ("--name-id", "ID", "One person, by the name_id of the annotations."),
    "where": ("--where", "COLUMN=VALUE", "A column of the roster or of a manifest: party=Labour."),
    "language": ("--language", "CODE", "The caption's language: en, de, fr or es."),
}


def selecting(command: Command) -> Command:
    """Gives a command TEXT, the filters and --workspace, and calls it with the selection that they make."""

    @wraps(command)
    def with_selection(workspace: Path, text: tuple[str, ...], snapshot: str | None, **options: Any) -> None:
        filters: Any = {field: options.pop(field) or None for field in _FILTERS}
        if text and not "".join(text).strip():
            raise WdwError("TEXT is blank. Leave it out to match everybody.")
        if notice := (opened := wdw.open(workspace).at(snapshot)).notice:
            note(notice)
        selection = opened.select(" ".join(text), **filters)
        for term in selection.meaning.terms:
            note(describe(term, selection.catalog.has_vectors))
        if suggestions := selection.meaning.suggestions:
            note(f"Did you mean: {'; '.join(suggestion.label for suggestion in suggestions)}?")
        command(selection, **options)

    flags = (
        click.option(flag, field, metavar=metavar, multiple=True, help=help)
        for field, (flag, metavar, help) in _FILTERS.items()
    )
    snapshot = click.option(
        "--snapshot", metavar="NAME", help="Answer from a result that `wdw snapshot` kept."
    )
    return together(click.argument("text", nargs=-1), *flags, snapshot, workspace_option)(with_selection)
