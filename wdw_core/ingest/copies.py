"""Groups the photos of the corpus that are near-copies or crops of one picture."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wdw_core.ingest.recrops import PlacedFaces, recrop_pairs
from wdw_core.model.arrays import Ints, largest_by, owners_of, starts_of, totals_by
from wdw_core.pool import ArrayRecord, Pool
from wdw_core.vision.sizes import FACE_SIZE
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import Column, lengths, looked_up, matrix, numbers, unnested
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import BOX
from wdw_core.workspace.tables import RESULT_ROW_GROUP, StoredTable


@dataclass(frozen=True)
class _Photos(ArrayRecord):
    """The photos that documents use, sorted by id."""

    ids: Column
    documents: Ints
    fingerprints: Ints
    """(photos, 32), or zeros for a photo that has none."""
    group: Ints
    """The first of each photo's near-copies, by their perceptual hashes."""


@dataclass(frozen=True)
class _Part(ArrayRecord):
    """One file of the photos table. Its faces refer to its photos by row."""

    ids: Column
    person_count: Ints
    faces: PlacedFaces


def find_copies(pool: Pool, workspace: Workspace) -> None:
    """Stores each photo's copy group, which is named after its smallest photo_id.

    `copies` counts the group's documents, and `most_persons` the faces of its fullest photo.
    """
    photos = pool.submit(_group_by_hash, workspace)
    parts = [
        pool.submit(_read_part, path, str(workspace.settings.faces)) for path in workspace.photos.files()
    ]
    pool.gather([pool.submit(_write_groups, workspace, photos, parts)])


def copies_table(workspace: Workspace) -> StoredTable:
    return StoredTable(workspace.scratch / "copies.parquet", schemas.COPIES)


def _group_by_hash(workspace: Workspace) -> _Photos:
    from wdw_core.vision.copies import FINGERPRINT_BYTES, copy_groups  # slow to import

    documents = workspace.documents.read(columns=["photo_id"])
    uses = documents.group_by("photo_id").aggregate([([], "count_all")]).sort_by("photo_id")
    ids = uses["photo_id"].combine_chunks()
    hashes = looked_up(ids, workspace.photos.read(columns=["photo_id", "fingerprint"]))["fingerprint"]
    joined = b"".join(hashes.fill_null(bytes(FINGERPRINT_BYTES)).to_pylist())
    fingerprints = np.frombuffer(joined, np.uint8).reshape(-1, FINGERPRINT_BYTES)
    return _Photos(ids, numbers(uses["count_all"]), fingerprints, copy_groups(fingerprints))


def _read_part(path: Path, face_model: str) -> _Part:
    # Poses are most of the file. Only a reader of single files can skip a field within a list.
    with pq.ParquetFile(path) as file:
        leaves = [column.path for column in file.schema]
        table = file.read([leaf for leaf in leaves if not {"pose", "skeleton"} & set(leaf.split("."))])
    persons, person_count = unnested(table["persons"]), lengths(table["persons"])
    is_described = lengths(persons["face"]) > 0
    photo = owners_of(person_count)[is_described]
    faces = PlacedFaces.of(
        photo,
        np.column_stack([numbers(table[side]) for side in ("width", "height")])[photo],
        np.column_stack([numbers(persons[corner]) for corner in BOX])[is_described],
        matrix(persons["face"], FACE_SIZE[face_model])[is_described],
    )
    return _Part(table["photo_id"].combine_chunks(), person_count, faces)


def _write_groups(workspace: Workspace, photos: _Photos, parts: list[_Part]) -> None:
    from wdw_core.vision.copies import joined_groups  # slow to import

    group, person_count = photos.group, np.zeros(len(photos.ids), np.int64)
    if parts:
        stored_ids = pa.concat_arrays([part.ids for part in parts])
        rows = numbers(pc.index_in(photos.ids, stored_ids).fill_null(-1))
        person_count = np.concatenate([*(part.person_count for part in parts), [0]])[rows]
        # The first photo of each group stands for its near-copies.
        faces = _faces_at(np.where(group == np.arange(len(group)), rows, -1), parts)
        group = joined_groups(len(group), recrop_pairs(faces, photos.fingerprints))[group]
    copies, most_persons = totals_by(group, photos.documents), largest_by(group, person_count)
    columns = [photos.ids, photos.ids.take(group), copies.astype(np.int64), most_persons.astype(np.int64)]
    copies_table(workspace).write(pa.table(columns, schema=schemas.COPIES).to_batches(RESULT_ROW_GROUP))


def _faces_at(rows: Ints, parts: list[_Part]) -> PlacedFaces:
    """Takes each photo's row in the parts laid end to end, or -1. Returns the faces in the photos' order."""
    sizes = np.array([len(part.ids) for part in parts])
    photo_of_row = np.full(sizes.sum(), -1)
    photo_of_row[rows[rows >= 0]] = np.flatnonzero(rows >= 0)
    faces = PlacedFaces.concatenate([part.faces for part in parts])
    first_row = np.repeat(starts_of(sizes), [len(part.faces.photo) for part in parts])
    photo = photo_of_row[first_row + faces.photo]
    order = np.argsort(photo, kind="stable")
    return replace(faces, photo=photo).take(order[photo[order] >= 0])
