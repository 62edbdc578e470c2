"""Fits topics to bags of words: pLSA with restarts, and a second pLSA with doublets."""

from dataclasses import dataclass, replace

import numpy as np

from wdw_core.bags import plsa
from wdw_core.bags.doublets import Doublets
from wdw_core.bags.starts import starting_point
from wdw_core.bags.words import Bag, counts_of
from wdw_core.model.arrays import Floats

RESTARTS = 4


@dataclass(frozen=True)
class TopicModel:
    topics: Floats
    """(topics, words and then doublets): P(w|z). The commonest topic is first."""
    log_likelihood: float
    doublets: Doublets | None = None

    def extended(self, bag: Bag) -> Bag:
        """Returns the bag with the doublets that this model knows added."""
        return self.doublets.added_to(bag) if self.doublets else bag

    def mixtures(self, bags: list[Bag]) -> Floats:
        """P(z|d) of any photos: (photos, topics)."""
        counts = counts_of([self.extended(bag).words for bag in bags], self.topics.shape[1])
        return plsa.fold_in(counts, self.topics)


def fit_topics(bags: list[Bag], vocabulary_size: int, topic_count: int, seed: int) -> TopicModel:
    """Runs one restart of pLSA."""
    counts = counts_of([bag.words for bag in bags], vocabulary_size)
    return _model_of(plsa.fit(counts, *starting_point(counts, topic_count, seed)))


def likeliest(restarts: list[TopicModel]) -> TopicModel:
    return max(restarts, key=lambda model: model.log_likelihood)


def with_doublets(bags: list[Bag], first: TopicModel) -> TopicModel:
    """The second pLSA starts from the first one's mixtures."""
    doublets = Doublets.learn(bags, first.topics)
    size = first.topics.shape[1] + len(doublets.codes)
    counts = counts_of([doublets.added_to(bag).words for bag in bags], size)
    mixtures = first.mixtures(bags) + 0.1 / len(first.topics)  # EM is slow to leave a zero.
    return replace(_model_of(plsa.fit(counts, (counts.T @ mixtures).T, mixtures)), doublets=doublets)


def _model_of(fitted: plsa.Plsa) -> TopicModel:
    photos = np.bincount(fitted.mixtures.argmax(axis=1), minlength=len(fitted.topics))
    return TopicModel(fitted.topics[np.argsort(-photos, kind="stable")], fitted.log_likelihoods[-1])
