"""The default method's pose cue: kernel ridge regression from poses to verbs, on a bounded sample.

With --actions, what SigLIP sees is among the features.
Its labels are EM's own marginals. A picture is judged by a fit that left its fold out.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from wdw_core.model.action_features import action_feature_scales, action_features
from wdw_core.model.arrays import (
    Bools,
    Columns,
    Floats,
    Ints,
    distinct,
    halved,
    owners_of,
    ranks_of,
    sample_of,
    sampled_rows,
    scrambled,
)
from wdw_core.model.descriptions import Descriptions
from wdw_core.model.kernels import Series, gaussian
from wdw_core.model.method import Posterior
from wdw_core.model.shard import NO_VERB, Shard

_FOLDS = 16
_RIDGE, _RIDGE_WITH_VECTORS = 0.5, 0.3
_KERNEL_WIDTH = 1.5  # in mean squared distances between two poses
_FEWEST_EXAMPLES = 5
_MOST_VERBS = 100
_LEAST_SEPARATION = 0.5
"""A verb shows in poses if its people stand this many standard deviations from the rest, beyond chance."""
_UNSEEN = 1.0  # An action may be hidden, or caught at a moment that does not show it.
_SHARPENING = 2.5  # Ridge regression understates what it knows.
_LEAST_LIFT = 1.4
_MOST_EXACT = 2000
_BLOCK = 1024


@dataclass(frozen=True)
class PoseExamples(Columns):
    """The regression's training set: persons from photos whose captions have a verb."""

    key: Ints
    fold: Ints
    features: Floats
    labels: Floats
    """(examples,) of dicts, which give the probability of each verb."""


@dataclass(frozen=True)
class VerbModel:
    verbs: Ints
    """The keys of the verbs that show in poses, sorted."""
    rate: Floats
    """(verbs,): the share of persons with each."""
    scale: Floats
    exemplars: Floats
    coefficients: Floats
    """(folds + 1, exemplars, verbs): without each fold, and last with all."""
    described: Descriptions | None = None
    series: Series | None = None
    """Stands for the exemplars, if they are many."""

    @property
    def least_chance(self) -> Floats:
        """(verbs,): a prediction below this says no more than that the verb is common in the crawl."""
        return _LEAST_LIFT * self.rate

    def predict(self, shard: Shard, persons: Ints, held_out: bool) -> Floats:
        """(persons, verbs): about the probability that a caption gives each person each verb."""
        groups = shard.documents.copy_group[shard.document_of_person[persons]]
        folds = _folds(groups) if held_out else np.full(len(persons), _FOLDS)
        predicted = np.zeros((len(persons), len(self.verbs)))
        for fold in np.unique(folds) if len(self.verbs) else ():
            rows = np.flatnonzero(folds == fold)
            for block in np.array_split(rows, len(rows) // _BLOCK + 1):
                features = action_features(shard, persons[block], self.described)
                predicted[block] = self.rate + self._above_rate(features * self.scale, fold)
        return predicted.clip(0, 1)

    def _above_rate(self, features: Floats, fold: int) -> Floats:
        if self.series:
            return self.series.predict(features, fold)
        return gaussian(features, self.exemplars) @ self.coefficients[fold]

    def evidence(self, shard: Shard) -> Floats:
        """(links,): log-likelihood ratios. Zero with no features, or no verb that shows in poses."""
        person, verb = shard.links.person, shard.pairs.verb[shard.links.pair]
        links = np.flatnonzero(np.isin(verb, self.verbs) & shard.persons.shows_action[person])
        persons, row = np.unique(person[links], return_inverse=True)
        column = np.searchsorted(self.verbs, verb[links])
        ratio = self.predict(shard, persons, held_out=True)[row, column] / self.rate[column]
        evidence = np.zeros(shard.link_count)
        evidence[links] = _SHARPENING * np.log((ratio + _UNSEEN) / (1 + _UNSEEN))
        return evidence


def examples_of(shard: Shard, posterior: Posterior, described: Descriptions | None = None) -> PoseExamples:
    documents, links, marginals = shard.documents, shard.links, posterior.assignments.marginals
    document, verb = owners_of(documents.person_count), shard.pairs.verb[links.pair]
    persons = distinct(links.person[(verb != NO_VERB) & shard.persons.shows_action[links.person]])
    # The copies of a picture give their persons the same keys, so only one is kept.
    keys = documents.copy_group[document[persons]] ^ ranks_of(documents.person_count)[persons]
    rows = sampled_rows(keys)
    labels: dict[int, dict[int, float]] = {person: {} for person in persons[rows].tolist()}
    said = np.flatnonzero(np.isin(links.person, persons[rows]) & (verb != NO_VERB))
    for person, key, chance in zip(
        *(one[said].tolist() for one in (links.person, verb, marginals)), strict=True
    ):
        labels[person][key] = labels[person].get(key, 0) + chance
    folds = _folds(documents.copy_group[document[persons[rows]]])
    features = halved(action_features(shard, persons[rows], described))
    return PoseExamples(keys[rows], folds, features, np.array([*labels.values()], object))


def fit_verbs(parts: Iterable[PoseExamples], described: Descriptions | None = None) -> VerbModel:
    examples = sample_of(parts)
    folds, features = examples.fold, examples.features.astype(np.float32)
    verbs, targets = _targets(examples.labels)
    if not len(verbs):
        return VerbModel(verbs, np.zeros(0), np.zeros(0), np.zeros(0), np.zeros(0))

    from scipy import linalg  # slow to import

    scale = action_feature_scales(features, described)
    scale /= np.sqrt(_KERNEL_WIDTH * 2 * (features * scale).var(axis=0).sum() + 1e-6)
    exemplars, rate = features * scale, targets.mean(axis=0)
    series = Series.about(exemplars) if len(exemplars) > _MOST_EXACT and not described else None
    kernel = series.kernel(exemplars) if series else gaussian(exemplars, exemplars)
    ridge = np.float32(_RIDGE_WITH_VECTORS if described else _RIDGE)
    inverse = linalg.inv(kernel + ridge * np.eye(len(kernel), dtype=np.float32), assume_a="pos")
    coefficients = np.tile(inverse @ (targets - rate), (_FOLDS + 1, 1, 1))
    held_out = np.zeros_like(targets)
    for fold in np.unique(folds):
        # Taking rows out of a ridge regression needs no new inverse.
        out = np.flatnonzero(folds == fold)
        coefficients[fold] -= inverse[:, out] @ np.linalg.solve(
            inverse[np.ix_(out, out)], coefficients[-1, out]
        )
        held_out[out] = kernel[out] @ coefficients[fold]
    shown = _shows(held_out, targets)
    kept = exemplars if shown.any() else exemplars[:0]
    coefficients = coefficients[:, : len(kept), shown]
    series = series.fitted(kept, coefficients) if series and len(kept) else None
    return VerbModel(verbs[shown], rate[shown], scale, kept, coefficients, described, series)


def _targets(labels: Floats) -> tuple[Ints, Floats]:
    """Returns the commonest verbs (verbs,), and their probabilities (examples, verbs)."""
    totals: dict[int, float] = {}
    for label in labels:
        for verb, weight in label.items():
            totals[verb] = totals.get(verb, 0) + weight
    commonest = sorted(totals, key=lambda verb: (-totals[verb], verb))[:_MOST_VERBS]
    verbs = sorted(verb for verb in commonest if totals[verb] >= _FEWEST_EXAMPLES)
    targets = [[label.get(verb, 0) for verb in verbs] for label in labels]
    return np.array(verbs, np.int64), np.array(targets, np.float32)


def _shows(held_out: Floats, targets: Floats) -> Bools:
    """Tells which verbs the held-out predictions (examples, verbs) separate from the rest."""
    examples = targets.sum(axis=0)
    lead = (targets * held_out).sum(axis=0) / examples - held_out.mean(axis=0)
    return lead > (_LEAST_SEPARATION + 1.5 / np.sqrt(examples)) * held_out.std(axis=0) + 1e-4


def _folds(copy_groups: Ints) -> Ints:
    return (scrambled(copy_groups + 1) * _FOLDS).astype(int)
