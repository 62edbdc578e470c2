"""What text tables and spreadsheets have in common: a header under any title rows, and rows of cells."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from wdw_core.sources.manifests.columns import column_key

MOST_TITLE_ROWS = 20

Record = dict[str, Any] | str
"""A row's values by column, or the reason why it has none."""
Records = Iterator[tuple[int, Record]]


def known_count(cells: Sequence[str], known_columns: Collection[str]) -> int:
    return len({key for key in map(column_key, cells) if key in known_columns})


def header_rank(rows: Sequence[Sequence[str]], known_columns: Collection[str]) -> int:
    """Which of a table's first rows is its header. Raises `ValueError` if none is, or a column is repeated.

    A title may hold a column's name too, so the row with the most known columns is taken.
    """
    counts = [known_count(cells, known_columns) for cells in rows]
    if not any(counts):
        if "caption" in known_columns:
            raise ValueError("no header row with a 'file_name' or 'caption' column; name yours with --column")
        if "answer" in known_columns:
            raise ValueError("no header row with an 'item' and an 'answer' column")
        raise ValueError(
            f"no header row with a {'file_name' if 'filename' in known_columns else 'name'!r} column"
        )
    rank = counts.index(max(counts))
    keys = [column_key(cell) for cell in rows[rank]]
    for cell, key in zip(rows[rank], keys, strict=True):
        if key in known_columns and keys.count(key) > 1:
            raise ValueError(f"two columns are called {cell!r}")
    return rank


def record_of(header: Sequence[str], cells: Sequence[str]) -> dict[str, str] | None:
    """None for an empty row, and for one that repeats the header."""
    record = {name: cell.strip() for name, cell in zip(header, cells, strict=False) if name}
    is_header = all(name.strip() == cell.lstrip("\ufeff") for name, cell in record.items())
    return record if any(record.values()) and not is_header else None
