"""Zero-shot recognition: the actions' probabilities from a SigLIP vector and descriptions in words."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from wdw_core.model.arrays import Floats, Ints, owners_of, paired_dots, totals_by, unit
from wdw_core.model.shard import Shard
from wdw_core.text.actions import ACCOMPANYING

_SHARPNESS = 40
_GIVING_WAY = 1.0
"""The log-odds that an accompanying action yields to the others."""


@dataclass(frozen=True)
class Descriptions:
    actions: Floats
    """(actions,): their names, with NO_ACTION among them."""
    owner: Ints
    """(descriptions,): the action that each describes."""
    directions: Floats
    """(descriptions, d): from the descriptions' mean to each, of unit length."""

    @classmethod
    def of(cls, vectors: Mapping[str, Floats]) -> Self:
        """Takes the text vectors (descriptions, d) of each action."""
        every = np.vstack(list(vectors.values()), dtype=np.float32)
        owner = owners_of(np.array(list(map(len, vectors.values()))))
        return cls(np.array(list(vectors)), owner, unit(every - every.mean(axis=0)))

    def scores(self, vectors: Floats) -> Floats:
        """(n, descriptions): how much better each fits these image vectors (n, d) than the usual person's.

        Some texts are near to every photo. A fixed mean takes that out, also in a crawl of one action.
        """
        return (vectors - _usual_person()) @ self.directions.T

    def chances(self, scores: Floats) -> Floats:
        """(n, actions): a softmax over the descriptions, summed for each action."""
        logits = _SHARPNESS * scores - _GIVING_WAY * np.isin(self.actions, list(ACCOMPANYING))[self.owner]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True)) @ np.eye(len(self.actions))[self.owner]
        return odds / odds.sum(axis=1, keepdims=True)


@cache
def _usual_person() -> Floats:
    lines = Path(__file__).with_name("usual-person.txt").read_text().splitlines()
    return np.array(" ".join(lines[1:]).split(), np.float32) / 1000


def phrase_fit(shard: Shard, directions: Floats, of_pair: Ints) -> Floats:
    """(links,): see `Shard.phrase_fit`. `of_pair` gives each pair's row of the phrases' directions (n, d)."""
    links = shard.links
    vectors = shard.persons.vectors(np.arange(len(shard.persons.box)))
    fit = paired_dots(vectors, links.person, directions, of_pair[links.pair])
    known = shard.persons.has_vector[links.person]
    # Only differences count: how well a phrase fits at all depends more on its words than on the photo.
    return known * (fit - totals_by(links.pair, fit) / np.maximum(totals_by(links.pair, known), 1))
