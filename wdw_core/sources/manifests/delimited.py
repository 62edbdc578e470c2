"""Reads CSV and TSV, with any usual separator. A TSV may be written with or without quoting."""

import csv
from collections import deque
from collections.abc import Collection, Iterator
from itertools import chain, islice

from wdw_core.sources.files.limits import MOST_ROW_CHARACTERS
from wdw_core.sources.manifests.tables import MOST_TITLE_ROWS, Records, header_rank, known_count, record_of

_SEPARATORS = ",;\t|"
_MOST_BLANK_LINES = 100


def delimited_records(lines: Iterator[str], known_columns: Collection[str]) -> Records:
    csv.field_size_limit(MOST_ROW_CHARACTERS)
    first = list(islice(lines, MOST_TITLE_ROWS))
    splits = [_best_split(line, known_columns) for line in first]
    rank = header_rank([cells for _, cells in splits], known_columns)
    (separator, header), rest = splits[rank], _Lines(chain(first[rank + 1 :], lines), rank + 1)
    rows = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    while line := rest.peek():
        number = rest.number + 1
        try:
            is_unquoted = separator == "\t" and _has_plain_quotes(line, rest, len(header))
            cells = next(rest).rstrip("\r\n").split("\t") if is_unquoted else next(rows)
        except csv.Error as error:
            yield number, f"a quotation mark is unmatched, up to line {rest.number} ({error})"
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            yield number, f"{len(cells)} cells under {len(header)} columns; is a '{separator}' unquoted?"
        elif record := record_of(header, cells):
            yield number, record


class _Lines(Iterator[str]):
    """Counts the lines that are taken, and can look ahead."""

    def __init__(self, lines: Iterator[str], number: int) -> None:
        self._lines, self.number = lines, number
        self._ahead: deque[str] = deque()

    def __next__(self) -> str:
        line = self._ahead.popleft() if self._ahead else next(self._lines)
        self.number += 1
        return line

    def peek(self, skipped: int = 0) -> str:
        """A line that is still to come, or "" after the last."""
        self._ahead.extend(islice(self._lines, max(0, skipped + 1 - len(self._ahead))))
        return self._ahead[skipped] if skipped < len(self._ahead) else ""


def _best_split(line: str, known_columns: Collection[str]) -> tuple[str, list[str]]:
    splits = {
        mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for mark in _SEPARATORS
    }
    return max(splits.items(), key=lambda split: (known_count(split[1], known_columns), len(split[1])))


def _has_plain_quotes(line: str, lines: _Lines, columns: int) -> bool:
    """Whether the quotation marks of a TSV's next line are part of its text."""
    if '"' not in line or _is_quoted_well(line):
        return False
    if not _is_quoted_well(line + '"'):  # Text follows a closing mark.
        return True
    # A quotation is still open. It spans lines, unless it holds a tab, or this line and the next are rows.
    if "\t" in next(csv.reader([line + '"'], delimiter="\t", skipinitialspace=True))[-1]:
        return True
    following = next(filter(str.strip, map(lines.peek, range(1, _MOST_BLANK_LINES))), "\t" * columns)
    return line.count("\t") >= columns - 1 and following.count("\t") >= columns - 1


def _is_quoted_well(text: str) -> bool:
    try:
        next(csv.reader([text], delimiter="\t", skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True
