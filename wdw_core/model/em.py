"""EM as map and reduce. Shards and partitions stay with the pool; the caller holds only handles."""

from dataclasses import dataclass
from operator import attrgetter, getitem

import numpy as np

from wdw_core.model.arrays import Floats
from wdw_core.model.candidates import Candidates, Scores, collect, deal, scores_by_link
from wdw_core.model.method import Arrays, Belief, Cue, Fit, Method
from wdw_core.model.shard import Shard
from wdw_core.pool import Handle, Pool

_SETTLED_SHARE = 0.002


@dataclass(frozen=True)
class Iteration:
    objective: float
    changed: int
    """Links that joined or left the best assignments."""
    linked: int


class Learning:
    def __init__(self, pool: Pool, method: Method, shards: list[Handle]) -> None:
        self.pool, self.method, self.shards = pool, method, shards
        self.history: list[Iteration] = []
        self.parameters = method.first_parameters()
        self.beliefs: list[Handle] = [None] * len(shards)
        self.partitions = {cue: self._partition(cue) for cue in method.cues}
        self.fits: dict[Cue, list[Handle]] = {}
        for cue, partitions in self.partitions.items():
            starts = [pool.submit(cue.start, shard) for shard in shards]
            self.fits[cue] = [pool.submit(_first_fit, cue, part, starts) for part in partitions]

    def iterate(self) -> Iteration:
        sums = self.expect()
        self.maximise(sums)
        return self.history[-1]

    @property
    def is_finished(self) -> bool:
        return self.has_converged or len(self.history) >= self.method.most_iterations

    @property
    def has_converged(self) -> bool:
        long_enough = len(self.history) >= self.method.fewest_iterations
        return long_enough and self.history[-1].changed <= _SETTLED_SHARE * self.history[-1].linked

    def expect(self) -> Arrays:
        """Maps the E-step over the shards, and adds up what they report in a fixed order."""
        submit, previous = self.pool.submit, self.beliefs
        scores = [
            [submit(_score, cue, part, fit) for part, fit in zip(parts, self.fits[cue], strict=True)]
            for cue, parts in self.partitions.items()
        ]
        parameters = submit(dict, self.parameters)
        self.beliefs = [
            submit(_expect, self.method, shard, number, scores, parameters)
            for number, shard in enumerate(self.shards)
        ]
        reports = self.pool.gather(
            [submit(_report, *pair) for pair in zip(self.beliefs, previous, strict=True)]
        )
        iterations, sums = zip(*reports, strict=True)
        self.history.append(
            Iteration(*map(sum, zip(*(vars(part).values() for part in iterations), strict=True)))
        )
        return {name: sum(part[name] for part in sums) for name in sums[0]}

    def maximise(self, sums: Arrays) -> None:
        """Reduces every shard's weights into each partition's centres."""
        self.parameters = self.method.next_parameters(sums)
        weights = [self.pool.submit(attrgetter("weights"), belief) for belief in self.beliefs]
        for cue, partitions in self.partitions.items():
            self.fits[cue] = [self.pool.submit(_fit, cue, part, weights) for part in partitions]

    def _partition(self, cue: Cue) -> list[Handle]:
        submit, count = self.pool.submit, len(self.shards)
        dealt = [submit(_deal, cue, shard, number, count) for number, shard in enumerate(self.shards)]
        return [submit(collect, [submit(getitem, hands, index) for hands in dealt]) for index in range(count)]


def _deal(cue: Cue, shard: Shard, number: int, partitions: int) -> list[Candidates]:
    return deal(shard, number, *cue.offer(shard), partitions)


def _first_fit(cue: Cue, candidates: Candidates, starts: list[Floats]) -> Fit:
    return cue.fit(candidates, cue.first_weights(candidates, candidates.pick(starts)))


def _fit(cue: Cue, candidates: Candidates, weights: list[Floats]) -> Fit:
    return cue.fit(candidates, candidates.pick(weights))


def _score(cue: Cue, candidates: Candidates, fit: Fit) -> Scores:
    return Scores(candidates.shard, candidates.link, cue.score(candidates, fit))


def _expect(
    method: Method, shard: Shard, number: int, scores: list[list[Scores]], parameters: Arrays
) -> Belief:
    by_cue = {
        cue.name: scores_by_link(shard, number, parts) for cue, parts in zip(method.cues, scores, strict=True)
    }
    return method.expect(shard, by_cue, parameters)


def _report(belief: Belief, previous: Belief | None) -> tuple[Iteration, Arrays]:
    best = belief.assignments.best
    changed = len(np.setxor1d(best, previous.assignments.best) if previous else best)
    return Iteration(belief.objective, changed, len(best)), belief.sums
