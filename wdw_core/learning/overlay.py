"""Applies the decisions on faces, and the merges, to the model's rows."""

from itertools import groupby
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.corrections.decisions import Decision, Decisions
from wdw_core.learning.stored_model import StoredModel
from wdw_core.text.spellings import mention_key
from wdw_core.text.verb_classes import class_of
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import mapped, table_of
from wdw_core.workspace.rows import Row, box_of
from wdw_core.workspace.tables import is_among

_UNNAMED = dict.fromkeys(("mention", "name", "name_id", "verb", "verb_class"))
_DISPLACED = 0.5
"""The confidence of a face that lost its name to another. It is low, so that the face comes up in review."""


class Overlay:
    def __init__(self, decisions: Decisions, model: StoredModel, verb_classes: dict[str, str]) -> None:
        self._decisions, self._verb_classes = decisions, verb_classes
        self._identities = model.identities_of(decisions.names)
        self._merged = decisions.merged_identities(self._identities)

    def apply(
        self, annotations: pa.Table, pairs: pa.Table, constrained: pa.Table
    ) -> tuple[pa.Table, pa.Table]:
        """Returns the corrected annotations and pairs. Takes one part of each uncorrected table."""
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
        pairs = self._with_merges(_replaced(pairs, listed))
        annotations = self._with_merges(_replaced(annotations, rows))
        return self._unrecognized_if_forgotten(annotations), self._without_forgotten(pairs)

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
            if row["labelled_by"] in ("recognition", "file") and not row["name"]:
                row["labelled_by"] = "model"
            if said := decision.verb_correction:
                verb_class = class_of(said.verb, self._verb_classes)
                row.update(verb=said.verb, verb_class=verb_class, labelled_by="correction")
        unplaced = [row for row in people if row["mention"]]
        for pair in pairs:
            bearer = next((row for row in unplaced if row["mention"] == pair["mention"]), None)
            pair["person"] = bearer and bearer["person"]
            if bearer:
                unplaced.remove(bearer)
                pair.update(name=bearer["name"], name_id=bearer["name_id"])
            elif tombstones.covers(photo_id, pair["mention"]):
                pair.update(name=None, name_id=None)

    def _rename(self, row: Row, decision: Decision, pairs: list[Row]) -> None:
        refused = {self._final_id(self._identities[name][1]) for name in decision.refused_names}
        if decision.is_settled:
            row.update(_UNNAMED, confidence=1.0, labelled_by="correction")
        elif row["name"] and (
            not decision.allows(row["mention"] or row["name"]) or self._final_id(row["name_id"]) in refused
        ):
            row.update(_UNNAMED, confidence=_DISPLACED)
        if decision.refusals and not row["name"]:
            row["labelled_by"] = "correction"
        if decision.name:
            name, name_id = self._identities[decision.name]
            captioned = {} if decision.pair is None else {key: pairs[decision.pair][key] for key in _UNNAMED}
            row.update(captioned, name=name or decision.name, name_id=name_id)

    def _final_id(self, name_id: str) -> str:
        return self._merged.get(name_id, ("", name_id))[1]

    def _with_merges(self, table: pa.Table) -> pa.Table:
        if not (merged := self._merged):
            return table
        which = pc.index_in(table["name_id"], pa.array(merged.keys(), pa.string()))
        columns = zip(("name", "name_id"), zip(*merged.values(), strict=True), strict=True)
        renamed = {name: pc.coalesce(pa.array(new).take(which), table[name]) for name, new in columns}
        return table_of(table.schema, table, **renamed)

    def _unrecognized_if_forgotten(self, annotations: pa.Table) -> pa.Table:
        """A forgotten name also goes from the recognised faces that were not erased with it."""
        spellings = self._decisions.tombstones.spellings
        if not spellings:
            return annotations
        is_forgotten = mapped(annotations["name"], lambda name: mention_key(name) in spellings, pa.bool_())
        goes = pc.and_(is_forgotten, pc.equal(annotations["labelled_by"], "recognition")).fill_null(False)
        values = {"name": None, "name_id": None, "labelled_by": "model"}
        changed = {name: pc.if_else(goes, value, annotations[name]) for name, value in values.items()}
        return table_of(schemas.ANNOTATIONS, annotations, **changed)

    def _without_forgotten(self, pairs: pa.Table) -> pa.Table:
        tombstones = self._decisions.tombstones
        if not tombstones.spellings:
            return pairs
        forgotten = mapped(pairs["name"], tombstones.may_mean, pa.bool_()).fill_null(False)
        forgotten = pc.and_(forgotten, pairs["person"].is_null())
        blanks = {name: pc.if_else(forgotten, None, pairs[name]) for name in ("name", "name_id")}
        return table_of(schemas.PAIRS, pairs, **blanks)


def _by_document(table: pa.Table) -> dict[str, list[Row]]:
    return {key: list(rows) for key, rows in groupby(table.to_pylist(), itemgetter("document_id"))}


def _replaced(table: pa.Table, rows: dict[str, list[Row]]) -> pa.Table:
    if not rows:
        return table
    new = pa.Table.from_pylist([row for people in rows.values() for row in people], table.schema)
    kept = table.filter(~pc.field("document_id").isin(list(rows)))
    return pa.concat_tables([kept, new]).sort_by([("photo_id", "ascending"), ("document_id", "ascending")])
