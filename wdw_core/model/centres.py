"""The centres of classes, kept as weighted sums (section 2.3)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wdw_core.model.arrays import Floats, Ints, paired_dots, row_dots, sums_by, unit
from wdw_core.model.candidates import Candidates
from wdw_core.pool import ArrayRecord

MOST_CENTRES = 8
_NOTHING = 0.01
MOST_SAMPLED = 256
"""Neighbours are sought among this many members of a class."""


@dataclass(frozen=True)
class Centres(ArrayRecord):
    """Sorted by class."""

    key: Ints
    slot: Ints
    """Which of its class's centres it is."""
    means: Floats
    """(centres, d), in float16: most names are seen once, so centres are as many as faces."""
    weight: Floats

    @property
    def sums(self) -> Floats:
        return self.means * self.weight[:, None].astype(np.float32)

    def take(self, rows: Ints) -> "Centres":
        return Centres(*(column[rows] for column in vars(self).values()))

    def of_classes(self, keys: Ints) -> Iterator[tuple[Ints, Ints]]:
        """Yields rows of `keys` with a centre each, until every row has met every centre of its class."""
        first, stop = (np.searchsorted(self.key, keys, side) for side in ("left", "right"))
        for rank in range(int((stop - first).max(initial=0))):
            rows = np.flatnonzero(first + rank < stop)
            yield rows, first[rows] + rank


@dataclass(frozen=True)
class Fit(ArrayRecord):
    """One partition's centres, and what each candidate put into them."""

    centres: Centres
    centre: Ints
    """(candidates,): the centre that it is a member of, or -1."""
    weight: Floats
    picture: Ints
    """(candidates,): those with one number are left out together."""


def sum_into_centres(keys: Ints, slots: Ints, vectors: Floats, weights: Floats) -> tuple[Centres, Ints]:
    """One centre for each class and slot, and the centre of each member."""
    classes, class_numbers = np.unique(keys, return_inverse=True)
    found, centre = np.unique(class_numbers * MOST_CENTRES + slots, return_inverse=True)
    sums = sums_by(centre, len(found), vectors, weights)
    weight = np.bincount(centre, weights, len(found))
    sums /= weight[:, None].astype(np.float32)
    return Centres(
        classes[found // MOST_CENTRES], found % MOST_CENTRES, sums.astype(np.float16), weight
    ), centre


def joined(parts: list[Centres]) -> Centres:
    return Centres(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def cosines_without_own(candidates: Candidates, fit: Fit) -> Iterator[tuple[Ints, Ints, Floats, Floats]]:
    """As `Centres.of_classes`, with the cosine and weight of each centre less the row's own picture.

    Rows for which nothing is left are left out.
    """
    centres, members, vectors = (
        fit.centres,
        np.flatnonzero(fit.centre >= 0),
        candidates.vector.astype(np.float32),
    )
    slots = centres.slot[fit.centre[members]]
    own, _ = sum_into_centres(fit.picture[members], slots, vectors[members], fit.weight[members])
    own_share = np.full((len(candidates), MOST_CENTRES), -1, np.int32)
    own_share[own.key, own.slot] = np.arange(len(own.key))
    own_weight, directions = np.append(own.weight, 0), unit(centres.means.astype(np.float32))
    for rows, centre in centres.of_classes(candidates.key):
        share = own_share[fit.picture[rows], centres.slot[centre]]
        weight = centres.weight[centre] - own_weight[share]
        rows, centre, share, weight = (column[weight > _NOTHING] for column in (rows, centre, share, weight))
        cosines, shared = paired_dots(vectors, rows, directions, centre), share >= 0
        rest = centres.take(centre[shared]).sums - own.take(share[shared]).sums
        cosines[shared] = row_dots(vectors[rows[shared]], rest) / np.sqrt(row_dots(rest, rest) + 1e-12)
        yield rows, centre, cosines, weight


def neighbour_slots(keys: Ints, vectors: Floats, neighbours: int) -> Ints:
    """Which of its class's centres each member joins. Members are sorted by class."""
    slots = np.zeros(len(keys), int)
    _, starts, counts = np.unique(keys, return_index=True, return_counts=True)
    large = counts > neighbours + 1
    for start, count in zip(starts[large], counts[large], strict=True):
        members = vectors[start : start + count]
        seeds = _dense_neighbourhoods(members[:MOST_SAMPLED], neighbours)
        slots[start : start + count] = (2 * members @ seeds.T - row_dots(seeds, seeds)).argmax(axis=1)
    return slots


def _dense_neighbourhoods(sample: Floats, neighbours: int) -> Floats:
    """The means of points with their K nearest neighbours: densest first, and none mostly over another."""
    size = max(neighbours + 1, len(sample) // MOST_CENTRES)
    similarity = sample @ sample.T
    nearest = np.argsort(-similarity, axis=1, kind="stable")[:, :size]
    density = np.take_along_axis(similarity, nearest, axis=1).sum(axis=1)
    covered, seeds = np.zeros(len(sample), bool), []
    for point in np.argsort(-density, kind="stable"):
        if not covered[point] and covered[nearest[point]].mean() <= 0.5:
            covered[nearest[point]] = True
            seeds.append(sample[nearest[point]].mean(axis=0))
    return np.array(seeds[:MOST_CENTRES])


def kernel_distances(keys: Ints, vectors: Floats, centres: Centres) -> Floats:
    """Equation 6, to the nearest centre of each vector's class; infinite if the class has none.

    Every similarity here is a dot product of explicit features, so the sums over a cluster in the
    equation's second and third terms collapse into its weighted mean.
    """
    means, distances = centres.means.astype(np.float32), np.full(len(keys), np.inf)
    for rows, centre in centres.of_classes(keys):
        gaps = vectors[rows] - means[centre]
        distances[rows] = np.minimum(distances[rows], row_dots(gaps, gaps))
    return distances
