"""Joins a name to a longer one with another last word: "Xi" to "Xi Jinping", "Kim Dae" to "Kim Dae-jung".

The two lie in different partitions. So each partition first sends out its people whom some short name might
mean, then finds the joins of its own short names, and last applies the joins of all partitions.
"""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, replace
from itertools import chain
from math import log
from typing import Self

import numpy as np

from wdw_core.keys import key_of
from wdw_core.model.apart import Apart
from wdw_core.model.arrays import Bools, Columns, Floats, Ints, is_in_sorted, ranks_of, totals_by, unit
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.identities import Identities, Identity, NameArray, relabelled
from wdw_core.model.joining import NEARLY_ALWAYS
from wdw_core.model.shard import first_word, is_one_word, last_word
from wdw_core.text.spellings import WORD_BITS, are_one_generation, full_words, mention_key

_ALIKE = 2.0
"""The least log-odds for a join. A first name says less than a surname does."""
_MOST_SENT = 100  # from one partition, for one short name


@dataclass(frozen=True)
class NamedCentres(Columns):
    sound: Ints
    """The short name's key, without the field for its letters."""
    key: Ints
    spelling: Floats
    label: NameArray
    face: Floats
    weight: Floats


@dataclass(frozen=True)
class Join:
    key: int
    """The short name's."""
    centre: int
    """Its row in its partition."""
    short: Identity
    long: Identity
    is_whole: bool
    """Whether the short name is this person's wherever it stands, and not only on these faces."""
    short_leads: bool
    """Whether the person takes the short name's spelling."""


def sounds_of(names: Identities) -> Ints:
    return np.unique(names.centres.key >> WORD_BITS)


def longer_names(names: Identities, sounds: Ints) -> NamedCentres:
    """The partition's people whose name has a short form among the sorted `sounds`, once for each form."""
    centres = names.centres
    rows, sound = _short_forms(names, np.flatnonzero(_is_typical(names) & ~is_one_word(centres.key)))
    order = np.lexsort((-centres.weight[rows], sound))
    order = order[ranks_of(np.unique(sound, return_counts=True)[1]) < _MOST_SENT]
    order = order[is_in_sorted(sound[order], sounds)]
    return _named_centres(names, rows[order], sound[order])


def find_joins(names: Identities, longer: NamedCentres, space: FaceSpace, apart: Apart) -> list[Join]:
    """Joins each of the partition's short names to the longer name whose face is most like its own."""
    centres, sound = names.centres, names.centres.key >> WORD_BITS
    longer = longer.take(np.lexsort((longer.key, longer.sound)))
    is_bare, joins = is_one_word(centres.key), []
    is_usual = centres.weight >= NEARLY_ALWAYS * totals_by(names.owner, centres.weight)
    rows = np.flatnonzero((is_bare | _is_typical(names)) & np.isin(sound, longer.sound))
    short = _named_centres(names, rows, sound[rows])
    starts, stops = (np.searchsorted(longer.sound, short.sound, side) for side in ("left", "right"))
    for one, row in enumerate(rows.tolist()):
        if is_bare[row] and len(full_words(short.label[one, 0])) > 1:  # It has joined as a surname.
            continue
        other = _best_match(short, one, longer, range(starts[one], stops[one]), space, apart)
        if other is not None:
            join = Join(
                short.key[one],
                row,
                short=tuple(short.label[one]),
                long=tuple(longer.label[other]),
                is_whole=is_usual[row] or not is_bare[row],
                short_leads=not is_bare[row] and short.weight[one] > longer.weight[other],
            )
            joins.append(join)
    return joins


def _best_match(
    short: NamedCentres, one: int, longer: NamedCentres, candidates: range, space: FaceSpace, apart: Apart
) -> int | None:
    """The row of the longer name that holds the short name in row `one`, and has the most alike face."""
    faces = longer.face[candidates.start : candidates.stop].astype(np.float32)
    # Of many people with one first name, some look alike by chance.
    odds = space.log_odds(faces @ short.face[one].astype(np.float32)) - log(len(candidates))
    for other in candidates.start + np.argsort(-odds, kind="stable")[: np.count_nonzero(odds > _ALIKE)]:
        is_part = _is_part_of(short.spelling[one], longer.spelling[other])
        if is_part and not apart.holds([short.key[one]], [longer.key[other]]):
            return other
    return None


@dataclass(frozen=True)
class Joins:
    """The joins of all partitions, as the labels that they give."""

    joined: dict[str, Identity]
    freed: dict[str, Identity]

    @classmethod
    def of(cls, joins: Iterable[list[Join]], held_among: Callable[[set[str]], Container[str]]) -> Self:
        """`held_among` tells which of some ids the last model used."""
        whole = sorted(
            (join for join in chain(*joins) if join.is_whole), key=lambda join: (join.key, join.centre)
        )
        ids = {label[1] for join in whole for label in (join.short, join.long)}
        return cls(*_joined_labels(whole, held_among(ids)))


def with_joins(names: Identities, own: list[Join], every: Joins) -> Identities:
    """Applies the joins to a partition, which found those in `own`."""
    joined, freed = every.joined, every.freed
    usual, of_centres = (relabelled(labels, joined) for labels in (names.usual, names.centre_labels))
    # One word is joined face by face. On its other faces it stays a person of its own.
    is_bare = is_one_word(names.centres.key)
    is_left = is_bare & (names.centre_labels[:, 0] == names.own[names.owner, 0])
    of_centres[is_left] = relabelled(names.centre_labels[is_left], freed)
    for join in own:
        if is_bare[join.centre]:
            of_centres[join.centre] = joined.get(join.long[1], join.long)
    return replace(names, own=relabelled(names.own, freed), usual=usual, centre_labels=of_centres)


def _joined_labels(
    joins: list[Join], held: Container[str]
) -> tuple[dict[str, Identity], dict[str, Identity]]:
    """The label of each joined id; and new labels for the mentions whose id has passed to the other name."""
    joined: dict[str, Identity] = {}
    members: dict[str, list[str]] = {}
    freed = {}
    for join in joins:
        short, long = (joined.get(label[1], label) for label in (join.short, join.long))
        (name, name_id), (other_name, other_id) = (short, long) if join.short_leads else (long, short)
        if name_id == other_id:
            continue
        group = [member for one in (name_id, other_id) for member in members.pop(one, [one])]
        if other_id in held and name_id not in held:  # The person keeps the id that users know.
            name_id, freed[other_id] = other_id, (other_name, key_of(other_id))
        members[name_id] = group
        joined |= dict.fromkeys(group, (name, name_id))
    return joined, freed


def _is_typical(names: Identities) -> Bools:
    """Whether each centre has most of its mention's faces, or is a namesake's."""
    weight, is_namesake = names.centres.weight, names.centre_labels[:, 1] != names.usual[names.owner, 1]
    return (weight > totals_by(names.owner, weight) / 2) | is_namesake


def _short_forms(names: Identities, rows: Ints) -> tuple[Ints, Ints]:
    """Repeats each centre's row for every short form of its name. Returns the rows and the forms' sounds."""
    first, last = first_word(names.centres.key[rows]), last_word(names.centres.key[rows])
    first_name_alone, reversed_name = first << WORD_BITS | first, first << WORD_BITS | last
    middle = [
        (row, mention_key(form) >> WORD_BITS)
        for row, text in zip(rows.tolist(), names.own[names.owner[rows], 0], strict=True)
        if text.count(" ") + text.count("-") > 1
        for form in _middle_forms(text)
    ]
    middle_rows, middle_sounds = np.array(middle, np.int64).reshape(-1, 2).T
    return np.r_[rows, rows, middle_rows], np.r_[first_name_alone, reversed_name, middle_sounds]


def _middle_forms(name: str) -> list[str]:
    """'Enrique Peña Nieto' -> 'enrique pena' and 'pena'."""
    words = full_words(name)
    return [form for word in words[1:-1] for form in (f"{words[0]} {word}", word)]


def _named_centres(names: Identities, rows: Ints, sound: Ints) -> NamedCentres:
    centres, spellings = names.centres.take(rows), names.own[names.owner[rows], 0]
    faces = unit(centres.sums).astype(np.float16)
    return NamedCentres(sound, centres.key, spellings, names.centre_labels[rows], faces, centres.weight)


def _is_part_of(short: str, long: str) -> bool:
    words = full_words(short)
    return {*words} <= {*full_words(long)} and (len(words) == 1 or are_one_generation(short, long))
