"""Learns a vocabulary of visual words from descriptors, and counts the words of photos."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import sparse

from wdw_core.bags import kmeans
from wdw_core.model.arrays import Floats, Ints

VERSION = 1
"""Stored words are reused only while this stays the same."""

SAMPLED_PHOTOS = 400
_SAMPLED_PATCHES = 150
_MOST_WORDS = 2000
_PATCHES_A_WORD = 20
_ITERATIONS = 6

Counts: TypeAlias = sparse.csr_array
"""(photos, words), float32."""


@dataclass(frozen=True)
class Bag:
    """A photo's words (n,), and their places (n, 2) as shares of its width and height."""

    words: Ints
    places: Floats


def sampled(descriptors: Floats, seed: int) -> Floats:
    """Samples some of one photo's descriptors (n, d) for learning the vocabulary."""
    return descriptors[np.random.default_rng(seed).permutation(len(descriptors))[:_SAMPLED_PATCHES]]


def learn_vocabulary(descriptors: Floats, seed: int = 0) -> Floats:
    """(n, d) -> the words' centres (words, d). A small sample gets fewer words."""
    descriptors = descriptors.astype(np.float32)
    size = min(_MOST_WORDS, max(1, len(descriptors) // _PATCHES_A_WORD))
    start = np.random.default_rng(seed).choice(descriptors, size, replace=False)
    return kmeans.refined(descriptors, start, _ITERATIONS)


def counts_of(words: list[Ints], vocabulary_size: int) -> Counts:
    """Counts how often each photo has each word."""
    columns = np.concatenate([np.zeros(0, np.int32), *words], dtype=np.int32)
    starts = np.cumsum([0, *map(len, words)], dtype=np.int32)
    counts = Counts((np.ones(len(columns), np.float32), columns, starts), (len(words), vocabulary_size))
    counts.sum_duplicates()
    return counts
