"""The methods that the paper compares itself with."""

import numpy as np

from wdw_core.model.arrays import Floats, Ints, ranks_of, scrambled
from wdw_core.model.assignments import assign
from wdw_core.model.centres import Clustering
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.method import Arrays, Method, Posterior
from wdw_core.model.paper import Faces, Paper
from wdw_core.model.points import Points
from wdw_core.model.shard import Shard

_WITHIN_NAME = 0.4
"""The variance of one name's faces, as a share of the variance of all faces."""


class Gaussians(Faces):
    """One spherical Gaussian for each name, and a wider one about the origin for null."""

    def slots(self, keys: Ints, vectors: Floats) -> Ints:
        return np.zeros(len(keys), int)

    def score(self, points: Points, clustering: Clustering, space: FaceSpace) -> Floats:
        distances = self.null_distance - super().score(points, clustering, space)
        return points.vector.shape[1] / 2 * (1 - distances / _WITHIN_NAME - np.log(_WITHIN_NAME))


class Mixture(Paper):
    """The constrained Gaussian mixture of Berg et al. (2004), on faces and without its language model."""

    def __init__(self) -> None:
        self.cues = (Gaussians(),)


class Random(Method):
    """Each person draws one of the caption's names, or null; of two who draw the same, one keeps it."""

    fewest_iterations = most_iterations = 1

    def e_step(self, shard: Shard, scores: Arrays, prior: Floats) -> Posterior:
        documents, links = shard.documents, shard.links
        chance = scrambled(documents.key[links.document] ^ ranks_of(documents.person_count)[links.person])
        drawn = (chance * (documents.pair_count[links.document] + 1)).astype(int)
        # The scores are so faint that the marginals stay those of the uniform prior.
        faint = 1e-6 * np.where(drawn == ranks_of(documents.pair_count)[links.pair], 1 + chance, -1)
        return Posterior(faint, assign(shard, faint), np.zeros(shard.link_count), 0.0, {})
