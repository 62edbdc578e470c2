"""The EM loop (section 3 of the paper) as map and reduce.

This is the only file of the model that submits work. The arithmetic is in the `Method` and its cues.
Shards and partitions stay with the pool, and the caller holds only handles.
"""

from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass
from operator import attrgetter, getitem

import numpy as np

from wdw_core.model.arrays import Floats
from wdw_core.model.centres import Centres, Clustering
from wdw_core.model.face_space import FaceSpace, fit_face_space, one_face_a_name
from wdw_core.model.global_model import GlobalModel
from wdw_core.model.lookalikes import best_known
from wdw_core.model.method import Arrays, Cue, Method, Posterior
from wdw_core.model.options import LearningOptions
from wdw_core.model.points import LinkValues, Points, merged, points_of, values_of_shard
from wdw_core.model.poses import examples_of
from wdw_core.model.shard import Shard, frequent_keys
from wdw_core.pool import Handle, Pool

Scorer = Callable[[Points, Clustering, FaceSpace], Floats]

_TOLERANCE = 0.003
"""EM has converged when the objective moves by no more than this for each link that is made."""


@dataclass(frozen=True)
class Iteration:
    objective: float
    changed: int
    """The number of links that joined or left the best assignments."""
    linked: int


class Inference:
    """Runs the E-step with the centres, prior and global model that it has been given."""

    def __init__(
        self, pool: Pool, method: Method, shards: list[Handle], space: Handle, prior: Floats
    ) -> None:
        self.pool, self.method, self.shards, self.space, self.prior = pool, method, shards, space, prior
        self.partitions = {
            cue.name: regroup(pool, [pool.submit(_points, cue, *each, space) for each in enumerate(shards)])
            for cue in method.cues
        }
        self.clusterings: dict[str, list[Handle]] = {cue.name: [None] * len(shards) for cue in method.cues}
        self.posteriors: list[Handle] = [None] * len(shards)
        self.global_model: Handle = pool.submit(GlobalModel)
        self._global_scores: list[Handle] = [{}] * len(shards)
        self._scores: list[Handle] = []

    def e_step(self) -> tuple[Iteration, Arrays]:
        """Scores each partition's points, then assigns each shard's links.

        Returns the shards' progress and their statistics for the prior, added up in a fixed order.
        """
        submit, previous = self.pool.submit, self.posteriors
        self._scores = self._scored(
            {cue.name: (cue, cue.score) for cue in self.method.cues}, self._global_scores
        )
        pairs = zip(self.shards, self._scores, strict=True)
        self.posteriors = [submit(self.method.e_step, *pair, self.prior) for pair in pairs]
        reports = [submit(_report, *pair) for pair in zip(self.posteriors, previous, strict=True)]
        iterations, statistics = zip(*self.pool.gather(reports), strict=True)
        total = Iteration(*map(sum, zip(*map(astuple, iterations), strict=True)))
        return total, {name: np.sum([part[name] for part in statistics], axis=0) for name in statistics[0]}

    def use_centres(self, cue: str, centres: list[Handle]) -> None:
        """Takes each partition's centres from a stored model, which these shards had no part in."""
        pairs = zip(self.partitions[cue], centres, strict=True)
        self.clusterings[cue] = [self.pool.submit(_without_members, *pair) for pair in pairs]

    def use_global_model(self, model: Handle) -> None:
        self.global_model = model
        self._global_scores = [
            self.pool.submit(GlobalModel.scores, model, shard, self.space) for shard in self.shards
        ]

    def release_centres(self) -> None:
        """Frees the workers' memory. No E-step can follow."""
        self.partitions, self.clusterings, self._global_scores, self._scores = {}, {}, [], []

    def _scored(self, scorers: Mapping[str, tuple[Cue, Scorer]], others: list[Handle]) -> list[Handle]:
        """Scores each partition's points. Returns each shard's scores by name, together with its `others`."""
        submit = self.pool.submit
        scores = [
            [submit(_score, score, *pair, self.space) for pair in self._with_clusterings(cue)]
            for cue, score in scorers.values()
        ]
        return [
            submit(_scores_of_shard, number, shard, list(scorers), scores, others[number])
            for number, shard in enumerate(self.shards)
        ]

    def _with_clusterings(self, cue: Cue) -> list[tuple[Handle, Handle]]:
        return list(zip(self.partitions[cue.name], self.clusterings[cue.name], strict=True))


class Learning(Inference):
    """Runs EM. It always starts afresh, so that the answer depends on the corpus and not on its history."""

    def __init__(self, pool: Pool, method: Method, shards: list[Handle], described: Handle = None) -> None:
        """Makes the first centres: the paper's step 1. With --actions, `described` has the `Descriptions`."""
        space = pool.submit(fit_face_space, [pool.submit(one_face_a_name, shard) for shard in shards])
        super().__init__(pool, method, shards, space, method.initial_prior)
        self._described, self.global_model = described, pool.submit(GlobalModel, None, None, described)
        self.history: list[Iteration] = []
        for cue in method.cues:
            self._update_centres(cue, [pool.submit(method.initial_weights, cue, shard) for shard in shards])

    def iterate(self) -> Iteration:
        """Runs the paper's steps 2 and 3 once."""
        if len(self.history) in self.method.fits_global_model_after:
            self._fit_global_model()
        iteration, statistics = self.e_step()
        self.m_step(statistics)
        self.history.append(iteration)
        return iteration

    def m_step(self, statistics: Arrays) -> None:
        """Updates the prior from the E-step's statistics, and the centres from its weights."""
        self.prior = self.method.update_prior(self.prior, statistics)
        weights = [self.pool.submit(attrgetter("weights"), posterior) for posterior in self.posteriors]
        for cue in self.method.cues:
            self._update_centres(cue, weights)

    def discount_circular_evidence(self) -> None:
        """Runs after the last iteration, so that confidence does not rest on what EM itself has assumed."""
        scorers = {f"independent {cue.name}": (cue, cue.independent_score) for cue in self.method.cues}
        each = zip(self.shards, self.posteriors, self._scored(scorers, self._scores), strict=True)
        self.posteriors = [self.pool.submit(self.method.with_independent_scores, *one) for one in each]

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

    def _update_centres(self, cue: Cue, weights: list[Handle]) -> None:
        self.clusterings[cue.name] = [
            self.pool.submit(_m_step, cue, *pair, weights, self.space) for pair in self._with_clusterings(cue)
        ]

    def _fit_global_model(self) -> None:
        submit = self.pool.submit
        known = [submit(best_known, clustering) for clustering in self.clusterings.get("face", [])]
        pairs = zip(self.shards, self.posteriors, strict=True) if self.method.fits_verb_model else ()
        examples = [submit(examples_of, *pair, self._described) for pair in pairs]
        self.use_global_model(submit(GlobalModel.fit, known, examples, self._described))


def regroup(pool: Pool, by_shard: list[Handle]) -> list[Handle]:
    """Shuffles the shards' points into as many partitions, each of which holds whole classes."""
    count = len(by_shard)
    splits = [pool.submit(Points.split, points, count) for points in by_shard]
    return [pool.submit(merged, [pool.submit(getitem, split, n) for split in splits]) for n in range(count)]


def restrict(pool: Pool, shards: list[Handle], options: LearningOptions) -> list[Handle]:
    """Leaves out rare names and verbs, and easy documents, as the paper's experiments do."""
    if (options.min_name_count, options.min_verb_count, options.subset) == (1, 1, "all"):
        return shards
    mentions = [pool.submit(attrgetter("pairs.mention"), shard) for shard in shards]
    all_verbs = [pool.submit(attrgetter("pairs.verb"), shard) for shard in shards]
    names = pool.submit(frequent_keys, mentions, options.min_name_count)
    verbs = pool.submit(frequent_keys, all_verbs, options.min_verb_count)
    return [pool.submit(Shard.restricted, shard, names, verbs, options.subset) for shard in shards]


# These tasks run on the workers. They carry values between shards and partitions.


def _points(cue: Cue, number: int, shard: Shard, space: FaceSpace) -> Points:
    return points_of(shard, number, *cue.vectors(shard, space))


def _score(score: Scorer, points: Points, clustering: Clustering, space: FaceSpace) -> LinkValues:
    return LinkValues(points.shard, points.link, score(points, clustering, space).astype(np.float32))


def _scores_of_shard(
    number: int, shard: Shard, cues: list[str], scores: list[list[LinkValues]], others: Arrays
) -> Arrays:
    by_cue = (values_of_shard(number, parts, np.full(shard.link_count, np.nan)) for parts in scores)
    return dict(zip(cues, by_cue, strict=True)) | others


def _m_step(
    cue: Cue, points: Points, previous: Clustering | None, weights: list[Floats], space: FaceSpace
) -> Clustering:
    return cue.m_step(points, points.pick(weights), space, previous)


def _without_members(points: Points, centres: Centres) -> Clustering:
    return Clustering(centres, np.full(len(points), -1), np.zeros(len(points)), points.picture)


def _report(posterior: Posterior, previous: Posterior | None) -> tuple[Iteration, Arrays]:
    best = posterior.assignments.best
    changed = len(np.setxor1d(best, previous.assignments.best) if previous else best)
    return Iteration(posterior.objective, changed, len(best)), posterior.statistics
