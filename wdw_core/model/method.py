"""What a method gives the EM loop. Methods and cues hold no state, and travel to the workers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from wdw_core.model.arrays import Floats, Ints
from wdw_core.model.assignments import Assignments
from wdw_core.model.candidates import Candidates
from wdw_core.model.centres import Centres
from wdw_core.model.shard import NO_VERB, Shard

Offer = tuple[Ints, Ints, Floats]
"""Links, each with its class's key and its person's descriptor."""
Arrays = dict[str, Floats]


@dataclass(frozen=True)
class Fit:
    """One partition's centres, and what each candidate put into them."""

    centres: Centres
    centre: Ints
    """(candidates,): the centre that it is a member of, or -1."""
    weight: Floats


class Cue(ABC):
    """A kind of appearance with classes of its own, such as faces and names."""

    name: str

    @abstractmethod
    def offer(self, shard: Shard) -> Offer: ...

    @abstractmethod
    def start(self, shard: Shard) -> Floats:
        """(links,): what `first_weights` goes by."""

    def first_weights(self, candidates: Candidates, start: Floats) -> Floats:
        return start

    @abstractmethod
    def fit(self, candidates: Candidates, weights: Floats) -> Fit:
        """The M-step."""

    @abstractmethod
    def score(self, candidates: Candidates, fit: Fit) -> Floats:
        """(candidates, ...): how well each fits its class."""


@dataclass(frozen=True)
class Belief:
    """What an E-step makes of one shard."""

    assignments: Assignments
    weights: Floats
    """(links,): each link's share in its centres."""
    objective: float
    """Lower is better."""
    sums: Arrays
    """Added over all shards, these give the method's next parameters."""


class Method(ABC):
    cues: tuple[Cue, ...] = ()
    most_iterations = 30
    fewest_iterations = 2

    def first_parameters(self) -> Arrays:
        """Parameters are the small part of a model, which every shard gets whole."""
        return {}

    def next_parameters(self, sums: Arrays) -> Arrays:
        return {}

    @abstractmethod
    def expect(self, shard: Shard, scores: Arrays, parameters: Arrays) -> Belief:
        """The E-step. scores: by cue, each (links, ...) and NaN where the cue made no offer."""


def faces_by_mention(shard: Shard) -> Offer:
    links = np.flatnonzero(shard.persons.has_face[shard.links.person])
    return links, shard.pairs.mention[shard.links.pair[links]], shard.persons.face[shard.links.person[links]]


def links_with_verb_and_skeleton(shard: Shard) -> Ints:
    links = shard.links
    return np.flatnonzero(
        shard.persons.has_skeleton[links.person] & (shard.pairs.verb[links.pair] != NO_VERB)
    )
