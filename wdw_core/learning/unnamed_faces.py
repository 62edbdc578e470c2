"""Doubts captions, recognises the faces that no caption names, and groups those that are left.

This comes after EM and after the names are stored, so neither ever learns from it.
"""

from dataclasses import dataclass, replace

import numpy as np

from wdw_core.corrections.decisions import Decisions
from wdw_core.learning.corrected_names import CorrectedNames
from wdw_core.learning.doubts import Doubts, find_doubts
from wdw_core.learning.stored_model import StoredModel
from wdw_core.model.arrays import Bools, Floats, Ints, owners_of, ranks_of, scrambled
from wdw_core.model.assignments import Assignments
from wdw_core.model.face_groups import NO_GROUP, FaceGroups, UnnamedFaces, group_faces
from wdw_core.model.identities import NameArray
from wdw_core.model.points import LinkValues
from wdw_core.model.recognition import SURE, FaceClassifier
from wdw_core.model.shard import Shard
from wdw_core.pool.map_reduce import MapReduce, Report, Shared, Spread, derived


@dataclass(frozen=True)
class Uncaptioned:
    """What is known of each person of a shard who has no pair."""

    labels: NameArray
    """The recognised name and name_id, or Nones."""
    confidence: Floats
    group: Ints
    left: Ints
    """The persons who may join a group."""


def judge_faces(
    steps: MapReduce,
    model: StoredModel,
    by_shard: tuple[Spread, Spread, Spread],
    classifier: Shared | None,
    recognizes: bool,
    is_applied: bool,
) -> tuple[Spread, Spread]:
    """Takes the shards with their assignments and their pairs' labels. Returns `Uncaptioned` and `Doubts`.

    A model that `is_applied` keeps its groups, and new faces only join them.
    """
    shared_names = steps.reduce(model.shared_names)
    others, faces, doubts, spreads = steps.map(_judged, classifier, recognizes, shared_names, *by_shard)
    if is_applied:
        groups = steps.map(_joining, steps.reduce(model.face_groups), faces)
    else:
        found, groups = group_faces(steps, faces, spreads[0])
        steps.reduce(model.write_face_groups, found)
    return derived(_with_groups, others, groups), doubts


def classifier_of(model: StoredModel, decisions: Decisions, persons: int) -> FaceClassifier:
    return model.face_classifier(CorrectedNames(decisions, model).merged, persons)


def _judged(
    classifier: FaceClassifier | None,
    recognizes: bool,
    shared_names: set[str],
    shard: Shard,
    found: Assignments,
    of_pairs: NameArray,
) -> tuple[Uncaptioned, UnnamedFaces, Doubts, Report]:
    doubts = find_doubts(classifier, shared_names, shard, found, of_pairs)
    others = _recognized(classifier if recognizes else None, shard, found, of_pairs)
    return *others, doubts, Report(shard.persons.strangers_spread)


def _recognized(
    classifier: FaceClassifier | None, shard: Shard, found: Assignments, of_pairs: NameArray
) -> tuple[Uncaptioned, UnnamedFaces]:
    documents, persons = shard.documents, shard.persons
    document, count = owners_of(documents.person_count), len(persons.box)
    labels, confidence = np.full((count, 2), None), np.zeros(count)
    is_open = persons.has_face.copy()
    is_open[shard.links.person[found.best]] = False
    if classifier:
        labels[is_open], confidence[is_open] = classifier.recognize(
            persons.face[is_open], document[is_open], SURE
        )
        labels[_is_ruled_out(shard, found, of_pairs, labels)] = None
    left = np.flatnonzero(is_open & persons.is_clear & ~labels[:, 0].astype(bool))
    key = scrambled(documents.key[document] + ranks_of(documents.person_count))[left] * 2**53
    faces = UnnamedFaces(key.astype(np.int64), persons.face[left], documents.copy_group[document[left]])
    return Uncaptioned(labels, confidence, np.full(count, NO_GROUP), left), faces


def _is_ruled_out(shard: Shard, found: Assignments, of_pairs: NameArray, labels: NameArray) -> Bools:
    """Whether each person's name is another face's already, or the caption says that it is not pictured."""
    links = shard.links
    is_closed = ~shard.pairs.pictured
    is_closed[links.pair[found.best]] = True
    clashes = is_closed[links.pair] & (of_pairs[links.pair, 1] == labels[links.person, 1])
    return np.bincount(links.person, clashes, len(labels)) > 0


def _joining(groups: FaceGroups | None, faces: UnnamedFaces) -> Ints:
    return groups.joined_by(faces) if groups else np.full(len(faces.key), NO_GROUP)


def _with_groups(uncaptioned: Uncaptioned, groups: Ints) -> Uncaptioned:
    return replace(uncaptioned, group=LinkValues(uncaptioned.left, groups).placed(uncaptioned.group.copy()))
