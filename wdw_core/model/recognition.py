"""Recognises names and verbs that no caption gives."""

from collections.abc import Mapping

import numpy as np

from wdw_core.model.arrays import Floats, Ints, best_rows, largest_by, unit
from wdw_core.model.centres import Centres
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.identities import Identities, NameArray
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
_CENTRES_COMPARED = 8
# The chance that a caption gives the verb. Captions often give none, so the action is far likelier.
_LEAST_CHANCE_OF_VERB = 0.25


class FaceClassifier:
    """Names faces by the centres of all names."""

    def __init__(
        self,
        names: Identities,
        merged: Mapping[str, str],
        space: FaceSpace,
        least_chance: float,
        for_many: bool,
    ) -> None:
        """`merged` maps name_ids to those that they were merged into.

        With `for_many`, the centres that cannot reach `least_chance` are left out, and the rest are indexed.
        """
        weight, ids = names.centres.weight, [merged.get(one, one) for one in names.centre_labels[:, 1]]
        person = np.unique(np.array(ids, str), return_inverse=True)[1]
        # A few photos may have been wrongly linked, the more so if the name has others of someone else.
        squares = weight**2
        sureness = np.minimum(weight, 1) * squares / np.bincount(person, squares)[person]
        sureness *= 1 - _WRONG_CAPTIONS / np.maximum(squares, 1)
        sureness = np.minimum(np.where(weight > _SURE_PHOTOS, 1, sureness), names.certainty)
        kept = np.flatnonzero(largest_by(person, sureness) >= (least_chance if for_many else 0))
        self._space, self._least_chance, self._labels = space, least_chance, names.centre_labels[kept]
        self._person, self._weight, self._sureness = person[kept], weight[kept], sureness[kept]
        self._merged = merged
        self._share = self._weight / (weight.sum() + _FEWEST_PHOTOS)
        self._index = NeighbourIndex(unit(names.centres.take(kept).sums), is_exact=not for_many)

    def recognize(self, faces: Floats, photo: Ints) -> tuple[NameArray, Floats]:
        """Returns a label or Nones for each face (n, d), and the probability that this is right.

        `photo` (n,) numbers the photos, since nobody is in one twice.
        """
        labels = np.full((len(faces), 2), None)
        if not len(self._labels):
            return labels, np.ones(len(faces))
        centre, chance = self._likeliest(faces)
        rows = np.arange(len(faces))
        claims = np.unique(np.column_stack([photo, self._person[centre]]), axis=0, return_inverse=True)[1]
        given = best_rows(claims, chance)
        given = given[chance[given] >= self._least_chance]
        labels[given] = self._labels[centre[given]]
        return labels, np.where(np.isin(rows, given), chance, 1 - chance)

    def well_known(self, faces: Floats) -> tuple[NameArray, Floats]:
        """For each face (n, d), the label of the likeliest person with many photos, and that probability.

        The model may have learned from these faces. A caption's mistake then has a light centre of its own.
        """
        if not len(self._labels):
            return np.full((len(faces), 2), None), np.zeros(len(faces))
        centre, chance = self._likeliest(faces, _WELL_KNOWN_PHOTOS)
        return self._labels[centre], chance

    def is_one_person(self, name_id: str, other: str) -> bool:
        return self._merged.get(name_id, name_id) == self._merged.get(other, other)

    def _likeliest(self, faces: Floats, least_weight: float = 0) -> tuple[Ints, Floats]:
        """For each face, a centre of its likeliest person, and that person's probability."""
        centre, cosines = self._index.search(self._space.whiten(faces), _CENTRES_COMPARED)
        odds = self._share[centre] * np.exp(self._space.log_odds(cosines, self._weight[centre]))
        odds[~faces.any(axis=1, keepdims=True) | (self._weight[centre] < least_weight)] = 0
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
