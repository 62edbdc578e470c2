"""Turns the linked mentions of all shards into people, on any pool."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow.compute as pc

from wdw_core.corrections.decisions import Decisions
from wdw_core.learning.shards import Keys, LoadedShard
from wdw_core.learning.stored_model import StoredModel
from wdw_core.model import short_names
from wdw_core.model.apart import Apart, KeyPairs, captioned_together
from wdw_core.model.arrays import Ints, Texts, halved, owners_of, totals_by
from wdw_core.model.assignments import Assignments
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.global_model import GlobalModel
from wdw_core.model.identities import Identities, Mentions, NameArray
from wdw_core.model.joining import resolve_names
from wdw_core.model.points import LinkValues, Partition, partitions, to_partitions
from wdw_core.model.shard import is_one_word
from wdw_core.pool.map_reduce import MapReduce, Shared, Spread, derived, numbered
from wdw_core.pool.shuffle import Deal
from wdw_core.text.spellings import WORD_BITS, mention_key
from wdw_core.workspace.columns import numbers
from wdw_core.workspace.tables import StoredTable


class Naming:
    """Deals the mentions to partitions, and brings their labels back.

    `loaded` and `found` are each shard with its assignments, and `former` has its `former_ids`.
    """

    def __init__(
        self, steps: MapReduce, loaded: Spread, found: Spread, former: Spread, space: Shared
    ) -> None:
        self._steps, self._loaded, self._found, self._space = steps, loaded, found, space
        self._count = count = len(loaded)
        self._mentions = steps.map(_mentions, numbered(count), loaded, found, former, space, count)

    def by_new_names(
        self, model: StoredModel, global_model: Shared, decisions: Shared, last: StoredModel | None
    ) -> Spread:
        """Stores the people in `model`, with the ids of the `last` one. Returns each shard's labels."""
        steps, space, every = self._steps, self._space, partitions(self._count)
        apart = steps.reduce(_apart, steps.map(_captioned_together, self._loaded), decisions)
        names, sounds = steps.map(_resolved, every, self._mentions, space, global_model, apart, last)
        longer = steps.map(_longer_names, names, steps.reduce(_all_sounds, sounds), self._count)
        joins = steps.map(short_names.find_joins, names, longer, space, apart)
        names = derived(short_names.with_joins, names, joins, steps.reduce(_all_joins, joins, last))
        return self._of_shards(steps.map(_store_and_label, model, every, names, self._mentions, space))

    def by_stored_names(self, model: StoredModel) -> tuple[Spread, Spread]:
        """Also returns the assignments. A new photo of a couple is no surer than those that the model saw."""
        labels, limits = self._steps.map(
            _stored_labels, model, partitions(self._count), self._mentions, self._space
        )
        return self._of_shards(labels), self._steps.map(_limited, self._loaded, self._found, limits)

    def _of_shards(self, labels: Spread) -> Spread:
        return self._steps.map(_labels_of_shard, self._loaded, self._found, labels)


def former_ids(loaded: LoadedShard, last_pairs: StoredTable | None, keys: Keys) -> Texts:
    """The id that each pair had in the last result if it had a face, or else None."""
    if not last_pairs:
        return np.full(len(loaded.pairs), None)
    rows = last_pairs.read(keys, ["document_id", "mention", "name_id", "person"]).drop_null()
    documents = loaded.document_ids.take(owners_of(loaded.shard.documents.pair_count))
    then = pc.binary_join_element_wise(rows["document_id"], rows["mention"], " ")
    now = pc.binary_join_element_wise(documents, loaded.pairs["mention"], " ")
    return numbers(rows["name_id"].take(pc.index_in(now, then.combine_chunks())))


def _mentions(
    number: int, loaded: LoadedShard, found: Assignments, former: Texts, space: FaceSpace, partitions: int
) -> Deal:
    """Deals out a shard's mentions, each with the face that it was given."""
    shard, count = loaded.shard, len(loaded.pairs)
    best = found.best[shard.persons.has_face[shard.links.person[found.best]]]
    pair, person = shard.links.pair[best], shard.links.person[best]
    faces = np.zeros((count, len(space.mean)), np.float16)
    confidence, is_clear = np.zeros(count), np.zeros(count, bool)
    faces[pair], confidence[pair] = halved(space.whiten(shard.persons.face[person])), found.marginals[best]
    is_clear[pair] = shard.persons.is_clear[person]
    groups = shard.documents.copy_group[owners_of(shard.documents.pair_count)]
    key, text, chosen_id = (numbers(loaded.pairs[name]) for name in ("key", "mention", "chosen_id"))
    points = key, faces, groups, groups, shard.companions, np.full(count, number), np.arange(count)
    is_pinned = np.isin(np.arange(count), shard.links.pair[shard.pinned])
    return to_partitions(
        Mentions(*points, text, confidence, is_clear, is_pinned, chosen_id, former), key, partitions
    )


def _captioned_together(loaded: LoadedShard) -> KeyPairs:
    # A name that a correction adds may be another spelling of one in the caption.
    captioned, document = numbers(loaded.pairs["captioned"]), owners_of(loaded.shard.documents.pair_count)
    return captioned_together(numbers(loaded.pairs["key"])[captioned], document[captioned])


def _apart(together: Iterable[KeyPairs], decisions: Decisions) -> Apart:
    splits = [(mention_key(str(split.name)), split) for split in decisions.splits]
    parted = {(key, mention_key(other)) for key, split in splits for other in split.mentions}
    own_ids = {key: str(split.name_id) for key, split in splits}
    return Apart(parted.union(*together), decisions.roster.row_of_key, own_ids)


def _resolved(
    partition: Partition,
    mentions: Mentions,
    space: FaceSpace,
    model: GlobalModel,
    apart: Apart,
    last: StoredModel | None,
) -> tuple[Identities, Ints]:
    earlier = last.names(partition) if last else None
    names = resolve_names(mentions.take(mentions.class_order), space, model.known, apart, earlier)
    return names, short_names.sounds_of(names)


def _all_sounds(sounds: Iterable[Ints]) -> Ints:
    """Partitions are ranges of keys, so these are sorted."""
    return np.concatenate(list(sounds))


def _longer_names(names: Identities, sounds: Ints, partitions: int) -> Deal:
    longer = short_names.longer_names(names, sounds)
    return to_partitions(longer, longer.sound << WORD_BITS, partitions)


def _all_joins(joins: Iterable[list[short_names.Join]], last: StoredModel | None) -> short_names.Joins:
    return short_names.Joins.of(joins, lambda ids: last.names_of(ids) if last else ())


def _store_and_label(
    model: StoredModel, partition: Partition, names: Identities, mentions: Mentions, space: FaceSpace
) -> Deal:
    model.write_names(partition, names)
    return mentions.to_shards(names.label(mentions, space), partition[1])


def _stored_labels(
    model: StoredModel, partition: Partition, mentions: Mentions, space: FaceSpace
) -> tuple[Deal, Deal]:
    names, shards = model.names(partition, mentions.key), partition[1]
    labels, limits = names.label(mentions, space), names.certainty_of(mentions, space)
    return mentions.to_shards(labels, shards), mentions.to_shards(limits, shards)


def _limited(loaded: LoadedShard, found: Assignments, limits: LinkValues) -> Assignments:
    links = loaded.shard.links
    return found.limited(links, limits.placed(np.ones(len(loaded.pairs)))[links.pair])


def _labels_of_shard(loaded: LoadedShard, found: Assignments, dealt: LinkValues) -> NameArray:
    """Nobody is in a photo twice, so one word stays itself where another face has the name that it joined."""
    labels, links = dealt.placed(np.empty((len(loaded.pairs), 4), object)), loaded.shard.links
    pair, document = links.pair[found.best], links.document[found.best]
    is_joined = is_one_word(numbers(loaded.pairs["key"])[pair]) & (labels[pair, 1] != labels[pair, 3])
    is_near = totals_by(document, is_joined) > 0
    faces = Counter(zip(document[is_near], labels[pair[is_near], 1], strict=True))
    for one, its_document in zip(pair[is_joined], document[is_joined], strict=True):
        if faces[its_document, labels[one, 1]] > 1:
            labels[one, :2] = labels[one, 2:]
    return labels[:, :2].copy()
