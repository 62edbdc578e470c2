"""`wdw recognize`"""

import sys
from pathlib import Path
from typing import Any

import click

import wdw
from wdw.commands.options import FILE, POSITIVE, column_option, workspace_option
from wdw.commands.printing import printable, say
from wdw_core.errors import WdwError


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@workspace_option
@click.option("--output", type=FILE, help="Write Parquet instead of printing.")
@column_option
@click.option("--workers", type=POSITIVE, help="Threads.  [default: one a core]")
def recognize(sources: tuple[str, ...], workspace: Path, output: Path | None, **settings: Any) -> None:
    """Say who does what in photos, by the workspace's model alone.

    Captions are not read, strangers stay unnamed, and nothing is added to the workspace.
    """
    from tqdm import tqdm

    from wdw_core.sources.crawls import locate
    from wdw_core.sources.entries import Skip
    from wdw_core.store.drawing import label_of
    from wdw_core.store.recognizing import annotations_file
    from wdw_core.workspace.outputs import Output, OutputKind

    located = [locate(source) for source in sources]
    table = Output(output, workspace, OutputKind.RECOGNIZED, sources=located) if output else None
    if output and output.suffix.lower() not in (".parquet", ".pq"):
        raise WdwError(f"{output} must end in .parquet, because the output is Parquet.")
    outcomes = wdw.open(workspace).recognize_each(located, **settings)
    people = named = 0
    with annotations_file(table) as write:
        for outcome in tqdm(outcomes, "Recognising", unit=" photos", disable=None if output else True):
            if isinstance(outcome, Skip):
                line = f"Skipped {outcome.file_name} ({outcome.reason}): {outcome.detail}"
                tqdm.write(printable(line), sys.stderr)
                continue
            write(outcome)
            people, named = people + len(outcome), named + sum(bool(row["name"]) for row in outcome)
            for row in () if output else outcome:
                label = label_of({"name": row["name"] or "unknown", "verb": row["action"] or row["verb"]})
                say(f"{row['file_name']}  person {row['person']}  {label} ({row['confidence']:.2f})")
    if output:
        click.echo(f"{people:,} people, {named:,} named, in {output}")
