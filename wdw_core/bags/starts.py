"""Initialises pLSA by spectral clustering.

From a random start EM often splits a large group of photos and swallows a small one. From groups of
mutual neighbours it seldom does.
"""

import numpy as np
from scipy import linalg, sparse

from wdw_core.bags import kmeans
from wdw_core.bags.words import Counts
from wdw_core.model.arrays import Floats, unit

_MOST_PHOTOS = 1000  # The cost grows with the cube.
_NEIGHBOURS = (8, 14)
_KMEANS_TRIES, _KMEANS_ITERATIONS = 5, 10


def starting_point(counts: Counts, topic_count: int, seed: int) -> tuple[Floats, Floats]:
    """Topics (topics, words) and mixtures (photos, topics), not yet normalised. Each seed gives others."""
    random = np.random.default_rng(seed)
    chosen = counts[random.permutation(counts.shape[0])[: max(_MOST_PHOTOS, topic_count)]]
    points = _embedded(chosen, topic_count, int(random.integers(*_NEIGHBOURS, endpoint=True)))
    tries = [
        kmeans.refined(points, kmeans.spread_out(points, topic_count, random), _KMEANS_ITERATIONS)
        for _ in range(_KMEANS_TRIES)
    ]
    tightest = min(tries, key=lambda found: np.square(points - found[kmeans.nearest(points, found)]).sum())
    members = np.eye(topic_count)[kmeans.nearest(points, tightest)]
    # Every photo lends a little to every topic, so that a group left empty can still become one.
    members += random.uniform(0, 0.2 / topic_count, members.shape)
    return (chosen.T @ members).T, np.ones((counts.shape[0], topic_count))


def _embedded(counts: Counts, dimensions: int, neighbours: int) -> Floats:
    """Returns the spectral embedding (photos, dimensions) of the graph of nearest neighbours."""
    photos = counts.shape[0]
    # Words that most photos have, as those of backgrounds, say little about which belong together.
    rarity = np.log((1 + photos) / (1 + counts.count_nonzero(axis=0)), dtype=np.float32)
    roots = unit(np.sqrt(counts.toarray()) * rarity)
    roots = unit(roots - roots.mean(axis=0))
    # A photo is its own first neighbour. Few photos get few, or all would be joined.
    reach = 1 + min(neighbours, photos // dimensions // 2)
    links = np.zeros((photos, photos))
    np.put_along_axis(links, np.argsort(-roots @ roots.T, axis=1, kind="stable")[:, :reach], 1, axis=1)
    laplacian = sparse.csgraph.laplacian(links + links.T, normed=True)
    return unit(linalg.eigh(laplacian, subset_by_index=(0, dimensions - 1))[1])
