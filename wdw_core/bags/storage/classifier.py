"""Naive Bayes over shards: training, cross-validation and labelling."""

import operator
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np

from wdw_core.bags import naive_bayes
from wdw_core.bags.naive_bayes import NaiveBayes
from wdw_core.bags.storage import schemas
from wdw_core.bags.storage.collection import Collection
from wdw_core.bags.storage.examples import TrainingSet
from wdw_core.bags.storage.words import StoredWords
from wdw_core.bags.words import Counts, counts_of
from wdw_core.model.arrays import Ints
from wdw_core.pool import Handle, Pool
from wdw_core.workspace.columns import numbers
from wdw_core.workspace.outputs import Output
from wdw_core.workspace.tables import KeyRange


@dataclass(frozen=True)
class Classifier:
    classes: list[str]
    model: NaiveBayes
    confusion: Ints
    """(true class, predicted class), in cross-validation."""

    @property
    def accuracy(self) -> float:
        return self.confusion.trace() / self.confusion.sum()


@dataclass(frozen=True)
class Classified:
    classifier: Classifier
    photos: list[int]
    """Given each label."""
    table: Path
    skipped: list[Path]


def train(pool: Pool, examples: TrainingSet) -> Classifier:
    shards = examples.words.shards()
    tallies: Handle = pool.submit(_tally, examples, shards[0])
    for span in shards[1:]:
        tallies = pool.submit(_added, tallies, pool.submit(_tally, examples, span))
    confusions = [pool.submit(_confusion, examples, span, tallies) for span in shards]
    (model, *_), *parts = pool.gather([tallies, *confusions])
    return Classifier(examples.classes, model, reduce(operator.add, parts))


def label_photos(pool: Pool, words: StoredWords, classifier: Classifier) -> list[int]:
    """Decides each photo's label, and counts the photos with each."""
    sizes = pool.gather([pool.submit(_label_shard, words, classifier, span) for span in words.shards()])
    return np.sum(sizes, axis=0).tolist()


def write_labels(collection: Collection, output: Output | None) -> Path:
    """Says where the table is: in `output`, or else in the workspace."""
    if output:
        collection.export_verdicts(schemas.LABELS, output)
        return output.path
    table = collection.home / "labels.parquet"
    collection.write_verdicts(schemas.LABELS, table)
    return table


def _load(examples: TrainingSet, span: KeyRange) -> tuple[Counts, Ints, Ints]:
    """Counts, labels and folds."""
    rows = examples.table.read(span)
    bags = examples.words.read(rows["photo_id"].unique())
    words = [bags[photo_id].words for photo_id in rows["photo_id"].to_pylist()]
    return counts_of(words, examples.words.vocabulary.size), numbers(rows["label"]), numbers(rows["fold"])


def _tally(examples: TrainingSet, span: KeyRange) -> list[NaiveBayes]:
    """The model of all the shard's examples, and then those that leave a fold out."""
    counts, labels, folds = _load(examples, span)
    whole = NaiveBayes.fit(counts, labels, len(examples.classes))
    return [whole, *naive_bayes.fit_without_each_fold(counts, labels, folds, len(examples.classes))]


def _added(these: list[NaiveBayes], those: list[NaiveBayes]) -> list[NaiveBayes]:
    return [one + other for one, other in zip(these, those, strict=True)]


def _confusion(examples: TrainingSet, span: KeyRange, tallies: list[NaiveBayes]) -> Ints:
    return naive_bayes.held_out_confusion(tallies[1:], *_load(examples, span))


def _label_shard(words: StoredWords, classifier: Classifier, span: KeyRange) -> Ints:
    bags = words.read(words.collection.photo_ids(span))
    counts = counts_of([bag.words for bag in bags.values()], words.vocabulary.size)
    posteriors = np.exp(classifier.model.log_posteriors(counts))
    words.collection.verdicts(schemas.LABELS).append(
        [
            {
                "photo_id": photo_id,
                "label": classifier.classes[chances.argmax()],
                "probability": chances.max(),
            }
            for photo_id, chances in zip(bags, posteriors, strict=True)
        ]
    )
    return np.bincount(posteriors.argmax(axis=1), minlength=len(classifier.classes))
