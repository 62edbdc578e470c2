"""Probabilistic latent semantic analysis (Hofmann 1999): P(w|d) = sum over z of P(w|z) P(z|d).

`topics` (topics, words) is P(w|z), and `mixtures` (photos, topics) is P(z|d). The E-step's P(z|w,d) is
never stored: both M-steps need only the ratio of each non-zero count to its P(w|d).
"""

from dataclasses import dataclass

import numpy as np

from wdw_core.bags.words import Counts
from wdw_core.model.arrays import Floats, Ints, owners_of

_MOST_ITERATIONS = 300
_FOLDING_ITERATIONS = 50
_LEAST_GAIN = 1e-5  # in log-likelihood per word
_STRIDE_GROWTH, _LONGEST_STRIDE = 1.3, 8.0
_FLOOR = 1e-10  # A zero could never recover, and subnormal numbers are slow.
_BLOCK_CELLS = 2**17  # fits the processor's cache


@dataclass(frozen=True)
class Plsa:
    topics: Floats
    mixtures: Floats
    log_likelihoods: list[float]
    """The mean of log P(w|d) over all words of all photos, at the start and after each iteration."""


def fit(counts: Counts, topics: Floats, mixtures: Floats, iterations: int = _MOST_ITERATIONS) -> Plsa:
    """Runs over-relaxed EM from the given topics and mixtures.

    The steps grow longer while that raises the likelihood. If a long step fails, the plain EM step is
    taken, which cannot lower it.
    """
    observed = _Observed(counts)
    topics, mixtures, stride = _normalised(topics), _normalised(mixtures), 1.0
    chances = observed.chances(topics, mixtures)
    history = [observed.log_likelihood(chances)]
    for _ in range(iterations):
        ratios = observed.ratios(chances)
        topic_factors, mixture_factors = (ratios.T @ mixtures).T, ratios @ topics.T
        for length in dict.fromkeys((stride, 1.0)):
            moved = _moved(topics, topic_factors, length), _moved(mixtures, mixture_factors, length)
            chances = observed.chances(*moved)
            gain = (log_likelihood := observed.log_likelihood(chances)) - history[-1]
            if gain >= _LEAST_GAIN:
                break
        if gain > 0:  # At the maximum, rounding decides the sign.
            topics, mixtures = moved
            history.append(log_likelihood)
        if gain < _LEAST_GAIN:
            break
        stride = min(length * _STRIDE_GROWTH, _LONGEST_STRIDE)
    return Plsa(topics, mixtures, history)


def fold_in(counts: Counts, topics: Floats) -> Floats:
    """Returns the mixtures of new photos, by EM with fixed topics. No photo affects another."""
    observed = _Observed(counts)
    mixtures = _normalised(np.ones((counts.shape[0], len(topics))))
    for _ in range(_FOLDING_ITERATIONS):
        mixtures = _moved(mixtures, observed.ratios(observed.chances(topics, mixtures)) @ topics.T, 1.0)
    return mixtures


def log_likelihood(counts: Counts, topics: Floats, mixtures: Floats) -> float:
    observed = _Observed(counts)
    return observed.log_likelihood(observed.chances(topics, mixtures))


def topics_of_words(words: Ints, topics: Floats, mixture: Floats) -> Ints:
    """The likeliest topic of each word of one photo: the z with the largest P(z|w,d)."""
    return (topics[:, words] * mixture[:, None]).argmax(axis=0)


def specificity(topics: Floats) -> Floats:
    """(topics, words): P(z|w) if all topics were equally common."""
    return topics / topics.sum(axis=0)


class _Observed:
    """The non-zero counts. P(w|d) is made for a few photos at a time, and kept only for these."""

    def __init__(self, counts: Counts) -> None:
        self._counts = counts
        self._total = counts.data.sum(dtype=np.float64)
        self._block = max(1, _BLOCK_CELLS // counts.shape[1])
        self._cells = owners_of(np.diff(counts.indptr)) % self._block * counts.shape[1] + counts.indices

    def chances(self, topics: Floats, mixtures: Floats) -> Floats:
        starts, chances = self._counts.indptr, np.empty(self._counts.nnz, np.float32)
        for first in range(0, len(mixtures), self._block):
            block = mixtures[first : first + self._block]
            these = slice(starts[first], starts[first + len(block)])
            chances[these] = (block @ topics).take(self._cells[these])
        return chances

    def ratios(self, chances: Floats) -> Counts:
        counts = self._counts
        return Counts((counts.data / chances, counts.indices, counts.indptr), counts.shape)

    def log_likelihood(self, chances: Floats) -> float:
        return float((self._counts.data * np.log(chances)).sum(dtype=np.float64) / self._total)


def _moved(rows: Floats, factors: Floats, length: float) -> Floats:
    """The M-step multiplies by the factors. A longer step multiplies by a power of them."""
    return _normalised(rows * factors.astype(np.float64) ** length)


def _normalised(rows: Floats) -> Floats:
    rows = rows + np.finfo(np.float32).tiny
    return np.maximum(rows / rows.sum(axis=1, keepdims=True), _FLOOR).astype(np.float32, order="C")
