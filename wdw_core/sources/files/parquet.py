"""Reads the rows of a Parquet table, and the photos kept in its cells."""

import io
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, repeat
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from wdw_core.sources.files import limits
from wdw_core.sources.files.locations import Cell, location_inside
from wdw_core.sources.files.streams import OpenPart, Stream, as_os_errors

_PHOTOS_AT_ONCE = 16
_ROWS_AT_ONCE = 256
_CHUNKS = """
SELECT row_group_id, column_id, total_uncompressed_size, total_compressed_size, num_values, stats_null_count
FROM parquet_metadata(?)
"""


def parquet_records(stream: Stream, table_location: str, stamp: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """A column of photos gives a `Cell` for each row, and its bytes are not read."""
    with as_os_errors():
        table, chunks = _open(stream)
        leaves = {field.name: leaf for field in table.schema_arrow if (leaf := _photo_leaf(field))}
        paths = [f"{name}.path" for name, leaf in leaves.items() if leaf != name]
        columns = [field.name for field in table.schema_arrow if field.name not in leaves] + paths
        position = 0
        for group in range(table.num_row_groups):
            filled = {name: _filled(table, group, leaf, chunks[group, leaf]) for name, leaf in leaves.items()}
            for record in _rows(table, group, columns):
                for name, leaf in leaves.items():
                    path = (record.get(name) or {}).get("path")
                    location = location_inside(table_location, stamp, "cell", position, quote(leaf))
                    record[name] = Cell(location, path) if next(filled[name]) else path
                position += 1
                yield position, record


@contextmanager
def open_parts(file: Stream) -> Iterator[OpenPart]:
    yield _Cursor(_open(file)[0]).open_cell


class _Cursor:
    """Moves forward through a row group a few photos at a time, since one group may hold gigabytes."""

    def __init__(self, table: pq.ParquetFile) -> None:
        self._table = table
        sizes = (table.metadata.row_group(group).num_rows for group in range(table.num_row_groups))
        self._starts = [0, *accumulate(sizes)]
        self._place: tuple[int, str] | None = None
        self._batches: Iterator[pa.Array] = iter(())
        self._first, self._cells = 0, pa.array([])

    def open_cell(self, position: int, detail: str) -> Stream:
        if position >= self._starts[-1]:
            raise OSError("the table has changed since it was listed")
        group, leaf = bisect_right(self._starts, position) - 1, unquote(detail)
        if self._place != (group, leaf) or position < self._first:
            self._place, self._batches = (group, leaf), _photo_batches(self._table, group, leaf)
            self._first, self._cells = self._starts[group], pa.array([])
        while position >= self._first + len(self._cells):
            self._first += len(self._cells)
            self._cells = next(self._batches)
        return io.BytesIO(self._cells[position - self._first].as_py() or b"")


class _Chunk(NamedTuple):
    """One column of one row group."""

    inflated_bytes: int
    packed_bytes: int
    values: int
    nulls: int | None


def _open(stream: Stream) -> tuple[pq.ParquetFile, dict[tuple[int, str], _Chunk]]:
    """Returns the table, and its chunks by row group and column."""
    table = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    # Arrow aborts the process when it is asked about a damaged chunk, so DuckDB reads the footer.
    with TemporaryDirectory() as folder, duckdb.connect(config={"threads": 1}) as database:
        table.metadata.write_metadata_file(footer := f"{folder}/footer.parquet")
        rows = database.execute(_CHUNKS, [footer]).fetchall()
    chunks = {(group, table.schema.column(column).path): _Chunk(*rest) for group, column, *rest in rows}
    for (_, path), chunk in chunks.items():
        if chunk.inflated_bytes > limits.most_inflated(chunk.packed_bytes):
            raise OSError(f"column {path} inflates over {limits.MOST_INFLATION} times")
    return table, chunks


def _photo_leaf(field: pa.Field) -> str | None:
    if pa.types.is_struct(field.type) and {part.name for part in field.type} == {"bytes", "path"}:
        return f"{field.name}.bytes"
    is_bytes = field.type in (pa.binary(), pa.large_binary(), pa.binary_view())
    return field.name if is_bytes else None


def _rows(table: pq.ParquetFile, group: int, columns: list[str]) -> Iterator[dict[str, Any]]:
    if not columns:
        yield from ({} for _ in range(table.metadata.row_group(group).num_rows))
        return
    for batch in table.iter_batches(_ROWS_AT_ONCE, [group], columns, use_threads=False):
        yield from batch.to_pylist()


def _filled(table: pq.ParquetFile, group: int, leaf: str, chunk: _Chunk) -> Iterator[bool]:
    """Yields whether each row has bytes. The column is read only if its statistics do not tell."""
    # img2dataset's status column tells the rest.
    if chunk.nulls in (0, chunk.values) or {"status", "error_message"} <= set(table.schema_arrow.names):
        return repeat(chunk.nulls != chunk.values)
    return (valid for cells in _photo_batches(table, group, leaf) for valid in cells.is_valid().to_pylist())


def _photo_batches(table: pq.ParquetFile, group: int, leaf: str) -> Iterator[pa.Array]:
    for batch in table.iter_batches(_PHOTOS_AT_ONCE, [group], [leaf], use_threads=False):
        cells = batch.column(0)
        yield cells.flatten()[0] if pa.types.is_struct(cells.type) else cells
