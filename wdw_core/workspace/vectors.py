"""The table of SigLIP's vectors: a row for each photo, with its own vector and those of its persons.

A vector has unit length, and is stored as 768 signed bytes. A forgotten person has none, nor has their photo.
After a run, a row's persons have the boxes and the order of the photo's annotations. While a run with another
face model is under way they may not, so `aligned` matches them by overlap.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from wdw_core.vision.persons import Box
from wdw_core.vision.sizes import VECTOR_SIZE, VECTOR_STEP
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import Column, numbers
from wdw_core.workspace.rows import BOX, Row, box_of, overlapping
from wdw_core.workspace.tables import Parts


def vectors_row(vectors: NDArray[np.float32], boxes: Sequence[Box]) -> Row:
    """Takes the photo's vector and then each person's: (1 + boxes, 768)."""
    whole, *persons = (row.tobytes() for row in to_bytes(vectors))
    return {"vector": whole, "persons": [_person(*each) for each in zip(boxes, persons, strict=True)]}


def aligned(row: Row, boxes: Sequence[Box]) -> Row:
    """The row with a person for each of these boxes. One that overlaps no stored box has no vector."""
    stored = [box_of(person) for person in row["persons"]]
    ranks = [overlapping(box, stored) for box in boxes]
    # Two faces that lie on one stored box cannot both be that person.
    found = [
        None if rank is None or ranks.count(rank) > 1 else row["persons"][rank]["vector"] for rank in ranks
    ]
    return row | {"persons": [_person(*each) for each in zip(boxes, found, strict=True)]}


def to_bytes(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    return np.rint(vectors / VECTOR_STEP).clip(-127, 127).astype(np.int8)


def byte_matrix(vectors: Column) -> NDArray[np.int8]:
    """A column of vectors as (rows, 768), in units of VECTOR_STEP. A null becomes zeros."""
    if vectors.null_count:
        vectors = vectors.fill_null(bytes(VECTOR_SIZE))
    if isinstance(vectors, pa.ChunkedArray):
        vectors = vectors.chunk(0) if vectors.num_chunks == 1 else vectors.combine_chunks()
    if not len(vectors):
        return np.zeros((0, VECTOR_SIZE), np.int8)
    values = np.frombuffer(vectors.buffers()[1], np.int8, (vectors.offset + len(vectors)) * VECTOR_SIZE)
    return values.reshape(-1, VECTOR_SIZE)[vectors.offset :]


def similarities(vectors: Parts, query: NDArray[np.float32]) -> tuple[pa.Table, pa.Table]:
    """The dot product of the query (768,) with every stored vector. It is null where the vector is.

    Returns photos (`photo_id`, `similarity`, the number of `persons`) and persons (`photo_id`, the box,
    `similarity`, `photo_similarity`), in no order.
    A photo may be listed twice, or no longer be among the documents.
    """
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        parts = threads.map(lambda part: _scan(part, query), vectors.files())
        scored = [_scored(pa.RecordBatch.from_pylist([], schemas.VECTORS), query)]
        scored += [batch for part in parts for batch in part]
    photos, persons = map(pa.Table.from_batches, zip(*scored, strict=True))
    return photos, persons


def _scan(part: Path, query: NDArray[np.float32]) -> list[tuple[pa.RecordBatch, pa.RecordBatch]]:
    with pq.ParquetFile(part, memory_map=True) as file:
        return [_scored(batch, query) for batch in file.iter_batches(1024, use_threads=False)]


def _scored(rows: pa.RecordBatch, query: NDArray[np.float32]) -> tuple[pa.RecordBatch, pa.RecordBatch]:
    def products(column: pa.Array) -> pa.Array:
        # With `@`, BLAS would start threads of its own, which triples the work.
        values = np.vecdot(byte_matrix(column).astype(np.float32), (query * VECTOR_STEP).astype(np.float32))
        return pa.array(values, mask=numbers(column.is_null()))

    persons, owners = pc.list_flatten(rows["persons"]), pc.list_parent_indices(rows["persons"])
    photos = {"photo_id": rows["photo_id"], "similarity": products(rows["vector"])}
    columns: dict[str, Any] = {"photo_id": rows["photo_id"].take(owners)}
    columns["photo_similarity"] = photos["similarity"].take(owners)
    columns |= {corner: persons.field(corner) for corner in BOX}
    return (
        pa.record_batch(photos | {"persons": pc.list_value_length(rows["persons"])}),
        pa.record_batch(columns | {"similarity": products(persons.field("vector"))}),
    )


def _person(box: Box, vector: bytes | None) -> Row:
    return dict(zip(BOX, box, strict=True)) | {"vector": vector}
