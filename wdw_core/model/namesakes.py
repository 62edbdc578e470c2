"""Clusters the faces of each mention by person, and decides which of those people really bear the name."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from wdw_core.model.arrays import (
    Bools,
    Floats,
    Ints,
    best_rows,
    largest_by,
    most_alike,
    pair_numbers,
    run_numbers,
    totals_by,
    unit,
    widened,
)
from wdw_core.model.centres import Centres, sum_into_centres
from wdw_core.model.default import PINNED_WEIGHT
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.faces import MIXED_SLOT, slots_by_person
from wdw_core.model.identities import PLAINLY_ALIKE, Mentions
from wdw_core.model.shard import last_word

_LEAST_SUPPORT = 2.2
"""It takes three pictures to make a namesake. Two may be a spouse whom the captions do not name."""
_PLAINLY_UNLIKE = -1.5
"""Log-odds below which two centres are two people, and not one person at another age or from the side."""
_UNCLEAR = 0.05
"""What a photo counts, beside its support, in choosing a mention's main centre."""
_FEWEST_REFINED, _REFINEMENTS = 6, 6


@dataclass(frozen=True)
class MentionFaces:
    """The people to whose faces a partition's mentions were given. Each array is (centres,)."""

    centres: Centres
    certainty: Floats
    """The probability that the captions have given the centre the right name."""
    support: Floats
    """The expected number of pictures that show it clearly and name it rightly. A couple's count as one."""
    chosen_id: Floats
    """The namesake that most of its corrected faces are, or None."""
    chosen_share: Floats
    """The share of its faces that are corrected so."""
    former_id: Floats
    """The commonest `former_id` of its pairs, or None."""
    former_share: Floats


@dataclass(frozen=True)
class Bearers:
    """Who really bears each mention. Each array is (centres,)."""

    is_main: Bools
    of_centre: Ints
    """The centre of the person whom each centre stands for. A main centre or a namesake stands for itself."""
    chosen_id: Floats
    """The id that corrections give to the whole centre, or None."""


def faces_of_mentions(mentions: Mentions, space: FaceSpace) -> MentionFaces:
    pictured = mentions.take(mentions.confidence > 0)
    faces = widened(pictured.vector)
    weights = pictured.confidence / totals_by(pictured.picture, np.ones(len(pictured)))
    weights[pictured.is_pinned] *= PINNED_WEIGHT
    slots = slots_by_person(pictured.key, faces, weights, space)
    kept = slots != MIXED_SLOT
    centres, centre = _refined_centres(pictured.key[kept], slots[kept], faces[kept], weights[kept])
    # The photos of one company are right or wrong together, so they count as one.
    company = pair_numbers(centre, mentions.company[mentions.confidence > 0][kept])
    photos, confidence = totals_by(company, np.ones(len(company))), pictured.confidence[kept]
    doubt = np.maximum(1 - totals_by(company, confidence) / photos, 1e-6)
    return MentionFaces(
        centres,
        1 - np.exp(np.bincount(centre, np.log(doubt) / photos, len(centres.key))),
        np.bincount(
            centre, largest_by(company, confidence * pictured.is_clear[kept]) / photos, len(centres.key)
        ),
        *_commonest_ids(centre, pictured.chosen_id[kept]),
        *_commonest_ids(centre, pictured.former_id[kept]),
    )


def _refined_centres(keys: Ints, slots: Ints, faces: Floats, weights: Floats) -> tuple[Centres, Ints]:
    """Runs k-means from these slots. A first centre can begin between two people, and take faces of both."""
    mention = run_numbers(keys)
    rows = np.flatnonzero(
        (largest_by(mention, slots) > 0) & (np.bincount(mention)[mention] > _FEWEST_REFINED)
    )
    slots = slots.copy()
    for _ in range(_REFINEMENTS):
        centres, _ = sum_into_centres(keys[rows], slots[rows], some := faces[rows], weights[rows])
        before, slots[rows] = slots[rows], centres.slot[centres.nearest(keys[rows], some)[0]]
        rows = rows[totals_by(mention[rows], before != slots[rows]) > 0]  # The other mentions have settled.
    return sum_into_centres(keys, slots, faces, weights)


def _commonest_ids(centre: Ints, given: Floats) -> tuple[Floats, Floats]:
    """For each centre, the id that most of its faces were given, or None; and the share of those faces."""
    faces, rows = np.bincount(centre), np.flatnonzero(given.astype(bool))
    ids, share = np.full(len(faces), None), np.zeros(len(faces))
    votes = Counter(zip(centre[rows].tolist(), given[rows], strict=True))
    for (number, name_id), count in sorted(votes.items(), key=lambda vote: (vote[1], vote[0])):
        ids[number], share[number] = name_id, count / faces[number]
    return ids, share


def find_bearers(faces: MentionFaces, known: Centres | None, space: FaceSpace) -> Bearers:
    """A centre that bears no name is a profile, another age or a mistake, and goes to the nearest that does.

    `known` has the faces of the best-known people.
    """
    centres, directions = faces.centres, unit(faces.centres.sums)
    mention, everyone = run_numbers(centres.key), np.arange(len(centres.key))

    def best_supported(is_eligible: Bools) -> Bools:
        rank = np.where(is_eligible, faces.support + _UNCLEAR * centres.weight, -1)
        return np.isin(everyone, best_rows(mention, rank))

    def nearest_bearer(rows: Ints) -> tuple[Ints, Floats]:
        nearest, cosines = centres.take(is_bearer).nearest(centres.key[rows], directions[rows])
        return np.flatnonzero(is_bearer)[nearest], cosines

    is_bearer, has_support = best_supported(everyone >= 0), faces.support >= _LEAST_SUPPORT
    supported = np.flatnonzero(has_support)
    has_support[supported] = ~_is_somebody_elses(centres.take(supported), known, space)
    candidates = np.flatnonzero(has_support & ~is_bearer & (totals_by(mention, has_support & is_bearer) > 0))
    for slot in range(MIXED_SLOT):  # A namesake's own second centre must be compared with the first.
        rows = candidates[centres.slot[candidates] == slot]
        is_bearer[rows] = space.log_odds(nearest_bearer(rows)[1]) < _PLAINLY_UNLIKE

    # One corrected face takes a stray centre along, but not a person who has other photos of their own.
    is_chosen = faces.chosen_share > np.where(is_bearer, 0.5, 0)
    is_main = best_supported(~is_chosen)
    is_bearer |= is_chosen | is_main
    bearer = everyone.copy()
    bearer[~is_bearer] = nearest_bearer(np.flatnonzero(~is_bearer))[0]
    return Bearers(is_main, bearer, np.where(is_chosen, faces.chosen_id, np.array(None)))


def _is_somebody_elses(centres: Centres, known: Centres | None, space: FaceSpace) -> Bools:
    """Whether each face has more photos under an unrelated name, so that these captions are mistaken."""
    if known is None or not len(known.key):
        return np.zeros(len(centres.key), bool)
    nearest, cosine = most_alike(unit(centres.sums), unit(known.sums))
    is_unrelated = last_word(known.key[nearest]) != last_word(centres.key)
    return is_unrelated & (known.weight[nearest] > centres.weight) & (space.log_odds(cosine) > PLAINLY_ALIKE)
