"""Links regrouped by their class (a name or a verb), which is how centres are made and kept.

Descriptors go to their class's partition once. After that only numbers travel: each link's weight one
way, its score the other.
"""

from dataclasses import dataclass

import numpy as np

from wdw_core.model.arrays import Floats, Ints, scrambled
from wdw_core.model.shard import Shard


@dataclass(frozen=True)
class Candidates:
    """Persons who may belong to a class, one for each link."""

    key: Ints
    vector: Floats
    """(candidates, d), in float16."""
    copy_group: Ints
    shard: Ints
    link: Ints

    def __len__(self) -> int:
        return len(self.key)

    def take(self, rows: Ints) -> "Candidates":
        return Candidates(*(column[rows] for column in vars(self).values()))

    def pick(self, values_by_shard: list[Floats]) -> Floats:
        """Each candidate's value, out of every shard's values by link."""
        values = np.zeros(len(self))
        for shard, shard_values in enumerate(values_by_shard):
            here = self.shard == shard
            values[here] = shard_values[self.link[here]]
        return values


@dataclass(frozen=True)
class Scores:
    """A partition's scores on their way back to the shards."""

    shard: Ints
    link: Ints
    values: Floats


def deal(
    shard: Shard, number: int, links: Ints, keys: Ints, vectors: Floats, partitions: int
) -> list[Candidates]:
    """One shard's candidates, for each partition."""
    groups = shard.documents.copy_group[shard.links.document[links]]
    origin = np.full(len(links), number, np.int32)
    candidates = Candidates(
        keys, vectors.astype(np.float16, copy=False), groups, origin, links.astype(np.int32)
    )
    return [candidates.take(np.flatnonzero(keys % partitions == index)) for index in range(partitions)]


def collect(dealt: list[Candidates]) -> Candidates:
    """One partition, by class. Within a class the order is by chance, so its first rows are a sample."""
    joined = Candidates(*map(np.concatenate, zip(*(vars(part).values() for part in dealt), strict=True)))
    return joined.take(np.lexsort((scrambled(joined.copy_group), joined.key)))


def scores_by_link(shard: Shard, number: int, partitions: list[Scores]) -> Floats:
    """(links, ...), NaN where a link had no candidate."""
    values = np.full((shard.link_count, *partitions[0].values.shape[1:]), np.nan)
    for scores in partitions:
        here = scores.shard == number
        values[scores.link[here]] = scores.values[here]
    return values
