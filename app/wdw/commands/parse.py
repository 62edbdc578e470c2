"""`wdw parse`: what the pipeline reads in each caption."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wdw.commands.options import workspace_option
from wdw_core.captions.pairs import Reading
from wdw_core.errors import Reason, WdwError
from wdw_core.text.verb_classes import class_of, verb_classes

if TYPE_CHECKING:
    from wdw_core.sources.manifests.rows import ManifestRow


@click.command()
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--text", help="One caption, in place of a file.")
@workspace_option
def parse(file: Path | None, text: str | None, workspace: Path) -> None:
    """Show the names and verbs in captions: one JSON line for each row of the manifest FILE."""
    if (file is None) == (text is None):
        raise click.UsageError("Give either FILE or --text.")
    from wdw_core.sources.manifests.rows import ManifestRow, read_rows

    own_classes = workspace / "verb-classes.txt"
    classes = verb_classes(own_classes if own_classes.exists() else None)
    missing_models = set()
    for reading in _readings(read_rows(file) if file else [ManifestRow(1, caption=text)]):
        click.echo(json.dumps(_as_json(reading, classes), ensure_ascii=False, default=str))
        missing_models.add(reading.detail)
    if problems := sorted(filter(None, missing_models)):
        raise WdwError("\n".join(problems))


def _readings(rows: Iterable["ManifestRow"]) -> Iterator[Reading]:
    from wdw_core.captions.parse import parse_captions

    rows, ahead = tee(rows)
    parsed = parse_captions(row.caption or "" for row in ahead)
    with_both = 0
    for row, reading in zip(rows, parsed, strict=True):
        if row.problem:
            click.echo(f"Line {row.number}: {row.problem}", err=True)
            yield Reading(problem=Reason.BAD_ROW)
        elif row.caption:
            # Parsed even beside pairs, so that a file of labelled captions can be compared with its labels.
            with_both += row.pairs is not None
            yield reading
        else:
            yield Reading(row.pairs or ())
    if with_both:
        note = "Their captions are parsed here; `wdw run` would use their pairs."
        click.echo(f"Rows with both a caption and pairs: {with_both:,}. {note}", err=True)


def _as_json(reading: Reading, classes: dict[str, str]) -> dict[str, Any]:
    pairs = [asdict(pair) for pair in reading.pairs]
    for pair in pairs:
        pair["verb_class"] = class_of(pair.pop("sense") or pair["verb"], classes)
    return {field: value for field, value in vars(reading).items() if field != "detail"} | {"pairs": pairs}
