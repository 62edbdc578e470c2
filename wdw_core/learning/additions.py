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
from wdw_core.model.arrays import Floats, Ints, Texts, load_faiss, owners_of
from wdw_core.pool.map_reduce import MapReduce, Report, Shared, Spread, derived, numbered
from wdw_core.pool.shuffle import Deal
from wdw_core.vision.copies import NEAR_COPY_BITS
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import lengths, looked_up, numbers, unnested, unpacked
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.results import Result
from wdw_core.workspace.tables import dataset, is_among

_MOST_COMPARED = 15_000
"""Comparing more new photos with every stored one costs more than finding all copies afresh."""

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
    """Returns the ids of the changed photos, and those of each shard to load."""
    changed = steps.reduce(_changed_photos, workspace, earlier)
    hashes, are_few = steps.reduce(_new_hashes, workspace, earlier, changed)
    if are_few:
        near = steps.map(_near_groups, earlier, numbered(len(earlier.prints.files())), hashes)
        selected = steps.reduce(_with_copies, earlier, changed, near)
    else:
        selected = steps.reduce(_all_photos, workspace)
    return changed, derived(_as_keys, selected)


def _changed_photos(workspace: Workspace, earlier: Result) -> pa.Array:
    """All have changed if the result has no prints, as in format 1, or another parser's readings."""
    was, now = (
        {part.name: part for part in table.files()} for table in (earlier.documents, workspace.documents)
    )
    if (
        not earlier.prints.files()
        or earlier.summary.settings["parser_version"] != workspace.settings.parser_version
    ):
        ids = [table.read(columns=["photo_id"])[0] for table in (earlier.documents, workspace.documents)]
        return _distinct(*ids)
    before, after = (
        dataset([parts[name] for name in parts.keys() - others], schemas.DOCUMENTS)
        for parts, others in ((was, now), (now, was))
    )
    with workspace.database(before=before, after=after) as database:
        differing = database.sql(_DIFFERING).to_arrow_table()["photo_id"]
    return _distinct(differing, workspace.rewritten.read()["photo_id"], _tried_again(workspace, earlier))


def _tried_again(workspace: Workspace, earlier: Result) -> pa.ChunkedArray:
    """The photos that have since been looked at, had a caption parsed, or failed for another reason."""
    waiting = earlier.problems.dataset().to_table(
        ["photo_id", "awaits", "reason"], filter=pc.field("awaits").is_valid()
    )
    ids = pc.unique(waiting["photo_id"])
    seen = workspace.photos.read(ids, ["photo_id", "turn"]).drop_null()["photo_id"]
    parsed = workspace.readings.read(ids, ["reading_id"])["reading_id"]
    failures = pa.concat_tables(
        workspace.failures(stage).read() for stage in (workspace.photos, workspace.readings)
    )
    waiting = waiting.append_column("now", looked_up(waiting["awaits"], failures)["reason"])
    is_done = is_among("awaits", seen) | is_among("awaits", parsed)
    return waiting.filter(is_done | (pc.field("reason") != pc.field("now")))["photo_id"]


def _distinct(*columns: pa.ChunkedArray) -> pa.Array:
    return pc.unique(
        pa.chunked_array([chunk.cast(pa.string()) for one in columns for chunk in one.chunks], pa.string())
    )


def _all_photos(workspace: Workspace) -> Deal:
    return _cut(_distinct(workspace.documents.read(columns=["photo_id"])["photo_id"]))


def _cut(ids: pa.Array) -> Deal:
    count = shard_count(len(ids))
    return Deal(numbers(ids.sort()), np.arange(len(ids)) * count // max(len(ids), 1), count)


def _as_keys(ids: Texts) -> pa.Array:
    return pa.array(ids, pa.string())


def _new_hashes(workspace: Workspace, earlier: Result, changed: pa.Array) -> tuple[_Hashes | None, Report]:
    """Of the photos that have not been compared yet. Also reports whether they are few enough to be."""
    stored = earlier.prints.read(changed, ["photo_id", "fingerprint"])
    compared = stored["photo_id"].filter(unpacked(stored["fingerprint"], np.uint8).any(axis=1))
    ids = changed.filter(pc.invert(pc.is_in(changed, compared.combine_chunks()))).sort()
    if len(ids) > _MOST_COMPARED or not earlier.prints.files():
        return None, Report(False)
    prints = read_photos(workspace, ids, ids)[0]
    return _hashes_of(prints_table(prints, pa.table({"photo_id": ids, "copy_group": ids}))), Report(True)


def _hashes_of(rows: pa.Table) -> _Hashes:
    faces, photo = unnested(rows["faces"]), owners_of(lengths(rows["faces"]))
    frames = unpacked(faces["frame"], np.float32).reshape(-1, 2, 2)
    return _Hashes(unpacked(rows["fingerprint"], np.uint8), photo, unpacked(faces["code"], np.uint8), frames)


def _near_groups(earlier: Result, number: int, new: _Hashes) -> set[str]:
    """Compares the new hashes with all those in one part of the earlier prints."""
    rows = dataset(earlier.prints.files()[number], schemas.PRINTS).to_table()
    old = _hashes_of(rows)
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
    return _cut(_distinct(pa.chunked_array([changed]), members["photo_id"]))
