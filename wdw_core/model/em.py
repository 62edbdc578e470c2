"""EM as map and reduce. Shards and partitions stay with the pool; the caller holds only handles."""

from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from wdw_core.model.arrays import Floats
from wdw_core.model.candidates import Candidates, Scores, candidates_of, regroup, returned
from wdw_core.model.centres import Centres, Fit
from wdw_core.model.face_space import FaceSpace, fit_face_space, one_face_a_name
from wdw_core.model.method import Arrays, Belief, Cue, GlobalModel, Method
from wdw_core.model.shard import Shard
from wdw_core.pool import Handle, Pool

_TOLERANCE = 0.003
"""Of the objective, for each link made."""


@dataclass(frozen=True)
class Iteration:
    objective: float
    changed: int
    """Links that joined or left the best assignments."""
    linked: int


class Inference:
    """The E-step over shards, against whatever centres, prior and digest it has been given."""

    def __init__(
        self, pool: Pool, method: Method, shards: list[Handle], space: Handle, prior: Floats
    ) -> None:
        self.pool, self.method, self.shards, self.space, self.prior = pool, method, shards, space, prior
        self.partitions = {
            cue.name: regroup(
                pool, [pool.submit(_candidates, cue, *shard, space) for shard in enumerate(shards)]
            )
            for cue in method.cues
        }
        self.fits: dict[str, list[Handle]] = {cue.name: [None] * len(shards) for cue in method.cues}
        self.beliefs: list[Handle] = [None] * len(shards)
        self.global_model: Handle = pool.submit(GlobalModel)
        self._global_scores: list[Handle] = [{}] * len(shards)

    def use_centres(self, cue: str, centres: list[Handle]) -> None:
        """Each partition's centres from a stored model, which the shards had no part in."""
        self.fits[cue] = [
            self.pool.submit(_unfitted, *pair) for pair in zip(self.partitions[cue], centres, strict=True)
        ]

    def use_global_model(self, global_model: Handle) -> None:
        self.global_model = global_model
        self._global_scores = [
            self.pool.submit(self.method.global_scores, shard, global_model, self.space)
            for shard in self.shards
        ]

    def release_centres(self) -> None:
        """Makes room on the workers. No E-step can follow."""
        self.partitions, self.fits, self._global_scores = {}, {}, []

    def expect(self) -> tuple[Iteration, Arrays]:
        """Maps the E-step over the shards, and adds up what they report in a fixed order."""
        submit, previous = self.pool.submit, self.beliefs
        scores = [
            [
                submit(_score, cue, candidates, fit, self.space)
                for candidates, fit in zip(self.partitions[cue.name], self.fits[cue.name], strict=True)
            ]
            for cue in self.method.cues
        ]
        self.beliefs = [
            submit(_expect, self.method, number, shard, scores, self._global_scores[number], self.prior)
            for number, shard in enumerate(self.shards)
        ]
        reports = self.pool.gather(
            [submit(_report, *pair) for pair in zip(self.beliefs, previous, strict=True)]
        )
        iterations, sums = zip(*reports, strict=True)
        total = Iteration(*map(sum, zip(*(vars(part).values() for part in iterations), strict=True)))
        return total, {name: np.sum([part[name] for part in sums], axis=0) for name in sums[0]}


class Learning(Inference):
    """Always starts afresh, so that the answer depends on the corpus and not on its history."""

    def __init__(self, pool: Pool, method: Method, shards: list[Handle]) -> None:
        space = pool.submit(fit_face_space, [pool.submit(one_face_a_name, shard) for shard in shards])
        super().__init__(pool, method, shards, space, method.first_prior)
        self.history: list[Iteration] = []
        for cue in method.cues:
            self._reduce(cue, [pool.submit(method.start, cue, shard) for shard in shards])

    def iterate(self) -> Iteration:
        if len(self.history) in self.method.fits_global_model_after:
            self.use_global_model(self.method.global_model(self.pool, self.shards, self.beliefs, self.fits))
        iteration, sums = self.expect()
        self.history.append(iteration)
        self.prior = self.method.next_prior(self.prior, sums)
        weights = [self.pool.submit(attrgetter("weights"), belief) for belief in self.beliefs]
        for cue in self.method.cues:
            self._reduce(cue, weights)
        return iteration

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

    def _reduce(self, cue: Cue, weights: list[Handle]) -> None:
        """Every shard's weights, into each partition's centres."""
        self.fits[cue.name] = [
            self.pool.submit(_fit, cue, candidates, weights, self.space, previous)
            for candidates, previous in zip(self.partitions[cue.name], self.fits[cue.name], strict=True)
        ]


def _candidates(cue: Cue, number: int, shard: Shard, space: FaceSpace) -> Candidates:
    return candidates_of(shard, number, *cue.vectors(shard, space))


def _fit(
    cue: Cue, candidates: Candidates, weights: list[Floats], space: FaceSpace, previous: Fit | None
) -> Fit:
    return cue.fit(candidates, candidates.pick(weights), space, previous)


def _unfitted(candidates: Candidates, centres: Centres) -> Fit:
    return Fit(centres, np.full(len(candidates), -1), np.zeros(len(candidates)), candidates.picture)


def _score(cue: Cue, candidates: Candidates, fit: Fit, space: FaceSpace) -> Scores:
    return Scores(candidates.shard, candidates.link, cue.score(candidates, fit, space).astype(np.float32))


def _expect(
    method: Method,
    number: int,
    shard: Shard,
    scores: list[list[Scores]],
    global_scores: Arrays,
    prior: Floats,
) -> Belief:
    by_cue = {
        cue.name: returned(np.full(shard.link_count, np.nan), number, parts)
        for cue, parts in zip(method.cues, scores, strict=True)
    }
    return method.expect(shard, by_cue | global_scores, prior)


def _report(belief: Belief, previous: Belief | None) -> tuple[Iteration, Arrays]:
    best = belief.assignments.best
    changed = len(np.setxor1d(best, previous.assignments.best) if previous else best)
    return Iteration(belief.objective, changed, len(best)), belief.sums
