"""The paper's data points: descriptors, each under a class (a name or a verb) that it may belong to.

Centres are made in partitions, each of which holds whole classes. A descriptor goes from its shard to its
partition once. After that only numbers travel: each link's weight one way, and its score the other.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wdw_core.model.arrays import (
    Bools,
    Columns,
    Floats,
    Ints,
    best_rows,
    halved,
    run_numbers,
    scrambled,
    totals_by,
)
from wdw_core.model.shard import Shard, last_word
from wdw_core.pool.map_reduce import Spread, derived, numbered
from wdw_core.pool.shuffle import Deal
from wdw_core.text.spellings import WORD_BITS

Partition = tuple[int, int]
"""A partition's number, and how many partitions there are."""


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

    @property
    def class_order(self) -> Ints:
        """Sorts by class. A class's pictures are shuffled, so its first rows are a sample."""
        return np.lexsort((scrambled(self.copy_group), self.key))

    def is_lone(self, order: Ints, weights: Floats) -> Bools:
        """In `class_order`: whether each point's class has one picture, and no correction's weight."""
        keys = self.key[order]
        classes, pictures = run_numbers(keys), run_numbers(keys, self.copy_group[order])
        is_new = np.diff(pictures, prepend=-1)
        return (totals_by(classes, is_new) == 1) & (totals_by(classes, weights[order] > 1.001) == 0)

    def to_shards(self, values: Floats, shards: int) -> Deal:
        """Sends a value (points, ...) back to each point's link."""
        return Deal(LinkValues(self.link, values), self.shard, shards)


@dataclass(frozen=True)
class LinkValues(Columns):
    """Values that come back to a shard, each with the row that it belongs to."""

    link: Ints
    values: Floats

    def placed(self, out: Floats) -> Floats:
        """Fills `out` (links, ...) where there are values, and returns it."""
        out[self.link] = self.values
        return out


def points_of(shard: Shard, number: int, links: Ints, keys: Ints, vectors: Floats) -> Points:
    document, origin = shard.links.document[links], np.full(len(links), number, np.int32)
    groups, name_sets = shard.documents.copy_group[document], shard.name_sets[document]
    companions = shard.companions[shard.links.pair[links]]
    return Points(keys, halved(vectors), groups, name_sets, companions, origin, links.astype(np.int32))


def partition_of(keys: Ints, count: int) -> Ints:
    """Returns each class's partition. It is a range of keys, and names with one surname stay together."""
    return last_word(keys) * count >> WORD_BITS


def partitions(count: int) -> Spread:
    """Each `Partition` of so many."""
    return derived(_partition, numbered(count), count)


def _partition(number: int, count: int) -> Partition:
    return number, count


def keys_of_partition(number: int, count: int) -> tuple[int, int]:
    """The partition's first and last possible key."""
    first, after = (-(-(edge << WORD_BITS) // count) << 2 * WORD_BITS for edge in (number, number + 1))
    return first, after - 1


def to_partitions(rows: Any, keys: Ints, count: int) -> Deal:
    return Deal(rows, partition_of(keys, count), count)
