"""Recognises names and verbs in a photo that has no caption."""

import numpy as np

from wdw_core.model.arrays import Floats, Ints, best_rows, unit
from wdw_core.model.centres import Centres
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.poses import VerbModel
from wdw_core.model.shard import NO_VERB, Shard

_STRANGERS = 1.5
"""How many faces are of people whom the model has never named, for each that is not."""
_FEWEST_PHOTOS = 50  # A small crawl has met few of the people who might be in a photo.
_WRONG_CAPTIONS, _SURE_PHOTOS = 0.15, 2.5
_LEAST_CHANCE_OF_NAME = 0.62
# The chance that a caption gives the verb. Captions often give none, so the action is far likelier.
_LEAST_CHANCE_OF_VERB = 0.25
_LEAST_LIFT = 1.4


class FaceClassifier:
    """Names faces by the centres of all names. `names` (centres,) gives each centre's name as a number."""

    def __init__(self, names: Ints, centres: Centres, space: FaceSpace) -> None:
        self.names, self.space, self.weight, self.faces = names, space, centres.weight, unit(centres.sums)
        # A few photos may have been wrongly linked, the more so if the name has others of someone else.
        squares = self.weight**2
        sureness = np.minimum(self.weight, 1) * squares / np.bincount(names, squares)[names]
        sureness *= 1 - _WRONG_CAPTIONS / np.maximum(squares, 1)
        self.is_rightly_named = np.where(self.weight > _SURE_PHOTOS, 1, sureness)
        self.share = self.weight / (self.weight.sum() + _FEWEST_PHOTOS)

    def recognize(self, shard: Shard) -> tuple[Ints, Floats]:
        """Returns each person's name or -1, and the probability that this is right. The shard is a photo."""
        persons = shard.persons
        names, chances = np.full(len(persons.box), -1), np.zeros(len(persons.box))
        for person in np.flatnonzero(persons.has_face) if len(self.names) else ():
            cosines = self.faces @ self.space.whiten(persons.face[person])
            odds = self.share * np.exp(self.space.log_odds(cosines, self.weight))
            odds = odds / (odds.sum() + _STRANGERS)
            by_name = np.bincount(self.names, odds * self.is_rightly_named)
            names[person], chances[person] = by_name.argmax(), by_name.max()
        is_given = np.zeros(len(names), bool)
        is_given[best_rows(names + 1, chances)] = True  # Nobody is in a photo twice.
        is_given &= chances >= _LEAST_CHANCE_OF_NAME
        return np.where(is_given, names, -1), np.where(is_given, chances, 1 - chances)


def recognize_verbs(shard: Shard, model: VerbModel) -> Ints:
    """Each person's verb, or NO_VERB."""
    verbs = np.full(len(shard.persons.box), NO_VERB, np.int64)
    persons = np.flatnonzero(shard.persons.has_skeleton)
    if len(model.verbs) and len(persons):
        chances = model.predict(shard, persons, held_out=False)
        chances[chances < np.maximum(_LEAST_CHANCE_OF_VERB, _LEAST_LIFT * model.rate)] = 0
        verbs[persons] = np.where(chances.any(axis=1), model.verbs[chances.argmax(axis=1)], NO_VERB)
    return verbs


def nearest_classes(vectors: Floats, centres: Centres, null_distance: float) -> Ints:
    """The paper's recognition: the class of the centre nearest each vector (n, d), or 0 for null."""
    if not len(centres.key):
        return np.zeros(len(vectors), np.int64)
    means = centres.means.astype(np.float32)
    distances = 1 - 2 * vectors.astype(np.float32) @ means.T + (means**2).sum(axis=1)
    return np.where(distances.min(axis=1) < null_distance, centres.key[distances.argmin(axis=1)], 0)
