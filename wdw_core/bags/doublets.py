"""Doublets (Sivic et al. 2005): two of the topics' top words side by side, counted as a new word."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from wdw_core.bags.plsa import specificity
from wdw_core.bags.words import Bag
from wdw_core.model.arrays import Bools, Floats, Ints

_TOP_WORDS = 100  # of each topic
_MOST_DOUBLETS = 2000
_NEIGHBOURS = 3
# As shares of the photo. Nearer patches overlap so much that they are one thing seen twice.
_NEAREST, _FARTHEST = 0.1, 0.25


@dataclass(frozen=True)
class Doublets:
    is_top: Bools
    """(words,): whether each is a top word of any topic."""
    codes: Ints
    """(doublets,), sorted: the lower word times the number of words, plus the higher."""

    @classmethod
    def learn(cls, bags: list[Bag], topics: Floats) -> Self:
        """Pairs each topic's most specific words with their neighbours, and keeps the commonest pairs."""
        is_top = np.zeros(topics.shape[1], bool)
        is_top[np.argsort(-topics * specificity(topics), axis=1, kind="stable")[:, :_TOP_WORDS]] = True
        found = np.concatenate([np.unique(_pairs(bag, is_top)[0]) for bag in bags])
        codes, photos = np.unique(found, return_counts=True)
        return cls(is_top, np.sort(codes[np.argsort(-photos, kind="stable")[:_MOST_DOUBLETS]]))

    def added_to(self, bag: Bag) -> Bag:
        """Doublets are numbered after the words, and lie midway between their two."""
        codes, places = _pairs(bag, self.is_top)
        known = np.isin(codes, self.codes)
        words = len(self.is_top) + np.searchsorted(self.codes, codes[known])
        return Bag(np.concatenate([bag.words, words]), np.vstack([bag.places, places[known]]))


def _pairs(bag: Bag, is_top: Bools) -> tuple[Ints, Floats]:
    """Pairs each top word with its nearest top words, once. Returns codes (n,) and places (n, 2)."""
    words, places = bag.words[is_top[bag.words]].astype(np.int64), bag.places[is_top[bag.words]]
    distances = cdist(places, places)
    distances[distances < _NEAREST] = np.inf
    linked, rows = np.zeros(distances.shape, bool), np.arange(len(words))
    for _ in range(min(_NEIGHBOURS, len(words))):
        nearest = distances.argmin(axis=1)
        linked[rows, nearest] |= distances[rows, nearest] <= _FARTHEST
        distances[rows, nearest] = np.inf
    one, other = np.nonzero(np.triu(linked | linked.T))
    lower, higher = np.sort([words[one], words[other]], axis=0)
    return lower * len(is_top) + higher, (places[one] + places[other]) / 2
