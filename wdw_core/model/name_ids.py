"""Gives each person a name_id: the one that they had before, whatever has become of their spelling."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from wdw_core.keys import key_of
from wdw_core.model.arrays import Floats, Ints, paired_dots, totals_by, unit
from wdw_core.model.centres import Centres
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.identities import ALIKE, Identities, NameArray, new_label
from wdw_core.model.namesakes import MentionFaces
from wdw_core.model.shard import last_word
from wdw_core.text.spellings import mention_key

# A face votes with its photos. These votes decide only where no face does.
_BY_MENTION, _BY_OWN_LABEL = 1e-3, 1e-6


@dataclass(frozen=True)
class Grouping:
    """A partition's people by number. The first ones are the mentions themselves, each joined to no other."""

    key: Ints
    """(mentions,)"""
    spelling: Floats
    """(people,). Numbers beyond the mentions that no centre has are unused."""
    usual: Ints
    """(mentions,): whom each mention means when no face says otherwise."""
    of_centre: Ints
    chosen_id: Floats
    """(centres,): the id that corrections give, or None."""


def with_ids(
    people: Grouping,
    faces: MentionFaces,
    own_ids: dict[int, str],
    earlier: Identities | None,
    space: FaceSpace,
) -> Identities:
    """Ids that corrections gave come first, then the earlier ids by vote, and then new ones."""
    ids = np.full(len(people.spelling), None)
    chosen = np.flatnonzero(people.chosen_id.astype(bool))
    ids[people.of_centre[chosen]] = people.chosen_id[chosen]
    for mention in np.flatnonzero(np.isin(people.key, list(own_ids))):
        ids[mention] = own_ids[people.key[mention]]
    # A chosen id is still free: the person's uncorrected faces may be another centre.
    taken, votes = (
        set(own_ids.values()),
        _votes(people, faces.centres, earlier, space) if earlier else Counter(),
    )
    in_use, chosen_ids = np.union1d(people.usual, people.of_centre), set(people.chosen_id[chosen])
    is_in_use = np.isin(np.arange(len(ids)), in_use)
    for (person, name_id), _ in votes.most_common():
        if ids[person] is None and name_id not in taken and (is_in_use[person] or name_id not in chosen_ids):
            taken.add(name_id)
            ids[person] = name_id
    taken |= chosen_ids | (earlier.ids_in_use() if earlier else set())
    names: dict[str, str] = {}
    # Where corrections have put two spellings under one id, the uncorrected one names it.
    in_use = in_use[np.argsort(np.isin(in_use, people.of_centre[chosen]), kind="stable")]
    for person in (*in_use.tolist(), *np.flatnonzero(~is_in_use[: len(people.key)]).tolist()):
        if ids[person] is None:
            ids[person] = new_label(people.spelling[person])[1]
            while ids[person] in taken:
                ids[person] = key_of(ids[person])
            taken.add(ids[person])
        names.setdefault(ids[person], people.spelling[person])
    labels = np.column_stack([np.array([names.get(name_id) for name_id in ids], object), ids])
    own, centres = labels[: len(people.key)], faces.centres
    return Identities(
        people.key, own, labels[people.usual], centres, labels[people.of_centre], faces.certainty
    )


def _votes(
    people: Grouping, centres: Centres, earlier: Identities, space: FaceSpace
) -> Counter[tuple[int, str]]:
    """How strongly each person claims each earlier id."""
    votes: Counter[tuple[int, str]] = Counter()

    def add(persons: Ints, keys: Ints, labels: NameArray, weights: Floats | float) -> None:
        rows = zip(persons.tolist(), keys.tolist(), labels, np.broadcast_to(weights, len(keys)), strict=True)
        for person, key, (name, name_id), weight in rows:
            # An id that a short name took from a name of another surname is that name's to keep.
            if name == people.spelling[person] or last_word(np.array(mention_key(name))) == last_word(
                np.array(key)
            ):
                votes[person, name_id] += weight

    new, old = _same_faces(centres, earlier.centres, space)
    weights = np.minimum(centres.weight[new], earlier.centres.weight[old])
    add(people.of_centre[new], centres.key[new], earlier.centre_labels[old], weights)
    keys, now, then = np.intersect1d(people.key, earlier.key, assume_unique=True, return_indices=True)
    add(people.usual[now], keys, earlier.usual[then], _BY_MENTION)
    add(now, keys, earlier.own[then], _BY_OWN_LABEL)
    return votes


def _same_faces(centres: Centres, earlier: Centres, space: FaceSpace) -> tuple[Ints, Ints]:
    """Pairs each centre with the earlier ones of its mention that are the same person."""
    new, old = np.hstack([np.zeros((2, 0), int), *map(np.array, earlier.of_classes(centres.key))])
    is_same = np.zeros(len(new), bool)
    if centres.means.shape[1] == earlier.means.shape[1]:
        is_same = space.log_odds(paired_dots(unit(centres.sums), new, unit(earlier.sums), old)) > ALIKE
    # After a change of face model no face matches, but the people still come in the same order.
    has_match = totals_by(np.unique(centres.key[new], return_inverse=True)[1], is_same) > 0
    is_same |= ~has_match & (centres.slot[new] == earlier.slot[old])
    return new[is_same], old[is_same]
