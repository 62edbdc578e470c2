"""Reads the stored embeddings of a data set's persons."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wdw_core.store.queries.catalog import Catalog
from wdw_core.vision.sizes import VECTOR_STEP
from wdw_core.workspace.columns import numbers, unnested
from wdw_core.workspace.rows import BOX, Row, box_of
from wdw_core.workspace.spans import KeyRange
from wdw_core.workspace.tables import ROW_GROUP, Parts, is_among

_VECTOR = pa.list_(pa.float32())
_Key = tuple[Any, ...]
"""A `photo_id` and the corners of a face."""


def vector_fields(catalog: Catalog) -> list[pa.Field]:
    names = ["face_vector", *(("person_vector", "photo_vector") if catalog.has_vectors else ())]
    return [pa.field(name, _VECTOR) for name in names]


class StoredVectors:
    """The vectors of one batch of persons. They stay as small as they are stored until a row is written."""

    def __init__(self, catalog: Catalog, rows: Sequence[Row]) -> None:
        workspace, photo_ids = catalog.workspace, {row["photo_id"] for row in rows}
        self._faces: dict[_Key, NDArray[np.float16]] = {}
        self._image_text: dict[_Key, tuple[bytes | None, bytes | None]] = {}
        for keys, persons, _ in _persons(workspace.photos, photo_ids):
            faces = zip(keys, numbers(persons["face"]), strict=True)
            self._faces |= {key: face for key, face in faces if face is not None}
        for keys, persons, photos in _persons(workspace.vectors, photo_ids) if catalog.has_vectors else ():
            pairs = zip(persons["vector"].to_pylist(), photos["vector"].to_pylist(), strict=True)
            self._image_text |= zip(keys, pairs, strict=True)

    def of(self, row: Row) -> Row:
        face = self._faces.get(key := _key(row))
        person, photo = (
            np.frombuffer(stored, np.int8) * np.float32(VECTOR_STEP) if stored else None
            for stored in self._image_text.get(key, (None, None))
        )
        face_vector = None if face is None else face.astype(np.float32)
        return {"face_vector": face_vector, "person_vector": person, "photo_vector": photo}


def _persons(table: Parts, photo_ids: set[str]) -> Iterator[tuple[list[_Key], pa.Table, pa.Table]]:
    """Yields batches of the photos' persons: their keys, their fields, and the row of each one's photo."""
    wanted = KeyRange(min(photo_ids), max(photo_ids) + "0").holds("photo_id") & is_among(
        "photo_id", photo_ids
    )
    batches = table.dataset().to_batches(
        filter=wanted, batch_size=ROW_GROUP, batch_readahead=1, fragment_readahead=1
    )
    for batch in filter(len, batches):
        persons = unnested(batch["persons"])
        photos = pa.table(batch.drop_columns("persons").take(pc.list_parent_indices(batch["persons"])))
        columns = photos["photo_id"], *(persons[corner] for corner in BOX)
        yield list(zip(*(column.to_pylist() for column in columns), strict=True)), persons, photos


def _key(row: Row) -> _Key:
    return row["photo_id"], *box_of(row)
