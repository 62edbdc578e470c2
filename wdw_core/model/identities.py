"""Resolves mentions into identities. Two mentions are one person if their texts and faces both agree."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from wdw_core.keys import key_of, key_of_bytes
from wdw_core.model.arrays import Bools, Floats, Ints, best_rows, row_dots, run_numbers, totals_by, unit
from wdw_core.model.centres import Centres, sum_into_centres
from wdw_core.model.default import PINNED_WEIGHT
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.faces import MIXED_SLOT, slots_by_person
from wdw_core.model.points import Points
from wdw_core.model.shard import is_one_word, last_word
from wdw_core.pool import ArrayRecord
from wdw_core.text.spellings import fold, may_be_one, share_initial_and_surname

# Log-odds that two centres are one person. Matching text has already made that likely.
_ALIKE, _PLAINLY_ALIKE = 0.0, 6.0
_NEARLY_ALWAYS = 0.75
_MOST_COMPARED = 2000

NameArray = Floats
"""(n, 2) of text. Each row is a label: a name and its name_id."""


@dataclass(frozen=True)
class Mentions(Points):
    """One row for each pair. `vector` is the face that it was given, or zeros, and `link` is the pair."""

    spelling: Floats
    confidence: Floats
    is_pinned: Bools
    document: Ints


@dataclass(frozen=True)
class Identities(ArrayRecord):
    """A table from the mentions of one partition, sorted by key, to the people whom they mean."""

    key: Ints
    own: NameArray
    """The label of each mention if it is joined to no other."""
    usual: NameArray
    """The label that each mention gets when no face says otherwise."""
    centres: Centres
    """The faces that each mention was given to, with a centre for each person."""
    centre_labels: NameArray
    certainty: Floats
    """(centres,): the probability that the captions have given the centre the right name."""

    def label(self, mentions: Mentions, space: FaceSpace) -> NameArray:
        labels = np.empty((len(mentions), 2), object)
        known = np.isin(mentions.key, self.key)
        labels[~known] = _name_array([new_label(text) for text in mentions.spelling[~known]])
        row = np.searchsorted(self.key, mentions.key)
        labels[known] = self.usual[row[known]]

        # "Bush" is whoever its face is, and stays "Bush" on a face that is none of them.
        bare = np.flatnonzero(known & is_one_word(mentions.key) & (mentions.confidence > 0))
        labels[bare], best = self.own[row[bare]], np.full(len(bare), _ALIKE)
        for rows, centre in self.centres.of_classes(mentions.key[bare]):
            faces = mentions.vector[bare[rows]].astype(np.float32)
            odds = space.log_odds(row_dots(faces, unit(self.centres.take(centre).sums)))
            better = odds > best[rows]
            best[rows[better]], labels[bare[rows[better]]] = odds[better], self.centre_labels[centre[better]]
        return labels

    def certainty_of(self, mentions: Mentions, space: FaceSpace) -> Floats:
        """For mentions that the model has not learned from: the most confidence that their faces allow."""
        limits, open_rows = np.ones(len(mentions)), np.flatnonzero(mentions.companions.any(axis=1))
        for rows, centre in self.centres.of_classes(mentions.key[open_rows]):
            rows, faces = open_rows[rows], unit(self.centres.take(centre).sums)
            matches = space.log_odds(row_dots(mentions.vector[rows].astype(np.float32), faces)) > _ALIKE
            limits[rows[matches]] = np.minimum(limits[rows], self.certainty[centre])[matches]
        return limits


def new_label(name: str) -> tuple[str, str]:
    return name, key_of_bytes(fold(name).encode())


def resolve_names(mentions: Mentions, space: FaceSpace, earlier: Identities | None = None) -> Identities:
    """Joins the mentions of one partition. Only the ids are taken from `earlier`, the last model's."""
    keys, starts, counts = np.unique(mentions.key, return_index=True, return_counts=True)
    spellings = [_commonest(mentions.spelling[a : a + n]) for a, n in zip(starts, counts, strict=True)]
    centres, certainty = _centres(mentions, space)
    owner = np.searchsorted(keys, centres.key)
    main = np.full(len(keys), -1)
    main[np.unique(owner)] = best_rows(owner, centres.weight)

    # Fuller and commoner mentions lead, and give the name its spelling.
    lengths = np.array([len(spelling) for spelling in spellings], int)
    order = np.lexsort((keys, -lengths, -counts, is_one_word(keys), last_word(keys)))
    head, centre_head = np.arange(len(keys)), owner.copy()
    is_usual = centres.weight >= _NEARLY_ALWAYS * totals_by(owner, centres.weight)
    is_bare, has_joined = is_one_word(keys), np.zeros(len(owner), bool)
    apart = _captioned_together(mentions, keys)
    for centre, leader, odds in _alike(order[main[order] >= 0], keys, centres, owner, main, space):
        mention = owner[centre]
        texts = spellings[mention], spellings[leader]
        is_plain = odds > _PLAINLY_ALIKE and counts[mention] > 1
        if has_joined[centre] or any(head[other] == head[leader] for other in apart[mention]):
            continue
        if may_be_one(*texts) or (is_plain and share_initial_and_surname(*texts)):
            has_joined[centre], centre_head[centre] = True, head[leader]
            if is_usual[centre] or not is_bare[mention]:
                head[mention] = head[leader]
    centre_head = np.where(is_bare[owner], centre_head, head[owner])

    labels = _name_array([*zip(spellings, _ids(keys, spellings, head, order, earlier), strict=True)])
    return Identities(keys, labels, labels[head], centres, labels[centre_head], certainty)


def _captioned_together(mentions: Mentions, keys: Ints) -> defaultdict[int, set[int]]:
    """For each full name, the others of its surname that share a caption with it. They are other people."""
    full = np.flatnonzero(~is_one_word(mentions.key))
    full = full[np.lexsort((last_word(mentions.key[full]), mentions.document[full]))]
    family = run_numbers(mentions.document[full], last_word(mentions.key[full]))
    is_shared = totals_by(family, np.ones(len(full))) > 1
    members = np.searchsorted(keys, mentions.key[full[is_shared]])
    together = defaultdict(set)
    for run in np.split(members, np.flatnonzero(np.diff(family[is_shared])) + 1):
        for mention, other in permutations(set(run.tolist()), 2):
            together[mention].add(other)
    return together


def _name_array(labels: list[tuple[str, str]]) -> NameArray:
    return np.array(labels, object).reshape(-1, 2)


def _commonest(spellings: Floats) -> str:
    if len(spellings) == 1:
        return spellings[0]
    counts = Counter(spellings)
    # A tie goes to the spelling that kept its accents and is not all in one case.
    return max(counts, key=lambda text: (counts[text], not text.isascii(), text.istitle(), text))


def _centres(mentions: Mentions, space: FaceSpace) -> tuple[Centres, Floats]:
    """Returns a centre for each person who bears a mention, and its certainty."""
    pictured = mentions.take(mentions.confidence > 0)
    faces = pictured.vector.astype(np.float32)
    weights = pictured.confidence / totals_by(pictured.picture, np.ones(len(pictured)))
    weights[pictured.is_pinned] *= PINNED_WEIGHT
    slots = slots_by_person(pictured.key, faces, weights, space)
    kept = slots != MIXED_SLOT
    centres, centre = sum_into_centres(pictured.key[kept], slots[kept], faces[kept], weights[kept])
    # The photos of one company are right or wrong together, so they count as one.
    company = np.unique(
        np.column_stack([centre, mentions.company[mentions.confidence > 0][kept]]),
        axis=0,
        return_inverse=True,
    )[1]
    photos = totals_by(company, np.ones(len(company)))
    doubt = np.maximum(1 - totals_by(company, pictured.confidence[kept]) / photos, 1e-6)
    return centres, 1 - np.exp(np.bincount(centre, np.log(doubt) / photos, len(centres.key)))


def _alike(
    order: Ints, keys: Ints, centres: Centres, owner: Ints, main: Ints, space: FaceSpace
) -> Iterator[tuple[int, int, float]]:
    """Yields each centre with the earlier mentions of its surname that it resembles, and the log-odds.

    The best match comes first. A full name is judged by its main centre, and one word by each centre.
    """
    place, faces = np.full(len(keys), -1), unit(centres.sums)
    place[order] = np.arange(len(order))
    judged = np.flatnonzero(is_one_word(centres.key) | (main[owner] == np.arange(len(owner))))
    judged = judged[np.argsort(place[owner[judged]], kind="stable")]
    places = place[owner[judged]]
    _, starts, counts = np.unique(last_word(keys[order]), return_index=True, return_counts=True)
    for start, count in zip(starts[counts > 1].tolist(), counts[counts > 1].tolist(), strict=True):
        leaders = order[start : start + min(count, _MOST_COMPARED)]
        for first in range(start + 1, start + count, _MOST_COMPARED):
            block = slice(*np.searchsorted(places, [first, min(first + _MOST_COMPARED, start + count)]))
            odds = space.log_odds(faces[judged[block]] @ faces[main[leaders]].T)
            rows, columns = np.nonzero((odds > _ALIKE) & (place[leaders] < places[block, None]))
            for hit in np.lexsort((-odds[rows, columns], rows)):
                yield judged[block][rows[hit]], leaders[columns[hit]], odds[rows[hit], columns[hit]]


def _ids(keys: Ints, spellings: list[str], head: Ints, order: Ints, earlier: Identities | None) -> list[str]:
    """Returns each mention's id. A name keeps its id even if another mention now gives its spelling."""
    ids: list[str | None] = [None] * len(keys)
    held: dict[int, str] = {}
    if earlier:
        was_name = earlier.own[:, 1] == earlier.usual[:, 1]
        held = dict(zip(earlier.key[was_name].tolist(), earlier.own[was_name, 1], strict=True))
    heads_first = order[np.argsort(head[order] != order, kind="stable")].tolist()
    for mention in heads_first:
        ids[head[mention]] = ids[head[mention]] or held.get(keys[mention])
    taken = set(ids)
    for mention in heads_first:
        if ids[mention] is None:
            fresh = new_label(spellings[mention])[1]
            while fresh in taken:
                fresh = key_of(fresh)
            ids[mention] = fresh
    return [str(name_id) for name_id in ids]
