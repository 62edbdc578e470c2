"""Tables and notes on the terminal. Notes go to standard error, so that a pipe gets only data."""

import sys
from collections.abc import Sequence

import click

from wdw.wording import describe
from wdw_core.store.queries import Selection
from wdw_core.text.safe import one_line
from wdw_core.workspace.rows import Row

_WIDTH_OF_A_PIPE = 10_000


def note(text: str) -> None:
    click.secho(one_line(text), dim=True, err=True)


def show_meaning(selection: Selection) -> None:
    for term in selection.meaning.terms:
        note(describe(term))
    if suggestions := selection.meaning.suggestions:
        note(f"Did you mean: {'; '.join(suggestion.label for suggestion in suggestions)}?")


def show_table(rows: Sequence[Row]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    if not rows:
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, value in rows[0].items():
        table.add_column(
            column, justify="right" if isinstance(value, int | float) else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row.values()))
    Console(width=None if sys.stdout.isatty() else _WIDTH_OF_A_PIPE).print(table)


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.2f}"
    return "–" if value is None else one_line(str(value))
