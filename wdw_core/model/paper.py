"""The model of Luo, Caputo and Ferrari (NIPS 2009), sections 2 and 3."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Collection

import numpy as np

from wdw_core.model.arrays import Floats, Ints, ranks_of, scrambled
from wdw_core.model.assignments import assign, log_count
from wdw_core.model.candidates import Candidates
from wdw_core.model.centres import kernel_distances, neighbour_slots, sum_into_centres
from wdw_core.model.method import (
    Arrays,
    Belief,
    Cue,
    Fit,
    Method,
    Offer,
    faces_by_mention,
    links_with_verb_and_skeleton,
)
from wdw_core.model.pose_descriptors import describe_poses
from wdw_core.model.shard import NO_VERB, Shard

NEIGHBOURS = 5
"""The paper's K."""
_BY_CHANCE, _UNAMBIGUOUS = 1, 2
_LEAST_WEIGHT = 1e-9  # In a crowd, equation 11 would round to nothing.
_TIE_BREAK = 1e-6


class Exemplars(Cue):
    """Equation 5: a class is several centres, and likelihood falls with the distance to the nearest."""

    null_distance: float
    """The paper's beta."""

    @abstractmethod
    def classes(self, shard: Shard) -> Ints:
        """(pairs,)"""

    def start(self, shard: Shard) -> Floats:
        """A lone person with a lone class is unambiguous. Elsewhere each pair falls on a person by chance."""
        documents, links = shard.documents, shard.links
        persons = documents.person_count[links.document]
        has_class = self.classes(shard)[links.pair] != NO_VERB
        alone = (persons == 1) & (np.bincount(links.document, has_class)[links.document] == 1)
        turn = (scrambled(documents.key)[links.document] * persons).astype(int)
        drawn = (ranks_of(documents.pair_count)[links.pair] + turn) % persons
        start = np.where(
            alone, _UNAMBIGUOUS, _BY_CHANCE * (drawn == ranks_of(documents.person_count)[links.person])
        )
        start[shard.forbidden], start[shard.pinned] = 0, _UNAMBIGUOUS
        return start.astype(float)

    def first_weights(self, candidates: Candidates, start: Floats) -> Floats:
        """A class starts from chance only if it has nothing unambiguous."""
        settled = np.isin(candidates.key, candidates.key[start == _UNAMBIGUOUS])
        return (start == np.where(settled, _UNAMBIGUOUS, _BY_CHANCE)).astype(float)

    def fit(self, candidates: Candidates, weights: Floats) -> Fit:
        members, centre = np.flatnonzero(weights), np.full(len(candidates), -1)
        keys, vectors = candidates.key[members], candidates.vector[members].astype(np.float32)
        centres, centre[members] = sum_into_centres(
            keys, self.slots(keys, vectors), vectors, weights[members]
        )
        return Fit(centres, centre, weights)

    def slots(self, keys: Ints, vectors: Floats) -> Ints:
        return neighbour_slots(keys, vectors, NEIGHBOURS)

    def score(self, candidates: Candidates, fit: Fit) -> Floats:
        return self.null_distance - kernel_distances(candidates.key, candidates.vector, fit.centres)


class Faces(Exemplars):
    """The kernel is the cosine. Between two single faces, equation 6 gives twice the cosine distance."""

    name = "face"
    null_distance = 1.3

    def classes(self, shard: Shard) -> Ints:
        return shard.pairs.mention

    def offer(self, shard: Shard) -> Offer:
        return faces_by_mention(shard)


class Poses(Exemplars):
    name = "pose"
    null_distance = 0.4

    def classes(self, shard: Shard) -> Ints:
        return shard.pairs.verb

    def offer(self, shard: Shard) -> Offer:
        links = links_with_verb_and_skeleton(shard)
        poses = describe_poses(shard.persons.skeleton[shard.links.person[links]])
        return links, shard.pairs.verb[shard.links.pair[links]], poses


class Paper(Method):
    cues: tuple[Exemplars, ...]

    def __init__(self, cues: Collection[str]) -> None:
        self.cues = tuple(cue for cue in (Faces(), Poses()) if cue.name in cues)

    def expect(self, shard: Shard, scores: Arrays, parameters: Arrays) -> Belief:
        """Equation 10 under the uniform prior, the weights of equation 11, and the objective of equation 9."""
        documents, links = shard.documents, shard.links
        # A link with no verb, or no descriptor, costs what the null model does.
        gains = sum(np.where(np.isnan(values), 0, values) for values in scores.values())
        # The paper leaves ties open. Here the caption's earlier name takes them.
        assignments = assign(shard, gains - _TIE_BREAK * ranks_of(documents.pair_count)[links.pair])

        weights, best = np.zeros(shard.link_count), assignments.best
        weights[best] = np.maximum(assignments.best_probability[links.document[best]], _LEAST_WEIGHT)

        all_null = documents.person_count.sum() * sum(cue.null_distance for cue in self.cues)
        shapes = Counter(zip(documents.person_count.tolist(), documents.pair_count.tolist(), strict=True))
        prior = sum(count * log_count(*shape) for shape, count in shapes.items())
        return Belief(assignments, weights, float(all_null - assignments.best_score.sum() + prior), {})
