"""Gives each person a name_id: the one that they had before, whatever has become of their spelling."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wdw_core.keys import key_of
from wdw_core.model.arrays import Floats, Ints, pair_numbers, paired_dots, unit
from wdw_core.model.centres import Centres
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.identities import ALIKE, Identities, NameArray, name_array, new_label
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
    ids, everyone = np.full(len(people.spelling), None), np.arange(len(people.spelling))
    is_meant = np.isin(everyone, np.union1d(people.usual, people.of_centre))
    old_ids = earlier.ids_in_use() if earlier else set()

    chosen = np.flatnonzero(people.chosen_id.astype(bool))
    ids[people.of_centre[chosen]], chosen_ids = people.chosen_id[chosen], set(people.chosen_id[chosen])
    # Once a model has used a split's id, the id follows its faces like any other.
    own_ids = {key: name_id for key, name_id in own_ids.items() if name_id not in old_ids}
    for mention in np.flatnonzero(np.isin(people.key, list(own_ids))):
        ids[mention] = own_ids[people.key[mention]]

    # A chosen id can still be won: the person's uncorrected faces may be another centre.
    taken = set(own_ids.values())
    for person, name_id in _claims(people, faces, earlier, space) if earlier else ():
        if ids[person] is None and name_id not in taken and (name_id not in chosen_ids or is_meant[person]):
            taken.add(name_id)
            ids[person] = name_id
    taken |= chosen_ids | old_ids

    # The first person with an id names it: the uncorrected before the corrected, and joined mentions last.
    is_chosen, is_joined = (
        np.isin(everyone, people.of_centre[chosen]),
        ~is_meant & (everyone < len(people.key)),
    )
    names: dict[str, str] = {}
    for group in (is_meant & ~is_chosen, is_chosen, is_joined):
        for person in np.flatnonzero(group & ~ids.astype(bool)).tolist():
            ids[person] = name_id = _new_id(people.spelling[person], taken)
            taken.add(name_id)
        names = (
            dict(zip(ids[group][::-1].tolist(), people.spelling[group][::-1].tolist(), strict=True)) | names
        )
    labels = np.column_stack([np.array([*map(names.get, ids.tolist())], object), ids])
    own, centres = labels[: len(people.key)], faces.centres
    return Identities(
        people.key, own, labels[people.usual], centres, labels[people.of_centre], faces.certainty
    )


def _new_id(spelling: str, taken: set[str]) -> str:
    name_id = new_label(spelling)[1]
    while name_id in taken:
        name_id = key_of(name_id)
    return name_id


def _claims(
    people: Grouping, faces: MentionFaces, earlier: Identities, space: FaceSpace
) -> Iterator[tuple[int, str]]:
    """Each person with each earlier id that they claim, those with the most votes first."""
    votes = []

    def add(persons: Ints, keys: Ints, labels: NameArray, weights: Floats | float) -> None:
        # An id that a short name took from a name of another surname is that name's to keep.
        counts = labels[:, 0] == people.spelling[persons]
        old_keys = np.array([mention_key(name) for name in labels[~counts, 0]], np.int64)
        counts[~counts] = last_word(old_keys) == last_word(keys[~counts])
        votes.append((persons[counts], labels[counts, 1], np.broadcast_to(weights, len(keys))[counts]))

    centres, former = faces.centres, np.flatnonzero(faces.former_id.astype(bool))
    if len(former):  # The faces of two face models cannot be compared, so the photos vote.
        names = {name_id: name for name, name_id in (*earlier.usual, *earlier.centre_labels)}
        labels = name_array([(names.get(name_id, ""), name_id) for name_id in faces.former_id[former]])
        add(
            people.of_centre[former],
            centres.key[former],
            labels,
            (centres.weight * faces.former_share)[former],
        )
    else:
        new, old = _same_faces(centres, earlier.centres, space)
        weights = np.minimum(centres.weight[new], earlier.centres.weight[old])
        add(people.of_centre[new], centres.key[new], earlier.centre_labels[old], weights)
    keys, now, then = np.intersect1d(people.key, earlier.key, assume_unique=True, return_indices=True)
    add(people.usual[now], keys, earlier.usual[then], _BY_MENTION)
    add(now, keys, earlier.own[then], _BY_OWN_LABEL)
    persons, ids, weights = map(np.concatenate, zip(*votes, strict=True))
    claim = pair_numbers(persons, np.fromiter(map(hash, ids.tolist()), np.int64, len(ids)))
    first = np.unique(claim, return_index=True)[1]
    order = first[np.lexsort((first, -np.bincount(claim, weights)))]
    return zip(persons[order].tolist(), ids[order].tolist(), strict=True)


def _same_faces(centres: Centres, earlier: Centres, space: FaceSpace) -> tuple[Ints, Ints]:
    """Pairs each centre with the earlier ones of its mention that are the same person."""
    new, old = np.hstack([np.zeros((2, 0), int), *map(np.array, earlier.of_classes(centres.key))])
    is_same = np.zeros(len(new), bool)
    if centres.means.shape[1] == earlier.means.shape[1]:
        is_same = space.log_odds(paired_dots(unit(centres.sums), new, unit(earlier.sums), old)) > ALIKE
    return new[is_same], old[is_same]
