"""Links regrouped by their class (a name or a verb), which is how centres are made and kept.

Descriptors go to their class's partition once. After that only numbers travel: each link's weight one
way, its score the other.
"""

from dataclasses import dataclass
from operator import getitem
from typing import Self

import numpy as np

from wdw_core.model.arrays import Floats, Ints, run_numbers, scrambled
from wdw_core.model.shard import Shard, last_word
from wdw_core.pool import ArrayRecord, Handle, Pool


@dataclass(frozen=True)
class Candidates(ArrayRecord):
    """Persons who may belong to a class, one for each link."""

    key: Ints
    vector: Floats
    """(candidates, d), in float16."""
    copy_group: Ints
    cast: Ints
    """The same for captions with the same names."""
    shard: Ints
    link: Ints

    def __len__(self) -> int:
        return len(self.key)

    def take(self, rows: Ints) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @property
    def picture(self) -> Ints:
        """In a partition: a number for each picture of each class, shared by its copies."""
        return run_numbers(self.key, self.copy_group)

    def pick(self, values_by_shard: list[Floats]) -> Floats:
        """Each candidate's value, out of every shard's values by link."""
        values = np.zeros(len(self))
        for shard, shard_values in enumerate(values_by_shard):
            here = self.shard == shard
            values[here] = shard_values[self.link[here]]
        return values


@dataclass(frozen=True)
class Scores(ArrayRecord):
    """A partition's answers on their way back to the shards."""

    shard: Ints
    link: Ints
    values: Floats


def candidates_of(shard: Shard, number: int, links: Ints, keys: Ints, vectors: Floats) -> Candidates:
    groups, origin = (
        shard.documents.copy_group[shard.links.document[links]],
        np.full(len(links), number, np.int32),
    )
    return Candidates(
        keys,
        vectors.astype(np.float16, copy=False),
        groups,
        shard.casts[shard.links.document[links]],
        origin,
        links.astype(np.int32),
    )


def partition_of(keys: Ints, partitions: int) -> Ints:
    """Names with one surname stay together."""
    return last_word(keys) % partitions


def regroup(pool: Pool, by_shard: list[Handle]) -> list[Handle]:
    """Each shard's candidates -> as many partitions."""
    count = len(by_shard)
    dealt = [pool.submit(_deal, candidates, count) for candidates in by_shard]
    return [pool.submit(_collect, [pool.submit(getitem, hands, n) for hands in dealt]) for n in range(count)]


def returned(values: Floats, number: int, partitions: list[Scores]) -> Floats:
    """Fills in the answers that belong to one shard."""
    for scores in partitions:
        here = scores.shard == number
        values[scores.link[here]] = scores.values[here]
    return values


def _deal(candidates: Candidates, partitions: int) -> list[Candidates]:
    partition = partition_of(candidates.key, partitions)
    return [candidates.take(np.flatnonzero(partition == number)) for number in range(partitions)]


def _collect(dealt: list[Candidates]) -> Candidates:
    """Sorted by class. Within a class the pictures come by chance, so its first rows are a sample."""
    joined = type(dealt[0])(*map(np.concatenate, zip(*(vars(part).values() for part in dealt), strict=True)))
    return joined.take(np.lexsort((scrambled(joined.copy_group), joined.key)))
