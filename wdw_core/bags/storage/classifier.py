"""Naive Bayes over shards: training, cross-validation and labelling."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wdw_core.bags import naive_bayes
from wdw_core.bags.naive_bayes import NaiveBayes
from wdw_core.bags.storage import schemas
from wdw_core.bags.storage.collection import Collection
from wdw_core.bags.storage.examples import TrainingSet
from wdw_core.bags.storage.predictions import predict, write_predictions
from wdw_core.bags.storage.quantisation import StoredWords
from wdw_core.bags.words import Bag, Counts, counts_of
from wdw_core.model.arrays import Floats, Ints
from wdw_core.pool import Handle, Pool
from wdw_core.workspace.columns import numbers
from wdw_core.workspace.outputs import Output
from wdw_core.workspace.spans import KeyRange


@dataclass(frozen=True)
class Classifier:
    classes: list[str]
    model: NaiveBayes
    confusion: Ints
    """(true class, predicted class), in cross-validation."""

    @property
    def accuracy(self) -> float:
        return self.confusion.trace() / self.confusion.sum()

    def probabilities(self, bags: list[Bag]) -> Floats:
        """P(class | photo): (photos, classes)."""
        counts = counts_of([bag.words for bag in bags], self.model.words.shape[1])
        return np.exp(self.model.log_posteriors(counts))


@dataclass(frozen=True)
class Classified:
    classifier: Classifier
    photos: list[int]
    """The number of photos that got each label."""
    table: Path
    skipped: list[Path]


def train(pool: Pool, examples: TrainingSet) -> Classifier:
    shards = examples.words.shards()
    tallies: Handle = pool.submit(_tally, examples, shards[0])
    for span in shards[1:]:
        tallies = pool.submit(_added, tallies, pool.submit(_tally, examples, span))
    confusions = [pool.submit(_confusion, examples, span, tallies) for span in shards]
    (model, *_), *parts = pool.gather([tallies, *confusions])
    return Classifier(examples.classes, model, np.sum(parts, axis=0))


def label_photos(pool: Pool, words: StoredWords, classifier: Classifier) -> list[int]:
    return predict(pool, words, schemas.LABELS, classifier.probabilities, classifier.classes)


def write_labels(collection: Collection, output: Output | None) -> Path:
    return write_predictions(collection, schemas.LABELS, output or collection.home / "labels.parquet")


def _load(examples: TrainingSet, span: KeyRange) -> tuple[Counts, Ints, Ints]:
    """Returns the counts, labels and folds of a shard's examples."""
    rows = examples.table.read(span)
    bags = examples.words.read(photo_ids := rows["photo_id"].to_pylist())
    counts = counts_of([bags[photo_id].words for photo_id in photo_ids], examples.words.vocabulary.size)
    return counts, numbers(rows["label"]), numbers(rows["fold"])


def _tally(examples: TrainingSet, span: KeyRange) -> list[NaiveBayes]:
    """Fits a model to all the shard's examples, and then one without each fold."""
    counts, labels, folds = _load(examples, span)
    whole = NaiveBayes.fit(counts, labels, len(examples.classes))
    return [whole, *naive_bayes.fit_without_each_fold(counts, labels, folds, len(examples.classes))]


def _added(these: list[NaiveBayes], those: list[NaiveBayes]) -> list[NaiveBayes]:
    return [one + other for one, other in zip(these, those, strict=True)]


def _confusion(examples: TrainingSet, span: KeyRange, tallies: list[NaiveBayes]) -> Ints:
    return naive_bayes.held_out_confusion(tallies[1:], *_load(examples, span))
