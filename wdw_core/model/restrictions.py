"""The paper's experiments leave out rare names and verbs, and easy documents."""

from dataclasses import replace

import numpy as np

from wdw_core.model.arrays import Ints
from wdw_core.model.options import LearningOptions
from wdw_core.model.shard import NO_VERB, Shard
from wdw_core.pool import Handle, Pool


def restrict(pool: Pool, shards: list[Handle], options: LearningOptions) -> list[Handle]:
    if (options.min_name_count, options.min_verb_count, options.subset) == (1, 1, "all"):
        return shards
    names, verbs = (
        pool.submit(_frequent, [pool.submit(_keys, shard, kind) for shard in shards], fewest)
        for kind, fewest in (("mention", options.min_name_count), ("verb", options.min_verb_count))
    )
    return [pool.submit(_restricted, shard, names, verbs, options.subset) for shard in shards]


def _keys(shard: Shard, kind: str) -> Ints:
    return getattr(shard.pairs, kind)


def _frequent(keys: list[Ints], fewest: int) -> Ints:
    distinct, counts = np.unique(np.concatenate(keys), return_counts=True)
    return distinct[counts >= fewest]


def _restricted(shard: Shard, names: Ints, verbs: Ints, subset: str) -> Shard:
    pairs, links = shard.pairs, shard.links
    left_out = ~np.isin(pairs.mention, names)[links.pair]
    if subset == "multiple":
        left_out |= (shard.documents.person_count * shard.documents.pair_count == 1)[links.document]
    return replace(
        shard,
        pairs=replace(pairs, verb=np.where(np.isin(pairs.verb, verbs), pairs.verb, NO_VERB)),
        forbidden=np.union1d(shard.forbidden, np.flatnonzero(left_out)),
    )
