"""With --no-learn: finds the few photos that must be labelled, so that the rest of a result can stay.

They are those whose documents have changed, and the stored photos that may be copies or crops of them.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.ingest.recrops import MOST_PARTNERS, NEAR_CODE_BITS, may_be_recrops
from wdw_core.learning.pictures import prints_table
from wdw_core.learning.shards import read_photos, shard_count
from wdw_core.model.arrays import Floats, Ints, load_faiss, owners_of
from wdw_core.pool.map_reduce import Deal, MapReduce, Shared, Spread, derived, numbered
from wdw_core.vision.copies import NEAR_COPY_BITS
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import lengths, numbers, unnested, unpacked
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.results import Result
from wdw_core.workspace.tables import dataset, is_among

_DIFFERING = """
SELECT photo_id FROM (FROM before EXCEPT FROM after)
UNION SELECT photo_id FROM (FROM after EXCEPT FROM before)
"""


@dataclass(frozen=True)
class _Hashes:
    fingerprints: Ints
    photo: Ints
    """(faces,)"""
    codes: Ints
    frames: Floats


def find_additions(steps: MapReduce, workspace: Workspace, earlier: Result) -> tuple[Shared, Spread]:
    """Returns the ids of the changed photos, and those of each shard to load. A shard has whole pictures."""
    changed, cut = steps.reduce(_changed_photos, workspace, earlier)
    hashes = steps.reduce(_hashes_of, steps.map(_prints, workspace, derived(_as_keys, cut)))
    parts = numbered(max(1, len(earlier.prints.files())))
    selected = steps.reduce(_with_copies, earlier, changed, steps.map(_near_groups, earlier, parts, hashes))
    return changed, derived(_as_keys, selected)


def _changed_photos(workspace: Workspace, earlier: Result) -> tuple[pa.Array, Deal]:
    """A result of format 1 has no prints, so all its photos count as changed."""
    was, now = (
        {part.name: part for part in table.files()} for table in (earlier.documents, workspace.documents)
    )
    was = was if earlier.prints.files() else {}
    before, after = (
        dataset([parts[name] for name in parts.keys() - others], schemas.DOCUMENTS)
        for parts, others in ((was, now), (now, was))
    )
    with workspace.database(before=before, after=after) as database:
        differing = database.sql(_DIFFERING).to_arrow_table()["photo_id"].cast(pa.string())
    changed = pc.unique(
        pa.chunked_array([*differing.chunks, *_completed(workspace, earlier).chunks], pa.string())
    )
    return changed, _cut(changed)


def _completed(workspace: Workspace, earlier: Result) -> pa.ChunkedArray:
    """The photos that have since been looked at, or had a caption parsed."""
    waiting = earlier.problems.dataset().to_table(
        ["photo_id", "awaits"], filter=pc.field("awaits").is_valid()
    )
    ids = pc.unique(waiting["photo_id"])
    seen = workspace.photos.read(ids, ["photo_id", "turn"]).drop_null()["photo_id"]
    parsed = workspace.readings.read(ids, ["reading_id"])["reading_id"]
    return waiting.filter(is_among("awaits", seen) | is_among("awaits", parsed))["photo_id"]


def _cut(ids: pa.Array) -> Deal:
    count = shard_count(len(ids))
    return Deal(numbers(ids.sort()), np.arange(len(ids)) * count // max(len(ids), 1), count)


def _as_keys(ids: Floats) -> pa.Array:
    return pa.array(ids, pa.string())


def _prints(workspace: Workspace, ids: pa.Array) -> pa.Table:
    return prints_table(read_photos(workspace, ids, ids)[0], pa.table({"photo_id": ids, "copy_group": ids}))


def _hashes_of(prints: Iterable[pa.Table]) -> _Hashes:
    rows = pa.concat_tables(prints)
    faces, photo = unnested(rows["faces"]), owners_of(lengths(rows["faces"]))
    frames = unpacked(faces["frame"], np.float32).reshape(-1, 2, 2)
    return _Hashes(unpacked(rows["fingerprint"], np.uint8), photo, unpacked(faces["code"], np.uint8), frames)


def _near_groups(earlier: Result, number: int, new: _Hashes) -> set[str]:
    """Compares the new hashes with all those in one part of the earlier prints."""
    rows = dataset(earlier.prints.files()[number : number + 1], schemas.PRINTS).to_table()
    old = _hashes_of([rows])
    _, copies, _ = _near(new.fingerprints[new.fingerprints.any(axis=1)], old.fingerprints, NEAR_COPY_BITS)
    one, other, bits = _near(new.codes, old.codes, NEAR_CODE_BITS)
    fingerprints = np.array([new.fingerprints[new.photo[one]], old.fingerprints[old.photo[other]]])
    crops = old.photo[other][
        may_be_recrops(fingerprints, np.array([new.frames[one], old.frames[other]]), bits)
    ]
    return set(rows["copy_group"].take(np.append(copies, crops)).to_pylist())


def _near(new: Ints, old: Ints, most_bits: int) -> tuple[Ints, Ints, Ints]:
    """Rows of the new hashes, each with one of its nearest old ones, and the bits in which they differ."""
    bits, nearest = load_faiss().knn_hamming(new, old, MOST_PARTNERS)
    one, rank = np.nonzero((nearest >= 0) & (bits <= most_bits))
    return one, nearest[one, rank], bits[one, rank]


def _with_copies(earlier: Result, changed: pa.Array, near: Iterable[set[str]]) -> Deal:
    groups = set(earlier.prints.read(changed, ["copy_group"])["copy_group"].to_pylist()).union(*near)
    members = earlier.prints.dataset().to_table(["photo_id"], filter=is_among("copy_group", groups))
    return _cut(pc.unique(pa.chunked_array([changed, *members["photo_id"].chunks])))
