"""Mentions, and the table that says which person each one means."""

from dataclasses import dataclass

import numpy as np

from wdw_core.keys import key_of_bytes
from wdw_core.model.arrays import Bools, Floats, Ints, row_dots, unit
from wdw_core.model.centres import Centres
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.points import Points
from wdw_core.model.shard import is_one_word
from wdw_core.text.spellings import fold

ALIKE, PLAINLY_ALIKE = 0.0, 6.0
"""Log-odds that two faces are one person. The first is enough where matching text has made that likely."""

NameArray = Floats
"""(n, 2) of text. Each row is a label: a name and its name_id."""
Identity = tuple[str, str]
"""A name and its name_id."""


@dataclass(frozen=True)
class Mentions(Points):
    """One row for each pair. `vector` is the face that it was given, or zeros, and `link` is the pair."""

    spelling: Floats
    confidence: Floats
    is_clear: Bools
    is_pinned: Bools
    chosen_id: Floats
    """Which of several namesakes a correction says that this is, or None."""
    former_id: Floats
    """Only after a change of face model: the id that the pair had in the last result, or None."""


@dataclass(frozen=True)
class Identities:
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

    @property
    def owner(self) -> Ints:
        """(centres,): the row of each centre's mention."""
        return np.searchsorted(self.key, self.centres.key)

    def ids_in_use(self) -> set[str]:
        return {*self.usual[:, 1].tolist(), *self.centre_labels[:, 1].tolist()}

    def label(self, mentions: Mentions, space: FaceSpace) -> Floats:
        """Returns (mentions, 4) of text: each one's label, and then its `own`."""
        labels = np.empty((len(mentions), 4), object)
        known = np.isin(mentions.key, self.key)
        labels[~known] = np.tile(name_array([new_label(text) for text in mentions.spelling[~known]]), 2)
        row = np.searchsorted(self.key, mentions.key)
        labels[known] = np.hstack([self.usual, self.own])[row[known]]

        # Of namesakes, a face is the nearest. "Bush" stays "Bush" on a face that is nobody of that surname.
        shared = self.centres.key[self.centre_labels[:, 1] != self.usual[self.owner, 1]]
        is_bare = is_one_word(mentions.key)
        by_face = np.flatnonzero(
            known & (is_bare | np.isin(mentions.key, shared)) & (mentions.confidence > 0)
        )
        centre, cosines = self.centres.nearest(mentions.key[by_face], mentions.vector[by_face])
        is_known = (centre >= 0) & (~is_bare[by_face] | (space.log_odds(cosines) > ALIKE))
        labels[by_face[~is_known], :2] = labels[by_face[~is_known], 2:]
        labels[by_face[is_known], :2] = self.centre_labels[centre[is_known]]
        return labels

    def certainty_of(self, mentions: Mentions, space: FaceSpace) -> Floats:
        """For mentions that the model has not learned from: the most confidence that their faces allow."""
        limits, open_rows = np.ones(len(mentions)), np.flatnonzero(mentions.companions.any(axis=1))
        for rows, centre in self.centres.of_classes(mentions.key[open_rows]):
            rows, faces = open_rows[rows], unit(self.centres.take(centre).sums)
            matches = space.log_odds(row_dots(mentions.vector[rows].astype(np.float32), faces)) > ALIKE
            limits[rows[matches]] = np.minimum(limits[rows], self.certainty[centre])[matches]
        return limits


def new_label(name: str) -> Identity:
    return name, key_of_bytes(fold(name).encode())


def name_array(labels: list[Identity]) -> NameArray:
    return np.array(labels, object).reshape(-1, 2)


def relabelled(labels: NameArray, new: dict[str, Identity]) -> NameArray:
    """Returns a copy in which the people with these ids have their new labels."""
    if not new:
        return labels.copy()
    rows, labels = [row for row, name_id in enumerate(labels[:, 1]) if name_id in new], labels.copy()
    labels[rows] = name_array([new[name_id] for name_id in labels[rows, 1]])
    return labels
