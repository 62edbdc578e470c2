"""The paper's data points: descriptors, each under a class (a name or a verb) that it may belong to.

Centres are made in partitions, each of which holds whole classes. A descriptor goes from its shard to its
partition once. After that only numbers travel: each link's weight one way, and its score the other.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wdw_core.model.arrays import Columns, Floats, Ints, best_rows, run_numbers, scrambled
from wdw_core.model.shard import Shard, last_word
from wdw_core.pool import ArrayRecord


@dataclass(frozen=True)
class Points(Columns):
    """One row for each link."""

    key: Ints
    """The key of the class."""
    vector: Floats
    """(points, d), in float16."""
    copy_group: Ints
    name_set: Ints
    """See `Shard.name_sets`."""
    companions: Ints
    """See `Shard.companions`."""
    shard: Ints
    link: Ints

    def __len__(self) -> int:
        return len(self.key)

    @property
    def picture(self) -> Ints:
        """Numbers the pictures of each class in a partition: (points,). Copies share a number."""
        return run_numbers(self.key, self.copy_group)

    @property
    def company(self) -> Ints:
        """(points,): the companion that the point's class has most often, or else its own picture.

        The points of one class and company cannot tell the two names apart, however many they are.
        """
        rows, columns = np.nonzero(self.companions)
        others, company = self.companions[rows, columns], self.copy_group.copy()
        both = scrambled(self.key[rows]) + scrambled(others) / 2
        _, which, counts = np.unique(both, return_inverse=True, return_counts=True)
        best = best_rows(rows, counts[which] + scrambled(others))
        company[rows[best]] = others[best]
        return company

    def pick(self, values_by_shard: list[Floats]) -> Floats:
        """Returns each point's value (points,), given an array (links,) for each shard."""
        values = np.zeros(len(self))
        for shard, shard_values in enumerate(values_by_shard):
            here = self.shard == shard
            values[here] = shard_values[self.link[here]]
        return values

    def split(self, partitions: int) -> list[Self]:
        partition = partition_of(self.key, partitions)
        return [self.take(np.flatnonzero(partition == number)) for number in range(partitions)]


@dataclass(frozen=True)
class LinkValues(ArrayRecord):
    """A value for each of a partition's points, with the shard and link to which it goes back."""

    shard: Ints
    link: Ints
    values: Floats


def points_of(shard: Shard, number: int, links: Ints, keys: Ints, vectors: Floats) -> Points:
    document, origin = shard.links.document[links], np.full(len(links), number, np.int32)
    groups, name_sets = shard.documents.copy_group[document], shard.name_sets[document]
    vectors = vectors.astype(np.float16, copy=False)
    companions = shard.companions[shard.links.pair[links]]
    return Points(keys, vectors, groups, name_sets, companions, origin, links.astype(np.int32))


def partition_of(keys: Ints, partitions: int) -> Ints:
    """Returns each class's partition. Names with one surname stay together."""
    return last_word(keys) % partitions


def merged(parts: list[Points]) -> Points:
    """Makes a partition, sorted by class. A class's pictures are shuffled, so its first rows are a sample."""
    points = type(parts[0]).concatenate(parts)
    return points.take(np.lexsort((scrambled(points.copy_group), points.key)))


def values_of_shard(number: int, partitions: list[LinkValues], out: Floats) -> Floats:
    """Fills `out` (links, ...) with the values that the partitions have for one shard, and returns it."""
    for partition in partitions:
        here = partition.shard == number
        out[partition.link[here]] = partition.values[here]
    return out
