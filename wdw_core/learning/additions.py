"""With --no-learn: finds the few photos that must be labelled, so that the rest of a result can stay.

They are those whose documents have changed, and the stored photos that may be copies or crops of them.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.ingest.recrops import MOST_PARTNERS, NEAR_CODE_BITS
from wdw_core.learning.shards import read_photos, shard_count
from wdw_core.model.arrays import Columns, Floats, Ints, load_faiss, owners_of, ranks_of
from wdw_core.pool.map_reduce import Deal, MapReduce, Shared, Spread, derived, numbered
from wdw_core.vision.copies import NEAR_COPY_BITS
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import lengths, numbers, unpacked
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.results import Result
from wdw_core.workspace.tables import dataset, is_among

_DIFFERING = """
SELECT photo_id FROM (FROM before EXCEPT FROM after)
UNION SELECT photo_id FROM (FROM after EXCEPT FROM before)
"""


@dataclass(frozen=True)
class _Matches(Columns):
    """Stored photos, each near a hash of a changed one."""

    hash: Ints
    bits: Ints
    copy_group: Floats


def find_additions(steps: MapReduce, workspace: Workspace, earlier: Result) -> tuple[Shared, Spread]:
    """Returns the ids of the changed photos, and those of each shard to load. A shard has whole pictures."""
    changed, cut = steps.reduce(_changed_photos, workspace, earlier)
    hashes = steps.reduce(_together, steps.map(_hashes, workspace, derived(_as_keys, cut)))
    parts = numbered(max(1, len(earlier.prints.files())))
    selected = steps.reduce(_with_copies, earlier, changed, steps.map(_matches, earlier, parts, hashes))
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


def _hashes(workspace: Workspace, ids: pa.Array) -> list[Ints]:
    prints = read_photos(workspace, ids, ids)[0]
    return [prints.fingerprints[prints.fingerprints.any(axis=1)], prints.faces.code]


def _together(hashes: Iterable[list[Ints]]) -> list[Ints]:
    return [np.concatenate(kind) for kind in zip(*hashes, strict=True)]


def _matches(earlier: Result, number: int, hashes: list[Ints]) -> _Matches:
    """Compares the new fingerprints and face codes with all those in one part of the earlier prints."""
    rows = dataset(earlier.prints.files()[number : number + 1], schemas.PRINTS).to_table()
    stored = (
        (rows["fingerprint"], np.arange(len(rows)), NEAR_COPY_BITS, 0),
        (pc.list_flatten(rows["codes"]), owners_of(lengths(rows["codes"])), NEAR_CODE_BITS, len(hashes[0])),
    )
    found = []
    for new, (column, photo, most_bits, first) in zip(hashes, stored, strict=True):
        bits, nearest = load_faiss().knn_hamming(new, unpacked(column, np.uint8), MOST_PARTNERS)
        one, rank = np.nonzero((nearest >= 0) & (bits <= most_bits))
        groups = numbers(rows["copy_group"].take(photo[nearest[one, rank]]))
        found.append(_Matches(first + one, bits[one, rank], groups))
    return _Matches.concatenate(found)


def _with_copies(earlier: Result, changed: pa.Array, parts: Iterable[_Matches]) -> Deal:
    matches = _Matches.concatenate(list(parts))
    order = np.lexsort((matches.bits, matches.hash))
    near = matches.copy_group[order[ranks_of(np.bincount(matches.hash)) < MOST_PARTNERS]]
    groups = {*near, *earlier.prints.read(changed, ["copy_group"])["copy_group"].to_pylist()}
    members = earlier.prints.dataset().to_table(["photo_id"], filter=is_among("copy_group", groups))
    return _cut(pc.unique(pa.chunked_array([changed, *members["photo_id"].chunks])))
