"""Converts between Arrow columns and NumPy arrays, and joins tables by key."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Column: TypeAlias = pa.Array | pa.ChunkedArray


def numbers(column: Column) -> NDArray[Any]:
    return np.asarray(column.to_numpy(zero_copy_only=False))


def key_numbers(keys: Column) -> NDArray[np.int64]:
    """Each hexadecimal key's first 63 bits, for arrays."""
    digits = "".join(pc.utf8_slice_codeunits(keys, 0, 16).to_pylist())
    return (np.frombuffer(bytes.fromhex(digits), ">u8") >> np.uint64(1)).astype(np.int64)


def lengths(lists: Column) -> NDArray[np.int64]:
    return numbers(pc.list_value_length(lists).fill_null(0)).astype(np.int64)


def matrix(vectors: Column, width: int | None = None) -> NDArray[np.float16]:
    """Lists of one length as rows. A null becomes zeros."""
    counts = lengths(vectors)
    if len(counts) and counts.all():
        return numbers(pc.list_flatten(vectors)).reshape(len(counts), -1)
    rows = np.zeros((len(vectors), width or counts.max(initial=0)), np.float16)
    rows[counts > 0] = numbers(pc.list_flatten(vectors)).reshape(np.count_nonzero(counts), rows.shape[1])
    return rows


def vectors(rows: NDArray[Any]) -> pa.Array:
    offsets = np.arange(len(rows) + 1, dtype=np.int32) * rows.shape[1]
    return pa.ListArray.from_arrays(offsets, rows.ravel())


def packed(rows: NDArray[Any]) -> pa.Array:
    """Each row as its bytes, which Parquet stores much faster than a list."""
    kind = pa.binary(rows.shape[1] * rows.itemsize)
    return pa.FixedSizeBinaryArray.from_buffers(kind, len(rows), [None, pa.py_buffer(rows.tobytes())])


def unpacked(column: pa.ChunkedArray, kind: type[np.generic]) -> NDArray[Any]:
    whole, width = column.combine_chunks(), column.type.byte_width
    content = np.frombuffer(whole.buffers()[1] or b"", np.uint8, len(whole) * width, whole.offset * width)
    return content.reshape(len(whole), width).view(kind)


def unnested(lists: Column) -> pa.Table:
    """Flattens a column of lists of structs into a table with a row for each struct."""
    return pa.Table.from_struct_array(pc.list_flatten(lists))


def mapped(column: Column, function: Callable[[Any], Any], kind: pa.DataType) -> Column:
    """Calls the function once for each distinct value. Nulls stay."""
    distinct = pc.unique(column).drop_null()
    return pa.array(map(function, distinct.to_pylist()), kind).take(pc.index_in(column, distinct))


def looked_up(keys: Column, table: pa.Table) -> pa.Table:
    """For each key, the first row that has it in its first column, or a row of nulls."""
    return table.take(pc.index_in(keys, table.column(0).combine_chunks()))


def rows_or_null(indices: NDArray[Any]) -> pa.Array:
    """Indices for `take`, where -1 gives a null."""
    return pa.array(indices, pa.int64(), mask=indices < 0)


def table_of(schema: pa.Schema, *tables: pa.Table, **columns: Column) -> pa.Table:
    """The schema's columns, each from the last of the arguments that has it."""
    found = {name: table[name] for table in tables for name in table.column_names} | columns
    return pa.table({name: found[name] for name in schema.names}).cast(schema)


def without(table: pa.Table, column: str, values: Column) -> pa.Table:
    """The rows that have none of the values in that column."""
    return table.filter(pc.invert(pc.is_in(table[column], values)))
