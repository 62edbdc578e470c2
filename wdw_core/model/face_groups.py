"""Groups faces by person, without names, by average linkage.

The mean cosine between two groups is the dot product of their means. So each round finds every group's
nearest neighbour in an index, and joins those that pass a falling threshold (SCC: Monath et al., 2021).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from wdw_core.model.arrays import Bools, Columns, Floats, Ints, row_dots, run_numbers, sums_by
from wdw_core.model.face_space import FaceSpace, fit_face_space
from wdw_core.model.neighbours import NeighbourIndex
from wdw_core.model.points import LinkValues
from wdw_core.pool import ArrayRecord

NO_GROUP = -1

# In standard deviations of the cosine of two strangers.
_FIRST_THRESHOLD, _LAST_THRESHOLD = 7.0, 3.7
_ABOVE_CHANCE = 0.9
_ABOVE_OUTSIDERS = 1.6
_THRESHOLDS = [*np.linspace(_FIRST_THRESHOLD, _LAST_THRESHOLD, 14), _LAST_THRESHOLD, _LAST_THRESHOLD]
_NEIGHBOURS, _OUTSIDERS = 4, 10


@dataclass(frozen=True)
class UnnamedFaces(Columns):
    key: Ints
    """Identifies the face, whatever shard it is in."""
    vector: Floats
    """(faces, d), not whitened."""
    copy_group: Ints
    shard: Ints
    person: Ints


@dataclass(frozen=True)
class FaceGroups(ArrayRecord):
    """The unnamed people who are in more than one picture."""

    space: FaceSpace
    """Fitted to the unnamed faces, since a crawl may have no captions at all."""
    key: Ints
    """(groups,): the lowest key of each group's faces."""
    means: Floats
    size: Ints

    @classmethod
    def fit(cls, parts: list[UnnamedFaces], usual_spread: float) -> tuple[Self, LinkValues]:
        """Also returns the key of each face's group, or NO_GROUP."""
        faces = UnnamedFaces.concatenate(parts)
        faces = faces.take(np.argsort(faces.key))
        space = fit_face_space([(faces.key, faces.vector, usual_spread)])
        vectors = space.whiten(faces.vector)
        _, first, group, size = np.unique(_linked(vectors, space.spread), True, True, True)
        order = np.lexsort((faces.copy_group, group))
        pictures = np.unique(run_numbers(group[order], faces.copy_group[order]), return_index=True)[1]
        recurs = np.bincount(group[order[pictures]], minlength=len(size)) > 1
        means = sums_by(group, len(size), vectors, 1 / size[group])
        recurs[recurs] = _margins(means, size, recurs) >= _ABOVE_OUTSIDERS * space.spread
        means = means[recurs].astype(np.float16)
        keys = np.where(recurs, faces.key[first], NO_GROUP)
        return cls(space, keys[recurs], means, size[recurs]), LinkValues(
            faces.shard, faces.person, keys[group]
        )

    def joined_by(self, parts: list[UnnamedFaces]) -> LinkValues:
        """Returns the key of the group that each new face belongs to, or NO_GROUP."""
        faces = UnnamedFaces.concatenate(parts)
        vectors, among = self.space.whiten(faces.vector), self.size.sum() + len(faces.key)
        rows = _nearest_groups(vectors, self.means, self.size, self.space.spread, among)
        return LinkValues(faces.shard, faces.person, np.append(self.key, NO_GROUP)[rows])


def _linked(faces: Floats, spread: float) -> Ints:
    """Returns a group number for each whitened face (n, d). A face that is like no other has its own."""
    from scipy.sparse.csgraph import connected_components  # slow to import

    group, means = np.arange(len(faces)), faces
    size: Floats = np.ones(len(faces))
    active = group
    for threshold in _THRESHOLDS:
        if len(active) < 2:
            break
        rows, cosines = NeighbourIndex(means[active]).search(means[active], _NEIGHBOURS)
        others, likeness = active[rows], cosines / spread
        least = _least_likeness(size[active, None] * size[others], len(faces))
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
    # A face that is plainly like no single other may still be like the mean of many.
    lone, large = np.flatnonzero(size[group] == 1), np.flatnonzero(size > 1)
    nearest = _nearest_groups(faces[lone], means[large], size[large], spread, len(faces))
    group[lone[nearest >= 0]] = large[nearest[nearest >= 0]]
    return group


def _margins(means: Floats, size: Ints, chosen: Bools) -> Floats:
    """How much more alike each chosen group's faces are to each other than to the nearest other groups.

    A face model can take many people of one look for one person. Those around them then look alike too.
    """
    within = (size[chosen] * row_dots(means[chosen], means[chosen]) - 1) / (size[chosen] - 1)
    rows, cosines = NeighbourIndex(means).search(means[chosen], _OUTSIDERS + 1)
    cosines[rows == np.flatnonzero(chosen)[:, None]] = -1
    return within - np.sort(cosines)[:, 1:].clip(0).mean(axis=1)


def _nearest_groups(faces: Floats, means: Floats, size: Floats, spread: float, among: int) -> Ints:
    """Returns the row of the group that each face joins, or -1."""
    rows, cosines = (found[:, 0] for found in NeighbourIndex(means).search(faces, 1))
    return np.where(cosines / spread >= _least_likeness(np.append(size, 1)[rows], among), rows, -1)


def _least_likeness(pairs: Floats, faces: int) -> Floats:
    """The mean cosine, in spreads, that so many pairs of faces need to be one person.

    Among more faces, a stranger comes closer by chance. A mean over many pairs varies less.
    """
    by_chance = np.sqrt(2 * np.log(max(faces, 2))) + _ABOVE_CHANCE
    return _LAST_THRESHOLD + max(by_chance - _LAST_THRESHOLD, 0) / np.sqrt(pairs)
