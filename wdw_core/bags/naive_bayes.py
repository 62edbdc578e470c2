"""Naive Bayes over visual words (Csurka et al. 2004). It holds only counts, so shards' models add up."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse, special

from wdw_core.bags.words import Counts
from wdw_core.model.arrays import Floats, Ints

FOLDS = 5


@dataclass(frozen=True)
class NaiveBayes:
    words: Floats
    """(classes, words): how often each word occurs in each class."""
    photos: Ints
    """(classes,)"""

    @classmethod
    def fit(cls, counts: Counts, labels: Ints, classes: int) -> Self:
        rows = np.arange(len(labels))
        members = sparse.csr_array((np.ones(len(labels)), (labels, rows)), (classes, len(labels)))
        return cls((members @ counts).toarray(), np.bincount(labels, minlength=classes))

    def __add__(self, other: Self) -> Self:
        return type(self)(self.words + other.words, self.photos + other.photos)

    def log_posteriors(self, counts: Counts) -> Floats:
        """log P(class | photo): (photos, classes)."""
        smoothed = self.words + 1  # Laplace
        log_words = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
        with np.errstate(divide="ignore"):  # A fold may hold all of a small class.
            log_prior = np.log(self.photos)
        return special.log_softmax(log_prior + counts @ log_words.T, axis=1)

    def predict(self, counts: Counts) -> Ints:
        """Returns each photo's likeliest class: (photos,)."""
        return self.log_posteriors(counts).argmax(axis=1)


def folds_of(labels: Ints) -> Ints:
    """Returns a fold for each of the labels (photos,), stratified by class."""
    return np.argsort(np.argsort(labels, kind="stable")) % FOLDS


def fit_without_each_fold(counts: Counts, labels: Ints, folds: Ints, classes: int) -> list[NaiveBayes]:
    return [NaiveBayes.fit(counts[folds != fold], labels[folds != fold], classes) for fold in range(FOLDS)]


def held_out_confusion(models: list[NaiveBayes], counts: Counts, labels: Ints, folds: Ints) -> Ints:
    """(true class, predicted class), each photo judged by the model that left its fold out."""
    confusion = np.zeros((len(models[0].photos),) * 2, int)
    for fold, model in enumerate(models):
        np.add.at(confusion, (labels[folds == fold], model.predict(counts[folds == fold])), 1)
    return confusion
