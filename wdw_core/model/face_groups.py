"""Groups faces by person, without names, by average linkage.

The mean cosine between two groups is the dot product of their means. So each round finds every group's
nearest neighbour in an index, and joins those that pass a falling threshold (SCC: Monath et al., 2021).
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from wdw_core.model.arrays import (
    Bools,
    Floats,
    Ints,
    halved,
    owners_of,
    row_dots,
    run_numbers,
    sums_by,
    widened,
)
from wdw_core.model.face_space import FaceSample, FaceSpace, fit_face_space
from wdw_core.model.neighbours import NeighbourIndex
from wdw_core.pool.map_reduce import MapReduce, Shared, Spread, numbered
from wdw_core.pool.shuffle import Deal

NO_GROUP = -1

# In standard deviations of the cosine of two strangers.
_FIRST_THRESHOLD, _LAST_THRESHOLD = 7.0, 3.7
_ABOVE_CHANCE = 0.9
_ABOVE_OUTSIDERS = 1.6
_THRESHOLDS = [*np.linspace(_FIRST_THRESHOLD, _LAST_THRESHOLD, 14), _LAST_THRESHOLD, _LAST_THRESHOLD]
_NEIGHBOURS, _OUTSIDERS = 4, 10


@dataclass(frozen=True)
class UnnamedFaces(FaceSample):
    """The `key` identifies a face, whatever shard it is in. The vectors are not whitened."""

    copy_group: Ints


@dataclass(frozen=True)
class FaceGroups:
    """The unnamed people who are in more than one picture."""

    space: FaceSpace
    """Fitted to the unnamed faces, since a crawl may have no captions at all."""
    key: Ints
    """(groups,): the lowest key of each group's faces."""
    means: Floats
    size: Ints

    def joined_by(self, faces: UnnamedFaces) -> Ints:
        """Returns the key of the group that each new face belongs to, or NO_GROUP."""
        vectors, among = self.space.whiten(faces.vector), self.size.sum() + len(faces.key)
        rows = _nearest_groups(
            vectors, NeighbourIndex(self.means, len(vectors)), self.size, self.space.spread, among
        )
        return np.append(self.key, NO_GROUP)[rows]


@dataclass(frozen=True)
class _Everyone:
    """The faces of all shards, whitened and laid end to end."""

    space: FaceSpace
    index: NeighbourIndex
    key: Ints
    copy_group: Ints
    edges: Ints
    """(shards + 1,)"""

    def of_shard(self, number: int) -> Ints:
        return np.arange(self.edges[number], self.edges[number + 1])


@dataclass(frozen=True)
class _Linked:
    group: Ints
    """(faces,): a row of `means`, or -1."""
    means: NeighbourIndex
    size: Ints


def group_faces(steps: MapReduce, faces: Spread, usual_spread: float) -> tuple[Shared, Spread]:
    """Takes each shard's `UnnamedFaces`. Returns the `FaceGroups`, and each shard's keys of groups.

    The shards do the searches that take every face. One worker links only the faces that have a partner.
    """
    everyone, shards = steps.reduce(_indexed, faces, usual_spread), numbered(len(faces))
    linked = steps.reduce(_first_groups, everyone, steps.map(_with_partners, everyone, shards))
    return steps.reduce(_recurring, everyone, steps.map(_with_lone_faces, everyone, linked, shards))


def _indexed(parts: Spread, usual_spread: float) -> _Everyone:
    space, edges = fit_face_space(parts, usual_spread), np.cumsum([0, *(len(part.key) for part in parts)])
    vectors, (key, copy_group) = (
        np.empty((edges[-1], len(space.mean)), np.float16),
        np.empty((2, edges[-1]), np.int64),
    )
    for part, start, stop in zip(parts, edges, edges[1:], strict=False):
        vectors[start:stop] = halved(space.whiten(part.vector))
        key[start:stop], copy_group[start:stop] = part.key, part.copy_group
    return _Everyone(space, NeighbourIndex(vectors, len(vectors)), key, copy_group, edges)


def _with_partners(everyone: _Everyone, shard: int) -> Ints:
    """The shard's faces that may be one person with another face, and those others."""
    faces = everyone.of_shard(shard)
    others, cosines = everyone.index.search(everyone.index.vectors[faces], _NEIGHBOURS)
    is_alike = cosines / everyone.space.spread >= _least_likeness(np.ones(1), len(everyone.key))
    is_partner = is_alike & (others != faces[:, None])
    return np.append(faces[is_partner.any(axis=1)], others[is_partner])


def _first_groups(everyone: _Everyone, with_partners: Iterable[Ints]) -> _Linked:
    faces, count = np.unique(np.concatenate(list(with_partners))), len(everyone.key)
    of_faces, means, size = _linked(widened(everyone.index.vectors[faces]), everyone.space.spread, count)
    group, is_large = np.full(count, -1), size > 1
    group[faces] = np.where(is_large, np.cumsum(is_large) - 1, -1)[of_faces]
    return _Linked(group, NeighbourIndex(means[is_large], count), size[is_large])


def _with_lone_faces(everyone: _Everyone, linked: _Linked, shard: int) -> Ints:
    """A face that is plainly like no single other may still be like the mean of many."""
    group = linked.group[faces := everyone.of_shard(shard)]
    lone, among = everyone.index.vectors[faces[group < 0]], len(everyone.key)
    group[group < 0] = _nearest_groups(lone, linked.means, linked.size, everyone.space.spread, among)
    return group


def _recurring(everyone: _Everyone, groups: Iterable[Ints]) -> tuple[FaceGroups, Deal]:
    """Keeps the groups that are in several pictures, and stand out from their neighbours."""
    of_faces = np.concatenate(list(groups))
    members = np.flatnonzero(of_faces >= 0)
    members = members[np.lexsort((everyone.copy_group[members], of_faces[members]))]
    group, size = of_faces[members], np.bincount(of_faces[members])
    pictures = np.unique(run_numbers(group, everyone.copy_group[members]), return_index=True)[1]
    recurs = np.bincount(group[pictures], minlength=len(size)) > 1
    means = sums_by(group, len(size), everyone.index.vectors[members], 1 / size[group])
    strangers = everyone.index.search(means[recurs], _OUTSIDERS, among=of_faces < 0)[1]
    recurs[recurs] = _margins(means, size, recurs, strangers) >= _ABOVE_OUTSIDERS * everyone.space.spread
    keys = np.full(len(size), np.iinfo(np.int64).max)
    np.minimum.at(keys, group, everyone.key[members])
    found = FaceGroups(everyone.space, keys[recurs], halved(means[recurs]), size[recurs])
    keys, shards = np.append(np.where(recurs, keys, NO_GROUP), NO_GROUP), np.diff(everyone.edges)
    return found, Deal(keys[of_faces], owners_of(shards), len(shards))


def _linked(faces: Floats, spread: float, among: int) -> tuple[Ints, Floats, Floats]:
    """Returns a group number for each whitened face (n, d), and the groups' means and sizes."""
    from scipy import sparse  # slow to import
    from scipy.sparse.csgraph import connected_components

    group, means = np.arange(len(faces)), faces
    size: Floats = np.ones(len(faces))
    active = group
    for threshold in _THRESHOLDS:
        if len(active) < 2:
            break
        rows, cosines = NeighbourIndex(vectors := means[active], len(active)).search(vectors, _NEIGHBOURS)
        others, likeness = active[rows], cosines / spread
        least = _least_likeness(size[active, None] * size[others], among)
        likeness[(others == active[:, None]) | (likeness < least)] = 0
        nearest, best = others[np.arange(len(active)), likeness.argmax(axis=1)], likeness.max(axis=1)
        joins = best >= threshold
        edges = np.ones(joins.sum()), (active[joins], nearest[joins])
        count, joined = connected_components(sparse.coo_array(edges, shape=(len(means),) * 2), directed=False)
        # A mean is never nearer than the nearest of its members, so a group with no neighbour is finished.
        is_open = (best > 0) | ((size[active] > 1) & (cosines[:, 1] / spread >= _LAST_THRESHOLD))
        active = np.unique(joined[active[is_open]])
        sums, size = sums_by(joined, count, means, size), np.bincount(joined, size)
        group, means = joined[group], sums / size[:, None].astype(np.float32)
    return group, means, size


def _margins(means: Floats, size: Ints, chosen: Bools, strangers: Floats) -> Floats:
    """How much more alike each chosen group's faces are to each other than to the nearest other groups.

    A face model can take many people of one look for one person. Those around them then look alike too.
    `strangers` has each chosen group's cosines with the nearest faces that are in no group.
    """
    within = (size[chosen] * row_dots(means[chosen], means[chosen]) - 1) / (size[chosen] - 1)
    rows, cosines = NeighbourIndex(means, len(within)).search(means[chosen], _OUTSIDERS + 1)
    cosines[rows == np.flatnonzero(chosen)[:, None]] = -1
    return within - np.sort(np.hstack([cosines, strangers]))[:, -_OUTSIDERS:].clip(0).mean(axis=1)


def _nearest_groups(faces: Floats, means: NeighbourIndex, size: Floats, spread: float, among: int) -> Ints:
    """Returns the row of the group that each face joins, or -1."""
    rows, cosines = (found[:, 0] for found in means.search(faces, 1))
    return np.where(cosines / spread >= _least_likeness(np.append(size, 1)[rows], among), rows, -1)


def _least_likeness(pairs: Floats, faces: int) -> Floats:
    """The mean cosine, in spreads, that so many pairs of faces need to be one person.

    Among more faces, a stranger comes closer by chance. A mean over many pairs varies less.
    """
    by_chance = np.sqrt(2 * np.log(max(faces, 2))) + _ABOVE_CHANCE
    return _LAST_THRESHOLD + max(by_chance - _LAST_THRESHOLD, 0) / np.sqrt(pairs)
