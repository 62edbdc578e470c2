"""The centres that represent a class (section 2.3 of the paper): weighted means of its points."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wdw_core.model.arrays import (
    Columns,
    Floats,
    Ints,
    halved,
    pair_numbers,
    paired_dots,
    row_dots,
    run_numbers,
    starts_of,
    sums_by,
    unit,
    widened,
)
from wdw_core.model.points import Points

MOST_CENTRES = 8
_LEAST_WEIGHT = 0.01
_LARGE = 40
_MOST_SEARCHED = 256
"""Neighbours are sought among this many members of a class."""


@dataclass(frozen=True)
class Centres(Columns):
    """One row for each centre, sorted by the key of its class."""

    key: Ints
    slot: Ints
    """The centre's number within its class, below MOST_CENTRES."""
    means: Floats
    """(centres, d), in float16: most names are seen once, so centres are as many as faces."""
    weight: Floats

    @property
    def sums(self) -> Floats:
        return widened(self.means) * self.weight[:, None].astype(np.float32)

    def of_classes(self, keys: Ints) -> Iterator[tuple[Ints, Ints]]:
        """Yields rows of `keys` with a centre each, until every row has met every centre of its class."""
        first, stop = (np.searchsorted(self.key, keys, side) for side in ("left", "right"))
        for rank in range(int((stop - first).max(initial=0))):
            rows = np.flatnonzero(first + rank < stop)
            yield rows, first[rows] + rank

    def dots(self, keys: Ints, vectors: Floats, sums: Floats) -> Floats:
        """(n, MOST_CENTRES): each vector's dot products with its class's rows of `sums`, by slot.

        The vectors (n, d) are sorted by class. A large class is one matrix product.
        """
        dots, is_left = np.zeros((len(keys), MOST_CENTRES), np.float32), np.ones(len(keys), bool)
        counts = np.bincount(run_numbers(keys))
        for start, count in zip(starts_of(counts)[counts > _LARGE], counts[counts > _LARGE], strict=True):
            rows = slice(start, start + count)
            centres = slice(*(np.searchsorted(self.key, keys[start], side) for side in ("left", "right")))
            dots[rows, self.slot[centres]], is_left[rows] = vectors[rows] @ sums[centres].T, False
        left = np.flatnonzero(is_left)
        for some, centre in self.of_classes(keys[left]):
            dots[left[some], self.slot[centre]] = paired_dots(vectors, left[some], sums, centre)
        return dots

    def nearest(self, keys: Ints, vectors: Floats) -> tuple[Ints, Floats]:
        """For each unit vector (n, d), its class's most alike centre and their cosine; or -1 for both."""
        nearest, cosines = np.full(len(keys), -1), np.full(len(keys), -1.0)
        vectors, directions = widened(vectors), unit(self.sums)
        for rows, centre in self.of_classes(keys):
            products = paired_dots(vectors, rows, directions, centre)
            better = products > cosines[rows]
            nearest[rows[better]], cosines[rows[better]] = centre[better], products[better]
        return nearest, cosines


@dataclass(frozen=True)
class Clustering:
    """The result of an M-step for one partition: the centres, and what each point put into them."""

    centres: Centres
    centre: Ints
    """(points,): the row of the centre that each point is a member of, or -1."""
    weight: Floats
    picture: Ints
    """(points,): leave-one-out leaves out all the points that have one number here."""


def sum_into_centres(keys: Ints, slots: Ints, vectors: Floats, weights: Floats) -> tuple[Centres, Ints]:
    """Averages the vectors (n, d) by class and slot. Also returns the row of each one's centre: (n,)."""
    classes, class_numbers = np.unique(keys, return_inverse=True)
    found, centre = np.unique(class_numbers * MOST_CENTRES + slots, return_inverse=True)
    sums = sums_by(centre, len(found), vectors, weights)
    weight = np.bincount(centre, weights, len(found))
    sums /= weight[:, None].astype(np.float32)
    keys, slots = classes[found // MOST_CENTRES], found % MOST_CENTRES
    return Centres(keys, slots, halved(sums), weight), centre


def leave_one_out(points: Points, clustering: Clustering) -> Iterator[tuple[Ints, Ints, Floats, Floats]]:
    """Compares each point with its class's centres, after taking the point's own picture out of them.

    Yields rows and centres as `Centres.of_classes` does, with the cosine and the weight that remains.
    A centre with no weight left is skipped.
    """
    centres, picture, vectors = clustering.centres, clustering.picture, widened(points.vector)
    members, sums = np.flatnonzero(clustering.centre >= 0), centres.sums
    their_centre, weights = clustering.centre[members], clustering.weight[members]
    # A share is what one picture puts into one centre.
    share = pair_numbers(picture[members], their_centre)
    own_weight = np.append(np.bincount(share, weights), 0)
    own = sums_by(
        share, len(own_weight), vectors if len(members) == len(points) else vectors[members], weights
    )
    own_share = np.full((len(points), MOST_CENTRES), -1, np.int32)
    own_share[picture[members], centres.slot[their_centre]] = share
    with_whole = centres.dots(points.key, vectors, sums)
    # The square of a centre's length without a share is its own, plus `lost`.
    overlaps = np.bincount(share, weights * with_whole[members, centres.slot[their_centre]], len(own))
    lost, squares = row_dots(own, own) - 2 * overlaps, row_dots(sums, sums)
    for rows, centre in centres.of_classes(points.key):
        share = own_share[picture[rows], centres.slot[centre]]
        weight = centres.weight[centre] - own_weight[share]
        remains = weight > _LEAST_WEIGHT
        rows, centre, share, weight = (column[remains] for column in (rows, centre, share, weight))
        dots, shared = with_whole[rows, centres.slot[centre]], np.flatnonzero(share >= 0)
        dots[shared] -= paired_dots(vectors, rows[shared], own, share[shared])
        yield rows, centre, (dots / np.sqrt((squares[centre] + lost[share]).clip(1e-12))).clip(-1, 1), weight


def neighbour_slots(keys: Ints, vectors: Floats, neighbours: int) -> Ints:
    """Clusters each class's vectors (n, d), which are sorted by class. Returns their slots: (n,)."""
    slots = np.zeros(len(keys), int)
    _, starts, counts = np.unique(keys, return_index=True, return_counts=True)
    large = counts > neighbours + 1
    for start, count in zip(starts[large], counts[large], strict=True):
        members = vectors[start : start + count]
        seeds = _dense_neighbourhoods(members[:_MOST_SEARCHED], neighbours)
        slots[start : start + count] = (2 * members @ seeds.T - row_dots(seeds, seeds)).argmax(axis=1)
    return slots


def _dense_neighbourhoods(sample: Floats, neighbours: int) -> Floats:
    """Returns the means (k, d) of the densest neighbourhoods in the sample (n, d) that overlap little."""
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
    """Equation 6, from each vector (n, d) to its class's nearest centre; infinite if the class has none.

    Every similarity here is a dot product of explicit features, so the sums over a cluster in the
    equation's second and third terms collapse into its weighted mean.
    """
    means, distances = centres.means.astype(np.float32), np.full(len(keys), np.inf)
    for rows, centre in centres.of_classes(keys):
        gaps = vectors[rows] - means[centre]
        distances[rows] = np.minimum(distances[rows], row_dots(gaps, gaps))
    return distances
