"""Recognises names and verbs that no caption gives."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wdw_core.model.arrays import (
    Bools,
    Floats,
    Ints,
    best_rows,
    blocks,
    largest_by,
    pair_numbers,
    row_dots,
    unit,
)
from wdw_core.model.centres import Centres
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.identities import PLAINLY_ALIKE, NameArray
from wdw_core.model.neighbours import NeighbourIndex
from wdw_core.model.poses import VerbModel
from wdw_core.model.shard import NO_VERB, Shard

SURE = 0.9
"""The least probability at which a run goes by the face alone."""
_STRANGERS = 1.5
"""How many faces are of people whom the model has never named, for each that is not."""
_FEWEST_PHOTOS = 50  # A small crawl has met few of the people who might be in a photo.
_WRONG_CAPTIONS, _SURE_PHOTOS = 0.15, 2.5
_WELL_KNOWN_PHOTOS = 3.5
_MOST_WELL_KNOWN = 16_000
"""Every captioned face is compared with them, so their number must not grow with the corpus."""
_BLOCK = 4096
_CENTRES_COMPARED, _WELL_KNOWN_COMPARED = 8, 3
# The chance that a caption gives the verb. Captions often give none, so the action is far likelier.
_LEAST_CHANCE_OF_VERB = 0.25


@dataclass(frozen=True)
class People:
    """All the centres of some people, each with its label and its `Identities.certainty`."""

    centres: Centres
    labels: NameArray
    certainty: Floats
    total_weight: float
    """Of everybody's centres."""


def may_be_sure(weight: Floats, certainty: Floats) -> Bools:
    """False of the centres that cannot give a `SURE` name, whatever the person's others are."""
    return (weight > 1) & (certainty >= SURE)


class FaceClassifier:
    """Names faces by the centres of all names."""

    def __init__(
        self, people: People, merged: Mapping[str, str], space: FaceSpace, queries: int | None
    ) -> None:
        """`merged` maps name_ids to those that they were merged into.

        A run gives about how many `queries` it has. It wants only `SURE` names, so the people who cannot
        reach that are left out, and the rest are indexed.
        """
        weight, ids = people.centres.weight, [merged.get(one, one) for one in people.labels[:, 1]]
        numbers: dict[str, int] = {}
        person = np.array([numbers.setdefault(name_id, len(numbers)) for name_id in ids], int)
        # A few photos may have been wrongly linked, the more so if the name has others of someone else.
        squares = weight**2
        sureness = np.minimum(weight, 1) * squares / np.bincount(person, squares)[person]
        sureness *= 1 - _WRONG_CAPTIONS / np.maximum(squares, 1)
        sureness = np.minimum(np.where(weight > _SURE_PHOTOS, 1, sureness), people.certainty)
        kept = np.flatnonzero(largest_by(person, sureness) >= (0 if queries is None else SURE))
        self._space, self._merged, self._labels = space, merged, people.labels[kept]
        self._person, self._weight, self._sureness = person[kept], weight[kept], sureness[kept]
        self._share = self._weight / (people.total_weight + _FEWEST_PHOTOS)
        directions = np.empty((len(kept), people.centres.means.shape[1]), np.float32)
        for rows in blocks(len(kept), _BLOCK):
            directions[rows] = unit(people.centres.take(kept[rows]).sums)
        lightest_first = np.argsort(self._weight, kind="stable")
        lightest_first = lightest_first[self._weight[lightest_first] >= _WELL_KNOWN_PHOTOS]
        self._well_known = lightest_first[-_MOST_WELL_KNOWN:]
        self._main_centre = dict(zip(self._labels[lightest_first, 1], lightest_first.tolist(), strict=True))
        self._everyone = NeighbourIndex(directions, queries or 1)
        self._well_known_index = NeighbourIndex(directions[self._well_known], queries or 1)

    def recognize(self, faces: Floats, photo: Ints, least_chance: float) -> tuple[NameArray, Floats]:
        """Returns a label or Nones for each face (n, d), and the probability that this is right.

        `photo` (n,) numbers the photos, since nobody is in one twice.
        """
        labels = np.full((len(faces), 2), None)
        if not len(self._labels):
            return labels, np.ones(len(faces))
        centre, chance = self._likeliest(
            faces, *self._everyone.search(self._space.whiten(faces), _CENTRES_COMPARED)
        )
        rows = np.arange(len(faces))
        claims = pair_numbers(photo, self._person[centre])
        given = best_rows(claims, chance)
        given = given[chance[given] >= least_chance]
        labels[given] = self._labels[centre[given]]
        return labels, np.where(np.isin(rows, given), chance, 1 - chance)

    def well_known(self, faces: Floats) -> tuple[NameArray, Floats]:
        """For each face (n, d), the label of the likeliest person with many photos, and that probability.

        The model may have learned from these faces. A caption's mistake then has a light centre of its own.
        """
        if not len(self._well_known):
            return np.full((len(faces), 2), None), np.zeros(len(faces))
        rows, cosines = self._well_known_index.search(self._space.whiten(faces), _WELL_KNOWN_COMPARED)
        centre, chance = self._likeliest(faces, self._well_known[rows], cosines)
        return self._labels[centre], chance

    def is_well_known_as(self, faces: Floats, name_ids: Floats) -> Bools:
        """Whether each face (n, d) is plainly that of its name_id, who has many photos. This is quick."""
        centre = np.array([self._main_centre.get(name_id, -1) for name_id in name_ids.tolist()], int)
        rows, is_known = np.flatnonzero(centre >= 0), np.zeros(len(faces), bool)
        cosines = row_dots(self._space.whiten(faces[rows]), self._everyone.vectors[centre[rows]])
        is_known[rows] = self._space.log_odds(cosines, self._weight[centre[rows]]) > PLAINLY_ALIKE
        return is_known

    def is_one_person(self, name_id: str, other: str) -> bool:
        return self._merged.get(name_id, name_id) == self._merged.get(other, other)

    def _likeliest(self, faces: Floats, centre: Ints, cosines: Floats) -> tuple[Ints, Floats]:
        """Takes each face's nearest centres. Returns one of its likeliest person, with that probability."""
        odds = self._share[centre] * np.exp(self._space.log_odds(cosines, self._weight[centre]))
        odds[~faces[:, :8].any(axis=1)] = 0
        chances = odds / (odds.sum(axis=1, keepdims=True) + _STRANGERS) * self._sureness[centre]
        person, rows = self._person[centre], np.arange(len(faces))
        by_person = np.einsum("nij,nj->ni", person[:, :, None] == person[:, None, :], chances)
        best = by_person.argmax(axis=1)
        return centre[rows, best], by_person[rows, best]


def recognize_verbs(shard: Shard, model: VerbModel) -> Ints:
    """Each person's verb, or NO_VERB."""
    verbs = np.full(len(shard.persons.box), NO_VERB, np.int64)
    persons = np.flatnonzero(shard.persons.shows_action)
    if len(model.verbs) and len(persons):
        chances = model.predict(shard, persons, held_out=False)
        chances[chances < np.maximum(_LEAST_CHANCE_OF_VERB, model.least_chance)] = 0
        verbs[persons] = np.where(chances.any(axis=1), model.verbs[chances.argmax(axis=1)], NO_VERB)
    return verbs


def nearest_classes(vectors: Floats, centres: Centres, null_distance: float) -> Ints:
    """The paper's recognition: the class of the centre nearest each vector (n, d), or 0 for null."""
    if not len(centres.key):
        return np.zeros(len(vectors), np.int64)
    means = centres.means.astype(np.float32)
    distances = 1 - 2 * vectors.astype(np.float32) @ means.T + (means**2).sum(axis=1)
    return np.where(distances.min(axis=1) < null_distance, centres.key[distances.argmin(axis=1)], 0)
