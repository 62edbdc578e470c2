"""Prints results on the terminal. Notes go to standard error, so that a pipe gets only data."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wdw.wording import ACTIONS_OFFER, changes_line, plural
from wdw_core.errors import NOTICES, Reason
from wdw_core.text.safe import harmless, one_line

if TYPE_CHECKING:
    import pyarrow as pa

    from wdw_core.workspace.results import Summary

_WIDTH_OF_A_PIPE = 10_000
_CSV_ROWS = 30_000


def printable(text: str) -> str:
    """Replaces the characters that a terminal would obey. Line ends and tabs stay."""
    return harmless(text).replace("\r", "")


def say(text: str) -> None:
    click.echo(printable(text))


def note(text: str) -> None:
    click.secho(one_line(text), dim=True, err=True)


def show_line(title: str, line: object, width: int = 8) -> None:
    click.echo(f"{click.style(title.ljust(width), bold=True)} {printable(str(line))}")


def show_summary(summary: "Summary", workspace: Path) -> None:
    learning = summary.learning
    ending = "converged" if learning["converged"] else "stopped"
    ending += f" after {len(learning['iterations'])} iterations"
    skipped = {reason: count for reason, count in summary.skipped.items() if reason not in NOTICES}
    lines = {
        "Photos": f"{summary.photos:,} in {summary.documents:,} documents",
        "People": f"{summary.people:,}",
        "Named": f"{summary.named:,}, as {summary.names:,} names; {summary.with_verb:,} with a verb",
        "Model": f"{learning['method']} on {summary.settings['faces']} faces, "
        + ("as it was" if learning.get("applied") else ending),
        "Skipped": skips_line(skipped, workspace / "skipped.parquet"),
    }
    if summary.recognized:
        lines["Known"] = f"{summary.recognized:,} of the named were recognised without a caption"
    if summary.doubted:
        lines["Doubts"] = (
            f"{summary.doubted:,} look like somebody whom the caption does not say; first in review"
        )
    if summary.face_groups:
        lines["Unnamed"] = (
            f"{plural(summary.face_groups, 'person', 'people')} in several pictures; `wdw serve` lists them"
        )
    lines["Actions"] = f"{summary.with_action:,} seen"
    if not summary.settings.get("actions"):
        lines["Actions"] += f", from poses alone. {ACTIONS_OFFER}"
    elif summary.without_vectors:
        lines["Actions"] += f"; {plural(summary.without_vectors, 'photo')} could not be read for them"
    if unread := summary.skipped.get(Reason.UNREAD_VALUE):
        lines["Unread"] = f"{unread:,} dates or other details; `wdw status` shows why"
    if waiting := summary.skipped.get(Reason.MISSING_MODEL):
        lines["Waiting"] = (
            f"{plural(waiting, 'caption')} whose language's model could not be fetched; "
            "`wdw status` shows why, and the next run tries again"
        )
    if Reason.SHRUNK_PHOTOS in summary.skipped:
        lines["Small"] = (
            "img2dataset shrank these photos to 256 px, too small for most faces; use --resize_mode no"
        )
    if summary.mining_forbidden:
        lines["Rights"] = (
            f"{summary.mining_forbidden:,} photos forbid data mining; --skip-no-mining leaves them out"
        )
    lines["Changes"] = changes_line(summary.changes) + "; `wdw diff` lists them" * bool(summary.changes)
    lines["Id"] = summary.result_id
    for title, line in lines.items():
        show_line(title, line)
    show_line("Result", workspace / "annotations.parquet")


def skips_line(skipped: dict[str, int], details: Path) -> str:
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
    return f"{reasons}; see {details}" if reasons else "nothing"


def show_table(rows: Sequence[Mapping[str, Any]], numbers: Sequence[str] = ()) -> None:
    """`numbers` are the columns whose text is a number, to be aligned like one."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    if not rows:
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, value in rows[0].items():
        is_number = isinstance(value, int | float) or column in numbers
        table.add_column(column, justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row.values()))
    Console(width=None if sys.stdout.isatty() else _WIDTH_OF_A_PIPE).print(table)


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.2f}"
    return "–" if value is None else one_line(str(value))


def show_csv(table: "pa.Table") -> None:
    from wdw_core.text.spreadsheets import write_csv

    write_csv(sys.stdout, (table.slice(start, _CSV_ROWS) for start in range(0, len(table) or 1, _CSV_ROWS)))
