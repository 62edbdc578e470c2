"""The interface between the EM loop and its arithmetic. Methods and cues are stateless, and go to workers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from wdw_core.model.arrays import Floats, Ints
from wdw_core.model.assignments import Assignments, assign
from wdw_core.model.centres import Clustering
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.points import Points
from wdw_core.model.shard import Shard

Arrays = dict[str, Floats]
Classes = tuple[Ints, Ints]
"""The links that have a cue (n,), and the keys of their classes (n,)."""


class Cue(ABC):
    """A kind of appearance with centres for its classes: faces for names, or poses for verbs."""

    name: str

    @abstractmethod
    def classes(self, shard: Shard) -> Classes: ...

    @abstractmethod
    def vectors(self, shard: Shard, persons: Ints, space: FaceSpace) -> Floats:
        """Returns these persons' descriptors: (n, d)."""

    def start(self, points: Points, weights: Floats, space: FaceSpace) -> Clustering:
        """Makes a partition's first centres, from `Method.initial_weights`."""
        return self.m_step(points, weights, space, None)

    @abstractmethod
    def score(self, points: Points, clustering: Clustering, space: FaceSpace) -> Floats:
        """Returns the log-odds of each point's class against null: (points,)."""

    def independent_score(self, points: Points, clustering: Clustering, space: FaceSpace) -> Floats:
        """Returns the score without any circular evidence, or NaN where `score` has none: (points,)."""
        return np.full(len(points), np.nan)

    @abstractmethod
    def m_step(
        self, points: Points, weights: Floats, space: FaceSpace, previous: Clustering | None
    ) -> Clustering:
        """Makes a partition's centres. `weights` is (points,)."""


@dataclass(frozen=True)
class Posterior:
    """The result of an E-step for one shard."""

    scores: Floats
    """(links,): log-odds against leaving the person and the pair single."""
    assignments: Assignments
    weights: Floats
    """(links,): how much each link counts in the M-step."""
    objective: float
    """Lower is better."""
    statistics: Arrays
    """The shard's terms of the sums that `Method.update_prior` needs."""
    independent_scores: Floats | None = None
    """(links,): the scores without circular evidence. They limit the confidence, and change no link."""


class Method(ABC):
    cues: tuple[Cue, ...] = ()
    initial_prior: Floats = np.zeros(0)
    fewest_iterations = 2
    most_iterations = 30
    fits_global_model_after: tuple[int, ...] = ()
    """The iterations after which the `GlobalModel` is fitted."""
    fits_verb_model = False
    temperature = 1.0

    def fixed(self, shard: Shard) -> Arrays:
        """What every E-step needs of a shard. It is computed once, and comes with the E-step's scores."""
        return {}

    def initial_weights(self, cue: Cue, shard: Shard) -> Floats:
        """Returns the weights from which the cue's first centres are made: (links,)."""
        return np.zeros(shard.link_count)

    @abstractmethod
    def e_step(self, shard: Shard, scores: Arrays, prior: Floats) -> Posterior:
        """Assigns pairs to persons. Each of the scores is (links,), and NaN where its cue says nothing."""

    def update_prior(self, prior: Floats, statistics: Arrays) -> Floats:
        """The M-step of the prior's weights (features,). The paper's uniform prior (7) has none."""
        return prior

    def with_independent_scores(self, shard: Shard, posterior: Posterior, scores: Arrays) -> Posterior:
        """Takes the last E-step's scores, and each cue's `independent_score` as "independent CUE"."""
        return posterior

    def calibrated(self, shard: Shard, posterior: Posterior) -> Assignments:
        """Returns the last E-step's assignments, with the marginals that users get as confidence."""
        found = assign(shard, posterior.scores / self.temperature)
        if posterior.independent_scores is None:
            return found
        limits = assign(shard, posterior.independent_scores, with_best=False).marginals
        # All the photos together chose this link, so it is at least as likely as its swap.
        return found.limited(shard.links, limits.clip(0.5))


def faces_by_mention(shard: Shard) -> Classes:
    links = np.flatnonzero(shard.persons.has_face[shard.links.person])
    return links, shard.pairs.mention[shard.links.pair[links]]
