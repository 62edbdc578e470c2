"""Shows Arrow tables as HTML in a notebook.

`pyarrow.Table` takes no new methods and its subclasses cannot be filled, so IPython is given a formatter.
"""

import html
import sys

import pyarrow as pa

from wdw_core.text.safe import one_line

_MOST_ROWS, _LONGEST_CELL = 20, 120
_FIRST_COLUMNS = ("file_name", "person", "name", "verb", "action", "confidence", "labelled_by", "caption")


def show_tables_as_html() -> None:
    """Does nothing outside IPython, or if the user has a formatter of their own for Arrow tables."""
    if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        formatter = shell.display_formatter.formatters["text/html"]
        if pa.Table not in formatter:
            formatter.for_type(pa.Table, as_html)


def as_html(table: pa.Table) -> str:
    shown, names = table.slice(0, _MOST_ROWS), table.column_names
    if {"document_id", *_FIRST_COLUMNS} <= set(names):  # In annotations, the ids would hide the names.
        first = [names.index(name) for name in _FIRST_COLUMNS]
        shown = shown.select([*first, *(place for place in range(len(names)) if place not in first)])
    rows = [("th", shown.column_names)]
    rows += [("td", cells) for cells in zip(*(column.to_pylist() for column in shown.columns), strict=True)]
    lines = ("".join(f"<{tag}>{_cell(value)}</{tag}>" for value in cells) for tag, cells in rows)
    more = f"; these are the first {len(shown)}" if len(shown) < len(table) else ""
    # These classes keep MathJax from reading dollar signs as formulas.
    return (
        '<table class="tex2jax_ignore mathjax_ignore" style="white-space: nowrap">'
        f"<tr>{'</tr><tr>'.join(lines)}</tr></table><p>Rows: {len(table):,}{more}</p>"
    )


def _cell(value: object) -> str:
    text = "" if value is None else one_line(str(round(value, 3) if isinstance(value, float) else value))
    return html.escape(text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…")
