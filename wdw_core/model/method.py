"""What a method gives the EM loop. Methods and cues hold no state, and travel to the workers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from wdw_core.model.arrays import Floats, Ints
from wdw_core.model.assignments import Assignments, assign
from wdw_core.model.candidates import Candidates
from wdw_core.model.centres import Centres, Fit
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.poses import VerbModel
from wdw_core.model.shard import Shard
from wdw_core.pool import ArrayRecord, Handle, Pool

ClassVectors = tuple[Ints, Ints, Floats]
"""Links, each with its class's key and its person's descriptor."""
Arrays = dict[str, Floats]


class Cue(ABC):
    """A kind of appearance with centres for its classes: faces and names, or poses and verbs."""

    name: str

    @abstractmethod
    def vectors(self, shard: Shard, space: FaceSpace) -> ClassVectors: ...

    @abstractmethod
    def fit(self, candidates: Candidates, weights: Floats, space: FaceSpace, previous: Fit | None) -> Fit:
        """The M-step. With no previous fit, the weights are those of `Method.start`."""

    @abstractmethod
    def score(self, candidates: Candidates, fit: Fit, space: FaceSpace) -> Floats:
        """(candidates,): the log-odds of each one's class against null."""


@dataclass(frozen=True)
class Belief(ArrayRecord):
    """What an E-step makes of one shard."""

    scores: Floats
    """(links,)"""
    assignments: Assignments
    weights: Floats
    """(links,): each link's share in its centres."""
    objective: float
    """Lower is better."""
    sums: Arrays
    """Added over all shards, these give the method's next prior."""


@dataclass(frozen=True)
class GlobalModel(ArrayRecord):
    """The part of a model, bounded in size, that every shard is held against once."""

    known: Centres | None = None
    verbs: VerbModel | None = None


class Method(ABC):
    cues: tuple[Cue, ...] = ()
    first_prior: Floats = np.zeros(0)
    fewest_iterations = 2
    most_iterations = 30
    fits_global_model_after: tuple[int, ...] = ()
    temperature = 1.0

    @abstractmethod
    def start(self, cue: Cue, shard: Shard) -> Floats:
        """(links,): the first weights."""

    @abstractmethod
    def expect(self, shard: Shard, scores: Arrays, prior: Floats) -> Belief:
        """The E-step. scores: from the cues and `consult`, each (links,) and NaN where it has none."""

    def next_prior(self, prior: Floats, sums: Arrays) -> Floats:
        return prior

    def global_model(
        self, pool: Pool, shards: list[Handle], beliefs: list[Handle], fits: dict[str, list[Handle]]
    ) -> Handle:
        return pool.submit(GlobalModel)

    def global_scores(self, shard: Shard, global_model: GlobalModel, space: FaceSpace) -> Arrays:
        return {}

    def conclude(self, shard: Shard, belief: Belief) -> Assignments:
        """The last E-step's assignments, with the marginals that users are given."""
        return assign(shard, belief.scores / self.temperature)


def faces_by_mention(shard: Shard) -> ClassVectors:
    links = np.flatnonzero(shard.persons.has_face[shard.links.person])
    return links, shard.pairs.mention[shard.links.pair[links]], shard.persons.face[shard.links.person[links]]
