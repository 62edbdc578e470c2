"""The model of Luo, Caputo and Ferrari (NIPS 2009), sections 2 and 3."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from wdw_core.model.arrays import Bools, Floats, Ints, ranks_of, run_numbers, scrambled, totals_by
from wdw_core.model.assignments import assign, log_count
from wdw_core.model.centres import Clustering, kernel_distances, neighbour_slots, sum_into_centres
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.method import Arrays, Classes, Cue, Method, Posterior, faces_by_mention
from wdw_core.model.points import Points
from wdw_core.model.pose_descriptors import describe_poses
from wdw_core.model.shard import NO_VERB, Shard

NEIGHBOURS = 5
"""The paper's K."""
_FEWEST_PICTURES = 3
_BY_CHANCE, _UNAMBIGUOUS = 1, 2  # These marks take the place of the initial weights.
_LEAST_WEIGHT = 1e-9  # In a crowd, equation 11 would round to nothing.
_TIE_BREAK = 1e-6


class Exemplars(Cue):
    """Equation 5: a class is several centres, and likelihood falls with the distance to the nearest."""

    null_distance: float
    """The paper's beta."""

    def start(self, points: Points, weights: Floats, space: FaceSpace) -> Clustering:
        """Step 1: a class starts from its unambiguous points if it has any. All weigh one."""
        settled = np.isin(points.key, points.key[weights == _UNAMBIGUOUS])
        return super().start(
            points, (weights == np.where(settled, _UNAMBIGUOUS, _BY_CHANCE)).astype(float), space
        )

    def m_step(
        self, points: Points, weights: Floats, space: FaceSpace, previous: Clustering | None
    ) -> Clustering:
        """Step 3: each point joins one cluster, whose centre is the weighted mean of equation 6."""
        members, centre = np.flatnonzero(weights), np.full(len(points), -1)
        keys, vectors = points.key[members], points.vector[members].astype(np.float32)
        centres, centre[members] = sum_into_centres(
            keys, self.slots(keys, vectors), vectors, weights[members]
        )
        return Clustering(centres, centre, weights, points.picture)

    def slots(self, keys: Ints, vectors: Floats) -> Ints:
        return neighbour_slots(keys, vectors, NEIGHBOURS)

    def score(self, points: Points, clustering: Clustering, space: FaceSpace) -> Floats:
        gains = self.null_distance - kernel_distances(points.key, points.vector, clustering.centres)
        # A rare class would keep whichever person it began with. The paper drops it; here it has no score.
        return np.where(_is_rare(points, clustering), np.nan, gains)


class Faces(Exemplars):
    """The kernel is the cosine. Between two single faces, equation 6 gives twice the cosine distance."""

    name = "face"
    null_distance = 0.9

    def classes(self, shard: Shard) -> Classes:
        return faces_by_mention(shard)

    def vectors(self, shard: Shard, persons: Ints, space: FaceSpace) -> Floats:
        return shard.persons.face[persons]


class Poses(Exemplars):
    name = "pose"
    null_distance = 0.5

    def classes(self, shard: Shard) -> Classes:
        person, verb = shard.links.person, shard.pairs.verb[shard.links.pair]
        links = np.flatnonzero(shard.persons.has_skeleton[person] & (verb != NO_VERB))
        return links, verb[links]

    def vectors(self, shard: Shard, persons: Ints, space: FaceSpace) -> Floats:
        return describe_poses(shard.persons.skeleton[persons])


class Paper(Method):
    cues: tuple[Exemplars, ...]

    def __init__(self, cues: Collection[str]) -> None:
        self.cues = tuple(cue for cue in (Faces(), Poses()) if cue.name in cues)

    def initial_weights(self, cue: Cue, shard: Shard) -> Floats:
        """Step 1: a lone person with a lone class is unambiguous. Other pairs get a person at random."""
        documents, links = shard.documents, shard.links
        persons = documents.person_count[links.document]
        classes = shard.pairs.mention if cue.name == "face" else shard.pairs.verb
        has_class = classes[links.pair] != NO_VERB
        alone = (persons == 1) & (np.bincount(links.document, has_class)[links.document] == 1)
        turn = (scrambled(documents.key)[links.document] * persons).astype(int)
        drawn = (ranks_of(documents.pair_count)[links.pair] + turn) % persons
        start = np.where(
            alone, _UNAMBIGUOUS, _BY_CHANCE * (drawn == ranks_of(documents.person_count)[links.person])
        )
        start[shard.forbidden], start[shard.pinned] = 0, _UNAMBIGUOUS
        return start.astype(float)

    def e_step(self, shard: Shard, scores: Arrays, prior: Floats) -> Posterior:
        """Step 2: the best assignment (10) under the uniform prior (7), its weight (11) and cost (9)."""
        documents, links = shard.documents, shard.links
        # A link with no verb, or no descriptor, costs what the null model does.
        gains = sum(np.where(np.isnan(values), 0, values) for values in scores.values())
        # The paper leaves ties open. Here earlier names and larger faces take them.
        size = shard.persons.size[links.person] / documents.size[links.document].max(axis=1)
        gains = gains + _TIE_BREAK * size / (1 + ranks_of(documents.pair_count)[links.pair])
        assignments = assign(shard, gains)

        weights, best = np.zeros(shard.link_count), assignments.best
        weights[best] = np.maximum(assignments.best_probability[links.document[best]], _LEAST_WEIGHT)

        all_null = documents.person_count.sum() * sum(cue.null_distance for cue in self.cues)
        shapes = Counter(zip(documents.person_count.tolist(), documents.pair_count.tolist(), strict=True))
        uniform = sum(count * log_count(*shape) for shape, count in shapes.items())
        objective = float(all_null - assignments.best_score.sum() + uniform)
        return Posterior(gains, assignments, weights, objective, {})


def _is_rare(points: Points, clustering: Clustering) -> Bools:
    if not clustering.weight.any():  # The centres are a stored model's.
        return ~np.isin(points.key, clustering.centres.key)
    pictures = totals_by(run_numbers(points.key), np.diff(points.picture, prepend=-1))
    return pictures < _FEWEST_PICTURES
