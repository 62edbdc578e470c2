"""Joins the mentions of one surname into people. Two are one person if their texts and faces both agree."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wdw_core.model.apart import Apart
from wdw_core.model.arrays import Bools, Floats, Ints, best_rows, owners_of, totals_by, unit
from wdw_core.model.centres import Centres
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.identities import ALIKE, PLAINLY_ALIKE, Identities, Mentions
from wdw_core.model.name_ids import Grouping, with_ids
from wdw_core.model.namesakes import Bearers, MentionFaces, faces_of_mentions, find_bearers
from wdw_core.model.shard import is_one_word, last_word
from wdw_core.text.spellings import full_words, may_be_one

NEARLY_ALWAYS = 0.75
"""A mention without a face means the person who has this share of its faces."""
_MOST_COMPARED = 2000
_MORE_THAN_RELATIVES = 1.0
"""The least log-odds for joining two full names. A father and son have alike names, and alike faces."""
_WELL_SUPPORTED = 2.5


@dataclass(frozen=True)
class _Names:
    """A partition's distinct mentions, sorted by key."""

    key: Ints
    count: Ints
    spelling: list[str]


def resolve_names(
    mentions: Mentions, space: FaceSpace, known: Centres | None, apart: Apart, earlier: Identities | None
) -> Identities:
    """Resolves one partition. Only the ids are taken from `earlier`, the last model's table."""
    keys, starts, counts = np.unique(mentions.key, return_index=True, return_counts=True)
    spellings = mentions.spelling[starts].tolist()
    for row in np.unique(
        owners_of(counts)[mentions.spelling != mentions.spelling[np.repeat(starts, counts)]]
    ):
        spellings[row] = _commonest(mentions.spelling[starts[row] : starts[row] + counts[row]])
    faces = faces_of_mentions(mentions, space)
    centres, bearers = faces.centres, find_bearers(faces, known, space)
    owner = np.searchsorted(keys, centres.key)
    head = _heads(_Names(keys, counts, spellings), faces, bearers, apart, space)

    # People are numbered by their leading mention. Namesakes follow, after all the mentions.
    person = np.where(bearers.is_main, owner, len(keys) + np.arange(len(owner)))[head]
    heaviest = best_rows(owner, centres.weight)
    is_usual = ~is_one_word(centres.key) | (
        centres.weight >= NEARLY_ALWAYS * totals_by(owner, centres.weight)
    )
    heaviest, usual = heaviest[is_usual[heaviest]], np.arange(len(keys))
    usual[owner[heaviest]] = person[heaviest]
    names = np.array(spellings, object)
    people = Grouping(keys, np.append(names, names[owner]), usual, person, bearers.chosen_id)
    return with_ids(people, faces, apart.own_ids, earlier, space)


def _commonest(spellings: Floats) -> str:
    counts = Counter(spellings)
    # A tie goes to the spelling that kept its accents and is not all in one case.
    return max(counts, key=lambda text: (counts[text], not text.isascii(), text.istitle(), text))


def _heads(names: _Names, faces: MentionFaces, bearers: Bearers, apart: Apart, space: FaceSpace) -> Ints:
    """Returns for each centre the one that leads its person: (centres,).

    A full name is judged by each of its bearers, and one word by each of its centres.
    """
    centres, bearer, head = faces.centres, bearers.of_centre, np.arange(len(bearers.of_centre))
    owner, is_bare = np.searchsorted(names.key, centres.key), is_one_word(centres.key)
    is_bearer = bearer == head
    # Fuller and commoner mentions lead, and give the name its spelling.
    lengths = np.array([len(spelling) for spelling in names.spelling], int)[owner]
    order = np.lexsort((centres.key, -lengths, -names.count[owner], is_bare, last_word(centres.key)))
    followers: dict[int, list[int]] = defaultdict(list)
    for centre, leader, odds in _alike(centres, order[(is_bearer | is_bare)[order]], is_bearer, space):
        if head[centre] != centre or owner[centre] == owner[leader]:
            continue
        group = [head[leader], *followers[head[leader]]]
        chosen = {bearers.chosen_id[member] for member in (centre, *group)} - {None}
        if len(chosen) > 1 or apart.holds([centres.key[centre]], centres.key[group]):
            continue
        texts = names.spelling[owner[centre]], names.spelling[owner[leader]]
        if may_be_one(*texts) or (
            odds > PLAINLY_ALIKE and _is_nickname(*texts, names.count[owner[centre]], faces.support[centre])
        ):
            head[centre] = head[leader]
            followers[head[leader]].append(centre)
    # A bare surname on some other face stays bare, even if its main face has joined a full name.
    is_left = is_bare & (head == np.arange(len(head)))
    return np.where(is_left, bearer, np.where(is_bare, head, head[bearer]))


def _is_nickname(text: str, other: str, captions: int, support: float) -> bool:
    """Whether two first names on plainly one face are one person's, and not a relative's by mistake.

    The less alike they begin, the more photos it takes: Joe and Joseph, Tom and Thomas, Pepe and José.
    """
    (first, *_, last), (other_first, *_, other_last) = (full_words(name) * 2 for name in (text, other))
    return last == other_last and (
        first[:2] == other_first[:2]
        or (first[0] == other_first[0] and captions > 1)
        or support >= _WELL_SUPPORTED
    )


def _alike(
    centres: Centres, order: Ints, may_lead: Bools, space: FaceSpace
) -> Iterator[tuple[int, int, float]]:
    """Yields each centre in `order` with the earlier ones of its surname that it resembles, best first."""
    faces = unit(centres.sums)
    _, starts, counts = np.unique(last_word(centres.key[order]), return_index=True, return_counts=True)
    for start, count in zip(starts[counts > 1].tolist(), counts[counts > 1].tolist(), strict=True):
        family = order[start : start + count]
        leading = np.flatnonzero(may_lead[family])[:_MOST_COMPARED]
        for first in range(1, count, _MOST_COMPARED):
            places = np.arange(first, min(first + _MOST_COMPARED, count))
            followers, leaders = family[places], family[leading]
            odds = space.log_odds(faces[followers] @ faces[leaders].T, centres.weight[leaders])
            least = np.where(is_one_word(centres.key[followers]), ALIKE, _MORE_THAN_RELATIVES)
            rows, columns = np.nonzero((odds > least[:, None]) & (leading < places[:, None]))
            for hit in np.lexsort((-odds[rows, columns], rows)):
                yield followers[rows[hit]], leaders[columns[hit]], odds[rows[hit], columns[hit]]
