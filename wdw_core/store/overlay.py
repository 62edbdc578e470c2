"""Lays corrections over the model's rows."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.captions.spellings import mention_key
from wdw_core.captions.verbs import class_of
from wdw_core.store import schemas
from wdw_core.store.annotations import Tables
from wdw_core.store.columns import mapped, table_of
from wdw_core.store.rows import Row, box_of
from wdw_core.store.verdicts import Rulings, Verdict

Label = tuple[str, str]
_UNNAMED = dict.fromkeys(("mention", "name", "name_id", "verb", "verb_class"))
_DISPLACED = 0.5
"""The confidence left to a face that lost its name to another: it wants a look."""


@dataclass(frozen=True)
class Overlay:
    rulings: Rulings
    labels: dict[str, Label]
    """As `StoredModel.labels_of` gives them for the corrections' names."""
    verb_classes: dict[str, str]

    def apply(self, free: Tables, bound: pa.Table) -> Tables:
        corrected = pc.field("photo_id").isin(pa.array(self.rulings.photo_ids, pa.string()))
        rows, pairs, bound_rows = (
            _by_document(table.filter(corrected)) for table in (*vars(free).values(), bound)
        )
        for document, people in rows.items():
            standing = {entry.correction_id for entry in self.rulings.by_photo.get(people[0]["photo_id"], ())}
            if document in bound_rows and standing.issuperset(bound_rows[document][0]["corrections"]):
                people[:] = bound_rows[document]
            self._correct(people, pairs.get(document, []))
        annotations = self._merged(_replaced(free.annotations, rows))
        return Tables(annotations, self._without_forgotten(self._merged(_replaced(free.pairs, pairs))))

    def _correct(self, people: list[Row], pairs: list[Row]) -> None:
        photo_id, boxes = people[0]["photo_id"], [box_of(row) for row in people]
        verdicts, erased = (
            self.rulings.verdicts(photo_id, boxes),
            self.rulings.tombstones.erased(photo_id, boxes),
        )
        for face, row in enumerate(people):
            # The model's rows name a forgotten person until it has learned again.
            if face in erased or self._is_forgotten(row):
                row.update(_UNNAMED, confidence=1.0)
        for face in verdicts.keys() - erased:
            self._rule(people[face], verdicts[face], pairs)
        given = {
            people[face][key] for face in verdicts for key in ("mention", "name_id") if verdicts[face].name
        }
        for face, row in enumerate(people):
            is_settled = face in verdicts and verdicts[face].is_settled
            if not is_settled and {row["mention"], row["name_id"]} & given - {None}:
                kept = {
                    key: row[key]
                    for key in ("verb", "verb_class")
                    if face in verdicts and verdicts[face].has_verb
                }
                row.update(_UNNAMED | kept, confidence=_DISPLACED)
        unplaced = [row for row in people if row["mention"]]
        for pair in pairs:
            bearer = next((row for row in unplaced if row["mention"] == pair["mention"]), None)
            pair["person"] = bearer and bearer["person"]
            if bearer:
                unplaced.remove(bearer)
                pair.update(name=bearer["name"], name_id=bearer["name_id"])
            elif self._is_forgotten(pair):
                pair.update(name=None, name_id=None)

    def _is_forgotten(self, row: Row) -> bool:
        return (row["photo_id"], mention_key(row["mention"] or "")) in self.rulings.tombstones.mentions

    def _rule(self, row: Row, verdict: Verdict, pairs: list[Row]) -> None:
        merged = self._merges
        refused = {merged.get(self.labels[name][1], self.labels[name])[1] for name in verdict.not_names}
        if verdict.is_settled:
            row.update(_UNNAMED, confidence=1.0, labelled_by="correction")
        elif row["name"] and (
            mention_key(row["mention"]) in verdict.not_mentions
            or merged.get(row["name_id"], (None, row["name_id"]))[1] in refused
        ):
            row.update(_UNNAMED, confidence=_DISPLACED)
        if verdict.not_names and not row["name"]:
            row["labelled_by"] = "correction"
        if verdict.name:
            name, name_id = self.labels[verdict.name][0] or verdict.name, self.labels[verdict.name][1]
            rank = verdict.pair_among({rank: pair["mention"] for rank, pair in enumerate(pairs)})
            row.update(
                {} if rank is None else {key: pairs[rank][key] for key in _UNNAMED},
                name=name,
                name_id=name_id,
            )
        if verdict.has_verb:
            verb_class = class_of(verdict.verb, self.verb_classes)
            row.update(verb=verdict.verb, verb_class=verb_class, labelled_by="correction")

    @cached_property
    def _merges(self) -> dict[str, Label]:
        return merges_of(self.rulings, self.labels)

    def _merged(self, table: pa.Table) -> pa.Table:
        merged = self._merges
        if not merged:
            return table
        which = pc.index_in(table["name_id"], pa.array(merged.keys(), pa.string()))
        names, ids = (pa.array(column).take(which) for column in zip(*merged.values(), strict=True))
        return table_of(
            table.schema,
            table,
            name=pc.coalesce(names, table["name"]),
            name_id=pc.coalesce(ids, table["name_id"]),
        )

    def _without_forgotten(self, pairs: pa.Table) -> pa.Table:
        tombstones = self.rulings.tombstones
        if not tombstones.spellings:
            return pairs
        forgotten = mapped(pairs["name"], tombstones.may_mean, pa.bool_()).fill_null(False)
        forgotten = pc.and_(forgotten, pairs["person"].is_null())
        blanks = {name: pc.if_else(forgotten, None, pairs[name]) for name in ("name", "name_id")}
        return table_of(schemas.PAIRS, pairs, **blanks)


def merges_of(rulings: Rulings, labels: dict[str, Label]) -> dict[str, Label]:
    """What each merged name_id has become. A name that is only given a new spelling keeps its id."""
    merged: dict[str, Label] = {}
    for merge in rulings.merges:
        old, new = (labels[str(text)][1] for text in (merge.name, merge.into))
        ids = [merged.get(name_id, (None, name_id))[1] for name_id in (old, new)]
        label = str(merge.into), ids[0] if new not in merged and not labels[str(merge.into)][0] else ids[1]
        merged = {key: label if value[1] in ids else value for key, value in merged.items()} | {
            old: label,
            new: label,
        }
    return merged


def _by_document(table: pa.Table) -> dict[str, list[Row]]:
    return {key: list(rows) for key, rows in groupby(table.to_pylist(), itemgetter("document_id"))}


def _replaced(table: pa.Table, rows: dict[str, list[Row]]) -> pa.Table:
    if not rows:
        return table
    new = pa.Table.from_pylist([row for people in rows.values() for row in people], table.schema)
    kept = table.filter(~pc.field("document_id").isin(list(rows)))
    return pa.concat_tables([kept, new]).sort_by([("photo_id", "ascending"), ("document_id", "ascending")])
