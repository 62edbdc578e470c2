"""A shard is a share of the corpus as arrays. A link joins a person and a pair of one document."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from wdw_core.model.arrays import Bools, Floats, Ints, owners_of, ranks_of, starts_of
from wdw_core.text.spellings import WORD_BITS
from wdw_core.vision.sizes import VECTOR_STEP

NO_VERB = 0
CENTRE = 1000
"""The position of a pair that its caption puts in the centre."""
_MOST_COMPANIONS = 3
_CLEAR_SHARPNESS = -1.85
_OF_EACH_PERSON = ("box", "score", "sharpness", "yaw", "face", "skeleton", "pose", "pose_step")


@dataclass(frozen=True, kw_only=True)
class _WithVectors:
    vector: Ints = field(default_factory=lambda: np.zeros((0, 0), np.int8))
    """(rows, d): SigLIP's vectors as bytes, all zeros where unknown. Without --actions, d is 0."""

    def vectors(self, rows: Ints) -> Floats:
        return self.vector[rows] * np.float32(VECTOR_STEP)


@dataclass(frozen=True)
class Documents(_WithVectors):
    key: Ints
    copy_group: Ints
    copies: Ints
    """How many documents of the corpus show this picture."""
    size: Floats
    """(documents, 2): the photo's width and height."""
    person_count: Ints
    pair_count: Ints


@dataclass(frozen=True)
class Persons(_WithVectors):
    """In document order, and from the left within each. An unknown descriptor is all zeros."""

    box: Floats
    """(persons, 4)"""
    score: Floats
    sharpness: Floats
    yaw: Floats
    face: Floats
    """(persons, d), of unit length."""
    skeleton: Floats
    """(persons, joints, 3): x and y in face sizes from the face's centre, and how surely it is seen."""
    pose: Ints
    """(persons, d): the pose network's features, in steps of `pose_step`. They are most of a shard."""
    pose_step: Floats
    strangers_spread: float
    """The face model's usual `FaceSpace.spread`, for a crawl that is too small to measure it."""
    clear_score: float = 0

    def take(self, rows: Ints) -> "Persons":
        if np.array_equal(rows, np.arange(len(self.box))):
            return self
        return replace(self, **{name: getattr(self, name)[rows] for name in _OF_EACH_PERSON})

    @staticmethod
    def concatenate(parts: list["Persons"]) -> "Persons":
        joined: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts]) for name in _OF_EACH_PERSON
        }
        return replace(parts[0], **joined)

    @property
    def is_clear(self) -> Bools:
        """Blurred and hidden faces have descriptors that are alike, whoever they are."""
        return (self.score >= self.clear_score) & (self.sharpness >= _CLEAR_SHARPNESS)

    @cached_property
    def size(self) -> Floats:
        x0, y0, x1, y1 = self.box.T
        return np.sqrt(np.maximum((x1 - x0) * (y1 - y0), 1))

    @cached_property
    def has_face(self) -> Bools:
        return np.asarray(self.face[:, :8].any(axis=1))

    @cached_property
    def has_skeleton(self) -> Bools:
        return np.asarray(self.skeleton[:, :, 2].any(axis=1))

    @cached_property
    def has_vector(self) -> Bools:
        return np.asarray(self.vector.any(axis=1))

    @property
    def shows_action(self) -> Bools:
        """Whether a person has what verbs are learned from."""
        return self.has_vector if self.vector.shape[1] else self.has_skeleton


@dataclass(frozen=True)
class Pairs:
    """In document order, and caption order within each."""

    mention: Ints
    """See `spellings.mention_key`."""
    verb: Ints
    """The key of the verb's class, or NO_VERB."""
    position: Ints
    """1 for the leftmost, -1 for the rightmost, and so on; CENTRE; 0 if not stated."""
    pictured: Bools
    background: Bools


@dataclass(frozen=True)
class Links:
    """Every combination of a person and a pair in each document, as row numbers in the shard."""

    document: Ints
    person: Ints
    pair: Ints


@dataclass(frozen=True)
class Shard:
    documents: Documents
    persons: Persons
    pairs: Pairs
    pinned: Ints
    """The links that corrections have confirmed."""
    forbidden: Ints
    """The links that corrections or restrictions have ruled out."""
    phrase_fit: Floats | None = None
    """(links,): with --actions, how much better the pair's phrase fits this person than the others."""

    @cached_property
    def links(self) -> Links:
        persons, pairs = self.documents.person_count, self.documents.pair_count
        document = owners_of(persons * pairs)
        row, column = np.divmod(ranks_of(persons * pairs), pairs[document])
        columns = document, starts_of(persons)[document] + row, starts_of(pairs)[document] + column
        return Links(*(numbers.astype(np.int32) for numbers in columns))

    @cached_property
    def document_of_person(self) -> Ints:
        return owners_of(self.documents.person_count)

    def with_vectors(self, of_photos: Ints, of_persons: Ints) -> "Shard":
        documents = replace(self.documents, vector=of_photos)
        return replace(self, documents=documents, persons=replace(self.persons, vector=of_persons))

    def restricted(self, names: Ints, verbs: Ints, subset: str) -> "Shard":
        """Keeps only these names and verbs. The subset "multiple" drops a lone person with a lone pair."""
        documents, pairs, links = self.documents, self.pairs, self.links
        left_out = ~np.isin(pairs.mention, names)[links.pair]
        if subset == "multiple":
            left_out |= (documents.person_count * documents.pair_count == 1)[links.document]
        pairs = replace(pairs, verb=np.where(np.isin(pairs.verb, verbs), pairs.verb, NO_VERB))
        return replace(self, pairs=pairs, forbidden=np.union1d(self.forbidden, np.flatnonzero(left_out)))

    @property
    def name_sets(self) -> Ints:
        """(documents,): a key that is the same for captions with the same mentions."""
        keys = np.zeros(len(self.documents.key), np.int64)
        np.bitwise_xor.at(keys, owners_of(self.documents.pair_count), self.pairs.mention)
        return keys

    @property
    def companions(self) -> Ints:
        """(pairs, 3): the first other names of each pair's caption, that it might be swapped with, or zeros.

        A document with a position, a face region or a correction tells its names apart, and has none.
        """
        count, document = self.documents.pair_count, owners_of(self.documents.pair_count)
        is_told = np.zeros(len(count), bool)
        is_told[document[self.pairs.position != 0]] = True
        is_told[self.links.document[np.append(self.pinned, self.forbidden)]] = True
        others = np.arange(_MOST_COMPANIONS) + (np.arange(_MOST_COMPANIONS) >= ranks_of(count)[:, None])
        exists = others < np.where(is_told, 0, count)[document, None]
        return np.where(exists, self.pairs.mention[(starts_of(count)[document, None] + others) * exists], 0)

    @property
    def link_count(self) -> int:
        return len(self.links.document)


def frequent_keys(keys_by_shard: Sequence[Ints], fewest: int) -> Ints:
    distinct, counts = np.unique(np.concatenate(keys_by_shard), return_counts=True)
    return distinct[counts >= fewest]


def last_word(keys: Ints) -> Ints:
    return keys >> 2 * WORD_BITS


def first_word(keys: Ints) -> Ints:
    return (keys >> WORD_BITS) % (1 << WORD_BITS)


def is_one_word(keys: Ints) -> Bools:
    return first_word(keys) == last_word(keys)
