"""Applies the decisions on faces, and the corrected names, to the model's rows."""

from collections.abc import Callable
from functools import cache
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.corrections.decisions import Decision, Decisions
from wdw_core.keys import key_of
from wdw_core.learning import doubts
from wdw_core.learning.corrected_names import CorrectedNames
from wdw_core.text.spellings import mention_key
from wdw_core.text.verb_classes import class_of
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import mapped, numbers, table_of
from wdw_core.workspace.rows import Row, box_of
from wdw_core.workspace.tables import is_among

_UNNAMED = dict.fromkeys(("mention", "name", "name_id", "verb", "verb_class"))
_DISPLACED = 0.5
"""The confidence of a face that lost its name to another. It is low, so that the face comes up in review."""


class Overlay:
    def __init__(self, decisions: Decisions, names: CorrectedNames, verb_classes: dict[str, str]) -> None:
        self._decisions, self._names, self._verb_classes = decisions, names, verb_classes
        self.forgetting = decisions.tombstones.key
        self.changes_names = bool(self.forgetting or names.effects)

    def photo_keys(self) -> dict[str, str]:
        """For each photo with corrections or tombstones, a key of all that decides what they do to it."""
        forgotten, by_photo = self._decisions.tombstones.photo_keys(), self._decisions.by_photo
        meaning = cache(self._meaning)
        return {
            photo: key_of(
                forgotten.get(photo),
                [
                    (one.correction_id, meaning(one.name, one.name_id, one.verb))
                    for one in by_photo.get(photo, ())
                ],
            )
            for photo in self._decisions.photo_ids
        }

    def people_keys(self) -> dict[str, str]:
        """For each name_id that merges, splits or the roster bear on, a key of what they do to it."""
        return {name_id: key_of(effect) for name_id, effect in self._names.effects.items()}

    def _meaning(self, name: str | None, name_id: str | None, verb: str | None) -> tuple[object, ...]:
        person = self._names.identity(name, name_id) if name else None
        return person, person and self._names.effects.get(person[1]), class_of(verb, self._verb_classes)

    def may_change(self, column: Callable[[str], pa.Array]) -> bool:
        """Whether a part has a photo or a person that the overlay is about. `column` reads its columns."""
        for name, values in (("photo_id", self._decisions.photo_ids), ("name_id", self._names.effects)):
            if values and pc.is_in(column(name), pa.array(list(values), pa.string())).true_count:
                return True
        return bool(self.forgetting and self._decisions.tombstones.meant_among(column("name")))

    def apply(
        self, annotations: pa.Table, pairs: pa.Table, constrained: pa.Table
    ) -> tuple[pa.Table, pa.Table]:
        """Returns the corrected annotations and pairs. Takes one part of each uncorrected table."""
        annotations, pairs, constrained = map(self._names.with_splits, (annotations, pairs, constrained))
        is_touched = is_among("photo_id", self._decisions.photo_ids)
        rows, listed, learned = (
            _by_document(table.filter(is_touched)) for table in (annotations, pairs, constrained)
        )
        for document, people in rows.items():
            in_force = self._decisions.by_photo.get(people[0]["photo_id"], ())
            standing = {correction.correction_id for correction in in_force}
            # What EM made of the other faces holds until one of its corrections is undone.
            if document in learned and standing.issuperset(learned[document][0]["corrections"]):
                people[:] = learned[document]
            self._correct(people, listed.get(document, []))
        pairs = self._names.with_merges(_replaced(pairs, listed))
        annotations = self._unrecognized_if_forgotten(self._names.with_merges(_replaced(annotations, rows)))
        reasons = mapped(annotations["doubt"], self.corrected_doubt, pa.string())
        annotations = table_of(annotations.schema, annotations, doubt=reasons)
        return self._names.with_outside_ids(annotations), self._without_forgotten(pairs)

    def corrected_doubt(self, reason: str) -> str | None:
        """A doubt goes if one of its people is forgotten, or if the two have become one."""
        written = doubts.names_in(reason)
        captioned, seen = (self._names.as_written_now(text) for text in written)
        is_forgotten = any(map(self._is_forgotten, (*written, captioned, seen)))
        return None if is_forgotten or captioned == seen else doubts.reason(captioned, seen)

    def _is_forgotten(self, name: str) -> bool:
        tombstones = self._decisions.tombstones
        return tombstones.may_mean(name) and mention_key(name) not in tombstones.shared

    def _correct(self, people: list[Row], pairs: list[Row]) -> None:
        photo_id, tombstones = people[0]["photo_id"], self._decisions.tombstones
        boxes, mentions = [*map(box_of, people)], [pair["mention"] for pair in pairs]
        decided = self._decisions.of_faces(photo_id, boxes, mentions)
        faces = [(row, decided.get(face, Decision())) for face, row in enumerate(people)]
        for row, decision in faces:
            # The model's rows name a forgotten person until it has learned again.
            if decision.is_erased or tombstones.covers(photo_id, row["mention"]):
                row.update(_UNNAMED, confidence=1.0)
            if decision.is_erased or decision.is_settled:
                row["face_group"] = None
            self._rename(row, decision, pairs)
        named = [row for row, decision in faces if decision.name]
        given = {row[key] for row in named for key in ("mention", "name_id")} - {None}
        for row, decision in faces:
            if not decision.is_settled and {row["mention"], row["name_id"]} & given:
                row.update(_UNNAMED, confidence=_DISPLACED)
            if decision.is_settled or decision.is_erased or decision.refusals:
                row["doubt"] = None
            if row["labelled_by"] in ("recognition", "file") and not row["name"]:
                row["labelled_by"] = "model"
            # An unnamed face has no verb to clear. Marked as corrected, it would look refused.
            if (said := decision.verb_correction) and (said.verb or row["name"] or row["verb"]):
                verb_class = class_of(said.verb, self._verb_classes)
                row.update(verb=said.verb, verb_class=verb_class, labelled_by="correction")
            if decision.is_erased or decision.action_correction:
                said = decision.action_correction
                action = class_of(said.verb, self._verb_classes) if said else None
                row.update(action=action, action_confidence=1.0 if action else None)
        unplaced = [row for row in people if row["mention"]]
        for pair in pairs:
            bearer = next((row for row in unplaced if row["mention"] == pair["mention"]), None)
            pair["person"] = bearer and bearer["person"]
            if bearer:
                unplaced.remove(bearer)
                pair.update(name=bearer["name"], name_id=bearer["name_id"])
            elif tombstones.covers(photo_id, pair["mention"]):
                pair.update(name=None, name_id=None)
            is_open = not (bearer and faces[bearer["person"]][1].is_settled)
            others = (pair["runners_up"] or []) if is_open else []
            pair["runners_up"] = [one for one in others if faces[one["person"]][1].allows(pair["mention"])]

    def _rename(self, row: Row, decision: Decision, pairs: list[Row]) -> None:
        learned = row["name"], row["name_id"]
        if decision.is_settled:
            row.update(_UNNAMED, confidence=1.0, labelled_by="correction")
        elif row["name"] and self._is_refused(row, decision):
            row.update(_UNNAMED, confidence=_DISPLACED)
        if decision.refusals and not row["name"]:
            row["labelled_by"] = "correction"
        if naming := decision.naming:
            name, name_id = self._names.identity(str(naming.name), naming.name_id)
            if not naming.name_id and name == learned[0]:  # Namesakes that were found since go by the face.
                name_id = learned[1]
            captioned = {} if decision.pair is None else {key: pairs[decision.pair][key] for key in _UNNAMED}
            row.update(captioned, name=name or naming.name, name_id=name_id)

    def _is_refused(self, row: Row, decision: Decision) -> bool:
        names, refusals = self._names, decision.refusals
        ids = {names.final_id(names.identity(str(entry.name), entry.name_id)[1]) for entry in refusals}
        # A face that is not one namesake may still be recognised as the other.
        goes_by_spelling = row["mention"] or not all(entry.name_id for entry in refusals)
        is_spelt_so = goes_by_spelling and not decision.allows(row["mention"] or row["name"])
        return bool(is_spelt_so) or names.final_id(row["name_id"]) in ids

    def _unrecognized_if_forgotten(self, annotations: pa.Table) -> pa.Table:
        """A forgotten name also goes from the recognised faces that were not erased with it."""
        spellings = self._decisions.tombstones.spellings
        if not spellings:
            return annotations
        recognized = pc.if_else(
            pc.equal(annotations["labelled_by"], "recognition"), annotations["name"], None
        )
        goes = self._is_meant(recognized, lambda name: mention_key(name) in spellings)
        values = {"name": None, "name_id": None, "labelled_by": "model"}
        changed = {name: pc.if_else(goes, value, annotations[name]) for name, value in values.items()}
        return table_of(schemas.ANNOTATIONS, annotations, **changed)

    def _without_forgotten(self, pairs: pa.Table) -> pa.Table:
        if not self._decisions.tombstones.spellings:
            return pairs
        forgotten = self._is_meant(
            pc.if_else(pairs["person"].is_null(), pairs["name"], None), self._is_forgotten
        )
        blanks = {name: pc.if_else(forgotten, None, pairs[name]) for name in ("name", "name_id")}
        return table_of(schemas.PAIRS, pairs, **blanks)

    def _is_meant(self, names: pa.ChunkedArray, is_forgotten: Callable[[str], bool]) -> pa.ChunkedArray:
        meant = filter(is_forgotten, self._decisions.tombstones.meant_among(names))
        return pc.is_in(names, pa.array(meant, pa.string()))


def _by_document(table: pa.Table) -> dict[str, list[Row]]:
    return {key: list(rows) for key, rows in groupby(table.to_pylist(), itemgetter("document_id"))}


def _replaced(table: pa.Table, rows: dict[str, list[Row]]) -> pa.Table:
    """The new rows stand for all those of their documents, in the same order."""
    if not rows:
        return table
    new = pa.Table.from_pylist([row for people in rows.values() for row in people], table.schema)
    is_replaced = numbers(pc.is_in(table["document_id"], pa.array(list(rows))))
    order = np.arange(len(table))
    order[is_replaced] = len(table) + np.arange(len(new))
    return pa.concat_tables([table, new]).take(order)
