"""Groups the photos of the corpus that are near-copies or crops of one picture.

The photos are numbered through all shards, in the order of their ids. Only their hashes ever come together.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from wdw_core.ingest.recrops import NEAR_CODE_BITS, PlacedFaces, nearest_partners, recrop_pairs
from wdw_core.model.arrays import Columns, Ints, Texts, best_rows, largest_by, totals_by
from wdw_core.pool.map_reduce import MapReduce, Shared, Spread, numbered
from wdw_core.pool.shuffle import Deal
from wdw_core.vision.copies import (
    BANDS,
    NEAR_COPY_BITS,
    distinct_fingerprints,
    groups_by,
    joined_groups,
    near_pairs,
)
from wdw_core.workspace.columns import numbers

_MOST_PAIRS_A_TASK = 100_000


@dataclass(frozen=True)
class Prints:
    """What tells the copies of one shard's photos. They are sorted by id."""

    ids: pa.Array
    documents: Ints
    person_count: Ints
    fingerprints: Ints
    """(photos, 32), or zeros for a photo that has none."""
    faces: PlacedFaces
    leading: Ints = field(default_factory=lambda: np.zeros(0, int))
    """The photos after which an earlier result named groups. A new copy does not rename those."""


@dataclass(frozen=True)
class Copies(Columns):
    """The photos of a shard that share their picture with another photo."""

    row: Ints
    group: Texts
    """The photo_id after which the group is named: the smallest, or the smallest that is `leading`."""
    documents: Ints
    """Of the whole group."""
    most_persons: Ints
    """The faces of the group's fullest photo."""


@dataclass(frozen=True)
class _Hashed:
    """The groups by perceptual hash, and the faces of each group's first photo, which stands for it."""

    group: Ints
    """(photos,)"""
    shard: Ints
    """(faces,)"""
    row: Ints
    """(faces,): among those of its shard."""
    photo: Ints
    """(faces,)"""


def find_copies(steps: MapReduce, prints: Spread) -> Spread:
    """Takes each shard's `Prints`, and returns its `Copies`."""
    distinct, which = steps.reduce(_distinct_fingerprints, prints)
    near = _near(steps, distinct, NEAR_COPY_BITS, len(prints))
    hashed, codes = steps.reduce(_grouped_by_hash, prints, which, near)
    candidates = steps.reduce(_candidates, hashed, codes, _near(steps, codes, NEAR_CODE_BITS, len(prints)))
    return steps.reduce(_copies, prints, hashed, steps.map(_crops, candidates, hashed, prints.whole()))


def copies_table(prints: Prints, copies: Copies) -> pa.Table:
    """A row for each of the shard's photos."""
    group, documents, most_persons = numbers(prints.ids), prints.documents.copy(), prints.person_count.copy()
    group[copies.row], documents[copies.row] = copies.group, copies.documents
    most_persons[copies.row] = copies.most_persons
    groups = {"photo_id": prints.ids, "copy_group": pa.array(group, pa.string())}
    return pa.table(groups | {"copies": documents, "most_persons": most_persons})


def _near(steps: MapReduce, hashes: Shared, most_bits: int, shards: int) -> Spread:
    """The pairs of near hashes, found band by band."""
    tasks = min(shards, BANDS)
    return steps.map(_near_in_bands, hashes, most_bits, numbered(tasks), tasks)


def _near_in_bands(hashes: Ints, most_bits: int, number: int, tasks: int) -> Ints:
    return near_pairs(hashes, most_bits, range(number, BANDS, tasks))


def _distinct_fingerprints(prints: Iterable[Prints]) -> tuple[Ints, Ints]:
    return distinct_fingerprints(np.concatenate([part.fingerprints.copy() for part in prints]))


def _grouped_by_hash(prints: Iterable[Prints], which: Ints, near: Iterable[Ints]) -> tuple[_Hashed, Ints]:
    """Also returns the codes of the faces."""
    group, faces, first = groups_by(which, np.hstack(list(near))), [], 0
    for number, part in enumerate(prints):
        photo = part.faces.photo + first
        rows = np.flatnonzero(group[photo] == photo)
        places = (np.full(len(rows), number), rows, photo[rows])
        faces.append((*(column.astype(np.int32) for column in places), part.faces.code[rows]))
        first += len(part.ids)
    shard, row, photo, codes = map(np.concatenate, zip(*faces, strict=True))
    return _Hashed(group, shard, row, photo), codes


def _candidates(hashed: _Hashed, codes: Ints, near: Iterable[Ints]) -> Deal:
    pairs = nearest_partners(np.hstack(list(near)), hashed.photo, codes).T
    return Deal(pairs, np.arange(len(pairs)) // _MOST_PAIRS_A_TASK, len(pairs) // _MOST_PAIRS_A_TASK + 1)


def _crops(candidates: Ints, hashed: _Hashed, prints: Spread) -> Ints:
    """Takes (pairs, 2) faces. Returns the (2, pairs) photos that are crops of one exposure."""
    wanted, pairs = np.unique(candidates.ravel(), return_inverse=True)
    shards, faces, fingerprints = hashed.shard[wanted], [], []
    for number in np.unique(shards).tolist() or [0]:
        part = prints[number]
        faces.append(part.faces.take(hashed.row[wanted[shards == number]]))
        fingerprints.append(part.fingerprints[faces[-1].photo])
    found = recrop_pairs(PlacedFaces.concatenate(faces), np.concatenate(fingerprints), pairs.reshape(-1, 2).T)
    return hashed.photo[wanted[found]]


def _copies(prints: Spread, hashed: _Hashed, crops: Iterable[Ints]) -> Deal:
    group = joined_groups(len(hashed.group), np.hstack(list(crops)))[hashed.group]
    photos, parts, first = np.flatnonzero(np.bincount(group)[group] > 1), [], 0
    for number, part in enumerate(prints):
        rows = photos[slice(*np.searchsorted(photos, [first, first + len(part.ids)]))] - first
        counts = part.documents[rows], part.person_count[rows], np.isin(rows, part.leading)
        parts.append((np.full(len(rows), number), rows, numbers(part.ids.take(rows)), *counts))
        first += len(part.ids)
    shard, row, ids, documents, person_count, leads = map(np.concatenate, zip(*parts, strict=True))
    leader = np.searchsorted(photos, group[photos])
    names = best_rows(leader, leads)[np.unique(leader, return_inverse=True)[1]]
    totals = totals_by(leader, documents).astype(np.int64), largest_by(leader, person_count).astype(np.int64)
    return Deal(Copies(row, ids[names], *totals), shard, len(prints))
