"""Writes tables as CSV in which no text can act as a spreadsheet's formula."""

import io
import re
from collections.abc import Iterable
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from wdw_core.text.safe import harmless

_SIGNS = r"=+\-@＝＋－＠"
_FORMULA = re.compile(rf"[\t\r\n]|\s*[{_SIGNS}]")


def write_csv(file: TextIO, tables: Iterable[pa.Table]) -> None:
    """The first table gives the header. Arrow quotes all text, so a semicolon starts no new cell."""
    for number, table in enumerate(tables):
        cells = pa.table([_cells(column.combine_chunks()) for column in table.columns], table.column_names)
        csv.write_csv(cells, written := io.BytesIO(), csv.WriteOptions(include_header=not number))
        file.write(written.getvalue().decode())


def _cells(column: pa.Array) -> pa.Array:
    """Whatever is not a number is written as text. Nested values are not supported."""
    if pa.types.is_integer(column.type) or pa.types.is_decimal(column.type):
        return column
    if pa.types.is_floating(column.type):
        return column.cast(pa.float64())  # Read as a double, it is then the stored value.
    texts = column.cast(pa.string()).fill_null("")
    may_act = pc.or_(pc.invert(pc.utf8_is_printable(texts)), pc.match_substring_regex(texts, f"^[ {_SIGNS}]"))
    defused = [_defused(text) for text in texts.filter(may_act).to_pylist()]
    return pc.replace_with_mask(texts, may_act, pa.array(defused, pa.string()))


def _defused(text: str) -> str:
    return ("'" if _FORMULA.match(text) else "") + harmless(text).replace("\r\n", "\n").replace("\r", "\n")
