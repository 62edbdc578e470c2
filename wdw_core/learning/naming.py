"""Turns the linked mentions of all shards into people, on any pool."""

from collections import Counter
from collections.abc import Callable
from operator import attrgetter

import numpy as np
import pyarrow.compute as pc

from wdw_core.corrections.decisions import Decisions
from wdw_core.learning.shards import LoadedShard
from wdw_core.learning.stored_model import StoredModel
from wdw_core.model import short_names
from wdw_core.model.apart import Apart, KeyPairs, captioned_together
from wdw_core.model.arrays import Floats, owners_of, totals_by
from wdw_core.model.assignments import Assignments
from wdw_core.model.em import regroup
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.identities import Identities, Mentions, NameArray
from wdw_core.model.joining import resolve_names
from wdw_core.model.points import LinkValues, values_of_shard
from wdw_core.model.shard import Shard, is_one_word
from wdw_core.pool import Handle, Pool
from wdw_core.text.spellings import mention_key
from wdw_core.workspace.columns import numbers
from wdw_core.workspace.tables import KeyRange, StoredTable

PerMention = Callable[[Identities, Mentions, FaceSpace], Floats]


class Naming:
    """Holds the mentions by partition.

    `loaded` and `found` are each shard with its assignments, and `former` has its `former_ids`.
    """

    def __init__(
        self, pool: Pool, loaded: list[Handle], found: list[Handle], former: list[Handle], space: Handle
    ) -> None:
        self._pool, self._space = pool, space
        by_shard = enumerate(zip(loaded, found, former, strict=True))
        self._mentions = regroup(pool, [pool.submit(_mentions, n, *parts, space) for n, parts in by_shard])
        self._together = [pool.submit(_captioned_together, one) for one in loaded]

    def stored_names(self, model: StoredModel) -> list[Handle]:
        count = len(self._mentions)
        return [self._pool.submit(model.names, (number, count)) for number in range(count)]

    def new_names(self, global_model: Handle, decisions: Decisions, last: StoredModel | None) -> list[Handle]:
        """Returns each partition's `Identities`. They take their ids from the `last` model."""
        submit, space = self._pool.submit, self._space
        known, apart = submit(attrgetter("known"), global_model), submit(_apart, self._together, decisions)
        earlier = self.stored_names(last) if last else [None] * len(self._mentions)
        pairs = zip(self._mentions, earlier, strict=True)
        names = [submit(resolve_names, mentions, space, known, apart, old) for mentions, old in pairs]
        old_ids = [submit(Identities.ids_in_use, old) for old in earlier] if last else []
        sounds = submit(np.concatenate, [submit(short_names.sounds_of, part) for part in names])
        sent = [submit(short_names.longer_names, part, sounds) for part in names]
        joins = [submit(short_names.find_joins, part, sent, space, apart) for part in names]
        held = [submit(short_names.joined_among, ids, joins) for ids in old_ids]
        return [submit(short_names.with_joins, part, joins, held) for part in names]

    def labels(self, names: list[Handle], loaded: list[Handle], found: list[Handle]) -> list[Handle]:
        """Returns the labels of each shard's pairs."""
        labels = self._by_partition(Identities.label, names)
        by_shard = enumerate(zip(loaded, found, strict=True))
        return [self._pool.submit(_labels_of_shard, number, *pair, labels) for number, pair in by_shard]

    def limited(self, names: list[Handle], shards: list[Handle], found: list[Handle]) -> list[Handle]:
        """A new photo of a couple is no surer than those that the model was learned from."""
        limits = self._by_partition(Identities.certainty_of, names)
        by_shard = enumerate(zip(shards, found, strict=True))
        return [self._pool.submit(_limited, number, *pair, limits) for number, pair in by_shard]

    def _by_partition(self, function: PerMention, names: list[Handle]) -> list[Handle]:
        pairs = zip(names, self._mentions, strict=True)
        return [self._pool.submit(_link_values, function, *pair, self._space) for pair in pairs]


def former_ids(loaded: LoadedShard, last_pairs: StoredTable | None, key_range: KeyRange) -> Floats:
    """The id that each pair had in the last result if it had a face, or else None."""
    if not last_pairs:
        return np.full(len(loaded.pairs), None)
    rows = last_pairs.read(key_range, ["document_id", "mention", "name_id", "person"]).drop_null()
    documents = loaded.document_ids.take(owners_of(loaded.shard.documents.pair_count))
    then = pc.binary_join_element_wise(rows["document_id"], rows["mention"], " ")
    now = pc.binary_join_element_wise(documents, loaded.pairs["mention"], " ")
    return numbers(rows["name_id"].take(pc.index_in(now, then.combine_chunks())))


def _mentions(
    number: int, loaded: LoadedShard, found: Assignments, former: Floats, space: FaceSpace
) -> Mentions:
    """Lists a shard's mentions, each with the face that it was given."""
    shard, count = loaded.shard, len(loaded.pairs)
    best = found.best[shard.persons.has_face[shard.links.person[found.best]]]
    pair, person = shard.links.pair[best], shard.links.person[best]
    faces = np.zeros((count, len(space.mean)), np.float16)
    confidence, is_clear = np.zeros(count), np.zeros(count, bool)
    faces[pair], confidence[pair] = space.whiten(shard.persons.face[person]), found.marginals[best]
    is_clear[pair] = shard.persons.is_clear[person]
    groups = shard.documents.copy_group[owners_of(shard.documents.pair_count)]
    key, text, chosen_id = (numbers(loaded.pairs[name]) for name in ("key", "mention", "chosen_id"))
    points = key, faces, groups, groups, shard.companions, np.full(count, number), np.arange(count)
    is_pinned = np.isin(np.arange(count), shard.links.pair[shard.pinned])
    return Mentions(*points, text, confidence, is_clear, is_pinned, chosen_id, former)


def _captioned_together(loaded: LoadedShard) -> KeyPairs:
    # A name that a correction adds may be another spelling of one in the caption.
    captioned, document = numbers(loaded.pairs["captioned"]), owners_of(loaded.shard.documents.pair_count)
    return captioned_together(numbers(loaded.pairs["key"])[captioned], document[captioned])


def _apart(together: list[KeyPairs], decisions: Decisions) -> Apart:
    splits = [(mention_key(str(split.name)), split) for split in decisions.splits]
    parted = {(key, mention_key(other)) for key, split in splits for other in split.mentions}
    own_ids = {key: str(split.name_id) for key, split in splits}
    return Apart(parted.union(*together), decisions.roster.row_of_key, own_ids)


def _link_values(function: PerMention, names: Identities, mentions: Mentions, space: FaceSpace) -> LinkValues:
    return LinkValues(mentions.shard, mentions.link, function(names, mentions, space))


def _limited(number: int, shard: Shard, found: Assignments, partitions: list[LinkValues]) -> Assignments:
    limits = values_of_shard(number, partitions, np.ones(len(shard.pairs.mention)))
    return found.limited(shard.links, limits[shard.links.pair])


def _labels_of_shard(
    number: int, loaded: LoadedShard, found: Assignments, partitions: list[LinkValues]
) -> NameArray:
    """Nobody is in a photo twice, so one word stays itself where another face has the name that it joined."""
    labels, links = (
        values_of_shard(number, partitions, np.empty((len(loaded.pairs), 4), object)),
        loaded.shard.links,
    )
    pair, document = links.pair[found.best], links.document[found.best]
    is_joined = is_one_word(numbers(loaded.pairs["key"])[pair]) & (labels[pair, 1] != labels[pair, 3])
    is_near = totals_by(document, is_joined) > 0
    faces = Counter(zip(document[is_near], labels[pair[is_near], 1], strict=True))
    for one, its_document in zip(pair[is_joined], document[is_joined], strict=True):
        if faces[its_document, labels[one, 1]] > 1:
            labels[one, :2] = labels[one, 2:]
    return labels[:, :2].copy()
