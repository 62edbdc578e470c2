"""Reads the tables of an Excel workbook (.xlsx). Each cell becomes the text that a CSV would hold."""

import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import closing
from datetime import datetime, time
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from wdw_core.sources.files import limits
from wdw_core.sources.files.streams import Stream, as_os_errors
from wdw_core.sources.manifests.tables import MOST_TITLE_ROWS, Records, header_rank, known_count, record_of

_MOST_ROWS = 1_048_576  # Excel's own limit
_ROWS_AT_ONCE = 256


def excel_records(stream: Stream, size: int, known_columns: Collection[str]) -> Records:
    """Reads the visible sheets whose headers have the most known columns. Others hold notes or totals."""
    with closing(_open(stream, size)) as book:
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        starts = [list(islice(_rows(sheet), MOST_TITLE_ROWS)) for sheet in sheets]
        counts = [max((known_count(cells, known_columns) for cells in start), default=0) for start in starts]
        for sheet, start, count in zip(sheets, starts, counts, strict=True):
            if count == max(counts):
                rank = header_rank(start, known_columns)
                for number, cells in islice(enumerate(_rows(sheet), 1), rank + 1, _MOST_ROWS):
                    if record := record_of(start[rank], cells):
                        yield number, record


def _open(stream: Stream, size: int) -> openpyxl.Workbook:
    if not zipfile.is_zipfile(stream):
        raise ValueError("it is damaged, has a password or is of an older format; save it as .xlsx or .csv")
    with as_os_errors(), warnings.catch_warnings(action="ignore"):
        with zipfile.ZipFile(stream) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.most_inflated(size):
                raise OSError(f"it inflates over {limits.MOST_INFLATION} times")
        return openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs state a wrong size.
    rows = sheet.iter_rows(values_only=True)
    while True:
        # openpyxl warns of every feature that it does not read.
        with as_os_errors(), warnings.catch_warnings(action="ignore"):
            batch = list(islice(rows, _ROWS_AT_ONCE))
        if not batch:
            return
        yield from ([_text(value) for value in row] for row in batch)


def _text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else unescape(str(value))
