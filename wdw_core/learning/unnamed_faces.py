"""Recognises the faces that no caption names, and groups those that are left.

This comes after EM and after the names are stored, so neither ever learns from it.
"""

from dataclasses import dataclass, replace
from operator import attrgetter, getitem

import numpy as np

from wdw_core.corrections.decisions import Decisions
from wdw_core.learning.corrected_names import CorrectedNames
from wdw_core.learning.stored_model import StoredModel
from wdw_core.model.arrays import Bools, Floats, Ints, owners_of, ranks_of, scrambled
from wdw_core.model.assignments import Assignments
from wdw_core.model.face_groups import NO_GROUP, FaceGroups, UnnamedFaces
from wdw_core.model.identities import NameArray
from wdw_core.model.points import LinkValues, values_of_shard
from wdw_core.model.recognition import SURE, FaceClassifier
from wdw_core.model.shard import Shard
from wdw_core.pool import ArrayRecord, Handle, Pool


@dataclass(frozen=True)
class Uncaptioned(ArrayRecord):
    """What is known of each person of a shard who has no pair."""

    labels: NameArray
    """The recognised name and name_id, or Nones."""
    confidence: Floats
    group: Ints


def recognize_and_group(
    pool: Pool,
    model: StoredModel,
    by_shard: list[tuple[Handle, Handle, Handle]],
    classifier: Handle | None,
    is_applied: bool,
) -> list[Handle]:
    """Takes each shard with its assignments and its pairs' labels, and returns its `Uncaptioned`.

    A model that `is_applied` keeps its groups, and new faces only join them.
    """
    done = [pool.submit(_recognized, number, classifier, *parts) for number, parts in enumerate(by_shard)]
    faces = [pool.submit(getitem, pair, 1) for pair in done]
    spread = pool.submit(attrgetter("persons.strangers_spread"), by_shard[0][0])
    groups = pool.submit(_groups, model, faces, spread, is_applied)
    return [
        pool.submit(_with_groups, n, pool.submit(getitem, pair, 0), groups) for n, pair in enumerate(done)
    ]


def classifier_of(model: StoredModel, decisions: Decisions) -> FaceClassifier:
    return model.face_classifier(CorrectedNames(decisions, model).merged, SURE, for_many=True)


def _recognized(
    number: int, classifier: FaceClassifier | None, shard: Shard, found: Assignments, of_pairs: NameArray
) -> tuple[Uncaptioned, UnnamedFaces]:
    documents, persons = shard.documents, shard.persons
    document, count = owners_of(documents.person_count), len(persons.box)
    labels, confidence = np.full((count, 2), None), np.zeros(count)
    is_open = persons.has_face.copy()
    is_open[shard.links.person[found.best]] = False
    if classifier:
        labels[is_open], confidence[is_open] = classifier.recognize(persons.face[is_open], document[is_open])
        labels[_is_ruled_out(shard, found, of_pairs, labels)] = None
    left = np.flatnonzero(is_open & persons.is_clear & ~labels[:, 0].astype(bool))
    key = scrambled(documents.key[document] + ranks_of(documents.person_count))[left] * 2**53
    origin = documents.copy_group[document[left]], np.full(len(left), number), left
    faces = UnnamedFaces(key.astype(np.int64), persons.face[left], *origin)
    return Uncaptioned(labels, confidence, np.full(count, NO_GROUP)), faces


def _is_ruled_out(shard: Shard, found: Assignments, of_pairs: NameArray, labels: NameArray) -> Bools:
    """Whether each person's name is another face's already, or the caption says that it is not pictured."""
    links = shard.links
    is_closed = ~shard.pairs.pictured
    is_closed[links.pair[found.best]] = True
    clashes = is_closed[links.pair] & (of_pairs[links.pair, 1] == labels[links.person, 1])
    return np.bincount(links.person, clashes, len(labels)) > 0


def _groups(
    model: StoredModel, faces: list[UnnamedFaces], spread: float, is_applied: bool
) -> list[LinkValues]:
    if is_applied:
        return [stored.joined_by(faces)] if (stored := model.face_groups()) else []
    groups, members = FaceGroups.fit(faces, spread)
    model.write_face_groups(groups)
    return [members]


def _with_groups(number: int, uncaptioned: Uncaptioned, groups: list[LinkValues]) -> Uncaptioned:
    return replace(uncaptioned, group=values_of_shard(number, groups, uncaptioned.group.copy()))
