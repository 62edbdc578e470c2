"""The EM loop (section 3 of the paper) as map and reduce.

The arithmetic is in the `Method` and its cues. Shards and partitions stay on disk, and the caller holds only
the sums for the prior.
"""

from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass
from operator import or_
from typing import Any

import numpy as np

from wdw_core.model.arrays import Floats, Ints
from wdw_core.model.centres import Centres, Clustering
from wdw_core.model.face_space import FaceSpace, fit_face_space, one_face_a_name
from wdw_core.model.global_model import GlobalModel
from wdw_core.model.lookalikes import best_known
from wdw_core.model.method import Arrays, Cue, Method, Posterior
from wdw_core.model.options import LearningOptions
from wdw_core.model.points import LinkValues, Partition, Points, partitions, points_of, to_partitions
from wdw_core.model.poses import examples_of
from wdw_core.model.shard import Shard, frequent_keys
from wdw_core.pool.map_reduce import MapReduce, Report, Shared, Spread, derived, numbered
from wdw_core.pool.shuffle import Deal

Scorer = Callable[[Points, Clustering, FaceSpace], Floats]
StoredCentres = Callable[[Partition, Ints], Centres]
"""Reads the centres of some of a partition's classes."""

_TOLERANCE = 0.003
"""EM has converged when the objective moves by no more than this for each link that is made."""


@dataclass(frozen=True)
class Iteration:
    objective: float
    changed: int
    """The number of links that joined or left the best assignments."""
    linked: int


@dataclass(frozen=True)
class _Arrived:
    points: Points
    """Sorted by class."""
    arrival: Ints
    """Each point's place among those that the shards dealt. Its weight always arrives in that place."""


class Inference:
    """Runs the E-step with the centres, prior and global model that it has been given."""

    def __init__(
        self, steps: MapReduce, method: Method, shards: Spread, space: Shared, prior: Floats
    ) -> None:
        self.steps, self.method, self.shards, self.space, self.prior = steps, method, shards, space, prior
        self.posteriors: Any = None
        self._fixed: Spread = steps.map(method.fixed, shards)
        self._global_scores: Spread | Arrays = {}
        self._scores: dict[str, Spread] = {}
        """By cue, what the partitions have dealt to each shard."""
        self._weights: dict[str, Spread] = {}
        """By cue, what the shards have dealt to each partition."""

    def e_step(self) -> tuple[Iteration, Arrays]:
        """Assigns each shard's links.

        Returns the shards' progress and their statistics for the prior, added up in a fixed order.
        """
        scores = self._gathered(self._scores)
        self.posteriors, reports, *weights = self.steps.map(
            _e_step, self.method, self.shards, scores, self.prior, self.posteriors, len(self.shards)
        )
        self._weights = {cue.name: dealt for cue, dealt in zip(self.method.cues, weights, strict=True)}
        iterations, statistics = zip(*reports, strict=True)
        total = Iteration(*map(sum, zip(*map(astuple, iterations), strict=True)))
        return total, {name: np.sum([part[name] for part in statistics], axis=0) for name in statistics[0]}

    def use_centres(self, cue: Cue, centres: StoredCentres) -> None:
        """Scores by a stored model, which these shards had no part in."""
        points, count = self._dealt_points(cue), len(self.shards)
        self._scores[cue.name] = self.steps.map(
            _score_by_model, cue, points, centres, partitions(count), self.space, count
        )

    def use_global_model(self, model: Shared) -> None:
        self.global_model = model
        lookalikes = self.steps.reduce(GlobalModel.lookalikes, model, self.shards, self.space)
        self._global_scores = self.steps.map(GlobalModel.scores, model, self.shards, self.space, *lookalikes)

    def _dealt_points(self, cue: Cue) -> Spread:
        count = len(self.shards)
        return self.steps.map(_points, cue, numbered(count), self.shards, self.space, count)

    def _gathered(self, scores: dict[str, Spread]) -> Spread:
        """Each shard's scores by name, together with the global model's and what is `Method.fixed`."""
        others = derived(or_, self._fixed, self._global_scores)
        return derived(_scores_of_shard, self.shards, others, list(scores), *scores.values())


class Learning(Inference):
    """Runs EM. It always starts afresh, so that the answer depends on the corpus and not on its history."""

    def __init__(
        self, steps: MapReduce, method: Method, shards: Spread, described: Shared | None = None
    ) -> None:
        """Makes the first centres: the paper's step 1. With --actions, `described` has the `Descriptions`."""
        space = steps.reduce(_face_space, steps.map(one_face_a_name, shards), shards)
        super().__init__(steps, method, shards, space, method.initial_prior)
        self._described, self.global_model = described, steps.reduce(GlobalModel, None, None, described)
        self.history: list[Iteration] = []
        self.clusterings: dict[str, Spread] = {}
        self._partitions: dict[str, Spread] = {}
        self._lone: dict[str, Spread] = {}
        """The points of classes with one picture. No cue scores them, so EM passes them by."""
        for cue, count in ((cue, len(shards)) for cue in method.cues):
            points, weights = self._dealt_points(cue), steps.map(_first_weights, method, cue, shards, count)
            name, started = cue.name, steps.map(_start, cue, points, weights, space, count)
            self._partitions[name], self._lone[name], self.clusterings[name], self._scores[name] = started

    def iterate(self) -> Iteration:
        """Runs the paper's steps 2 and 3 once."""
        if len(self.history) in self.method.fits_global_model_after:
            self._fit_global_model()
        iteration, statistics = self.e_step()
        self.history.append(iteration)
        self.m_step(statistics)
        return iteration

    def m_step(self, statistics: Arrays) -> None:
        """Updates the prior from the E-step's statistics, and the centres from its weights.

        While a partition is at hand, its points are also scored for the next E-step.
        """
        self.prior = self.method.update_prior(self.prior, statistics)
        for cue in self.method.cues:
            parts = (
                cue,
                self._partitions[cue.name],
                self._weights[cue.name],
                self.space,
                self.clusterings[cue.name],
            )
            if self.is_finished:
                self.clusterings[cue.name] = self.steps.map(_m_step, *parts)
            else:
                scored = self.steps.map(_m_step_and_score, *parts, len(self.shards))
                self.clusterings[cue.name], self._scores[cue.name] = scored

    def discount_circular_evidence(self) -> None:
        """Runs after the last iteration, so that confidence does not rest on what EM itself has assumed."""
        scores = dict(self._scores)
        for cue in self.method.cues:
            parts = self._partitions[cue.name], self.clusterings[cue.name], self.space, len(self.shards)
            scores[f"independent {cue.name}"] = self.steps.map(_score, cue.independent_score, *parts)
        self.posteriors = self.steps.map(
            self.method.with_independent_scores,
            self.shards,
            self.posteriors,
            self._gathered(scores),
        )

    def final_centres(self, cue: Cue) -> Spread:
        """Each partition's `Centres`. The cue's other files are then let go, so no step of EM can follow."""
        del self._partitions[cue.name]
        parts = (held.pop(cue.name) for held in (self.clusterings, self._lone, self._weights))
        return derived(_all_centres, cue, *parts, self.space)

    @property
    def is_finished(self) -> bool:
        return self.has_converged or len(self.history) >= self.method.most_iterations

    @property
    def has_converged(self) -> bool:
        long_enough = len(self.history) >= self.method.fewest_iterations
        if not long_enough or len(self.history) == 1:
            return long_enough
        before, last = self.history[-2:]
        return not last.changed or abs(last.objective - before.objective) <= _TOLERANCE * last.linked

    def _fit_global_model(self) -> None:
        known = examples = None
        if faces := self.clusterings.get("face"):
            known = self.steps.map(best_known, faces)
        if self.method.fits_verb_model:
            examples = self.steps.map(examples_of, self.shards, self.posteriors, self._described)
        self.use_global_model(self.steps.reduce(GlobalModel.fit, known, examples, self._described))


def restrict(steps: MapReduce, shards: Spread, options: LearningOptions) -> Spread:
    """Leaves out rare names and verbs, and easy documents, as the paper's experiments do."""
    if (options.min_name_count, options.min_verb_count, options.subset) == (1, 1, "all"):
        return shards
    names, verbs = steps.reduce(_frequent, shards, options)
    return steps.map(Shard.restricted, shards, names, verbs, options.subset)


# These tasks run on the workers. They carry values between shards and partitions.


def _face_space(samples: Spread, shards: Spread) -> FaceSpace:
    return fit_face_space(samples, shards[0].persons.strangers_spread)


def _frequent(shards: Iterable[Shard], options: LearningOptions) -> tuple[Ints, Ints]:
    names, verbs = zip(
        *((shard.pairs.mention.copy(), shard.pairs.verb.copy()) for shard in shards), strict=True
    )
    return frequent_keys(names, options.min_name_count), frequent_keys(verbs, options.min_verb_count)


def _points(cue: Cue, number: int, shard: Shard, space: FaceSpace, count: int) -> Deal:
    links, keys = cue.classes(shard)
    points = points_of(shard, number, links, keys, cue.vectors(shard, shard.links.person[links], space))
    return to_partitions(points, keys, count)


def _dealt_weights(cue: Cue, shard: Shard, weights: Floats, count: int) -> Deal:
    links, keys = cue.classes(shard)
    return to_partitions(weights[links], keys, count)


def _first_weights(method: Method, cue: Cue, shard: Shard, count: int) -> Deal:
    return _dealt_weights(cue, shard, method.initial_weights(cue, shard), count)


def _start(
    cue: Cue, points: Points, weights: Floats, space: FaceSpace, shards: int
) -> tuple[_Arrived, _Arrived, Clustering, Deal]:
    order = points.class_order
    is_lone = points.is_lone(order, weights)
    partition, lone = (_Arrived(points.take(rows), rows) for rows in (order[~is_lone], order[is_lone]))
    clustering = cue.start(partition.points, weights[partition.arrival], space)
    return partition, lone, clustering, _score(cue.score, partition, clustering, space, shards)


def _e_step(
    method: Method, shard: Shard, scores: Arrays, prior: Floats, previous: Posterior | None, count: int
) -> tuple[Any, ...]:
    posterior = method.e_step(shard, scores, prior)
    best = posterior.assignments.best
    changed = len(np.setxor1d(best, previous.assignments.best, assume_unique=True) if previous else best)
    report = Report((Iteration(posterior.objective, changed, len(best)), posterior.statistics))
    return posterior, report, *(_dealt_weights(cue, shard, posterior.weights, count) for cue in method.cues)


def _m_step(
    cue: Cue, partition: _Arrived, weights: Floats, space: FaceSpace, previous: Clustering | None
) -> Clustering:
    return cue.m_step(partition.points, weights[partition.arrival], space, previous)


def _m_step_and_score(
    cue: Cue, partition: _Arrived, weights: Floats, space: FaceSpace, previous: Clustering, shards: int
) -> tuple[Clustering, Deal]:
    clustering = _m_step(cue, partition, weights, space, previous)
    return clustering, _score(cue.score, partition, clustering, space, shards)


def _score(score: Scorer, partition: _Arrived, clustering: Clustering, space: FaceSpace, shards: int) -> Deal:
    return partition.points.to_shards(score(partition.points, clustering, space).astype(np.float32), shards)


def _score_by_model(
    cue: Cue, points: Points, centres: StoredCentres, which: Partition, space: FaceSpace, shards: int
) -> Deal:
    partition = _Arrived(points := points.take(order := points.class_order), order)
    count = len(points)
    without_members = Clustering(
        centres(which, points.key), np.full(count, -1), np.zeros(count), points.picture
    )
    return _score(cue.score, partition, without_members, space, shards)


def _scores_of_shard(shard: Shard, others: Arrays, names: list[str], *scores: LinkValues) -> Arrays:
    by_name = zip(names, scores, strict=True)
    return {name: dealt.placed(np.full(shard.link_count, np.nan)) for name, dealt in by_name} | others


def _all_centres(
    cue: Cue, clustering: Clustering, lone: _Arrived, weights: Floats, space: FaceSpace
) -> Centres:
    centres = Centres.concatenate([clustering.centres, _m_step(cue, lone, weights, space, None).centres])
    return centres.take(np.argsort(centres.key, kind="stable"))
