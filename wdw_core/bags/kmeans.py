"""Lloyd's k-means."""

import numpy as np

from wdw_core.model.arrays import Floats, Ints, most_alike, row_dots, sums_by


def nearest(points: Floats, centres: Floats) -> Ints:
    """Finds, for each of the points (n, d), the nearest of the centres (k, d)."""
    # The nearest centre has the largest p.c - c.c / 2, which one more column makes a dot product.
    ones = np.ones(len(points), points.dtype)
    offsets = -row_dots(centres, centres) / 2
    return most_alike(np.column_stack([points, ones]), np.column_stack([centres, offsets]))[0]


def refined(points: Floats, centres: Floats, iterations: int) -> Floats:
    """Moves the centres (k, d) to the means of their points (n, d). A centre with no points stays."""
    centres = centres.astype(np.float32)
    for _ in range(iterations):
        groups = nearest(points, centres)
        sizes = np.bincount(groups, minlength=len(centres))
        means = sums_by(groups, len(centres), points, 1 / sizes[groups])
        centres[sizes > 0] = means[sizes > 0]
    return centres


def spread_out(points: Floats, count: int, random: np.random.Generator) -> Floats:
    """Chooses the first centres (count, d) from the points (n, d) by k-means++."""
    chosen, distances = [], np.full(len(points), 1e12)
    for _ in range(count):
        chosen.append(points[random.choice(len(points), p=distances / distances.sum())])
        distances = np.minimum(distances, np.square(points - chosen[-1]).sum(axis=1) + 1e-12)
    return np.array(chosen)
