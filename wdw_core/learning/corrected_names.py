"""Works out what merges, splits and the roster make of the people in a model."""

from collections import defaultdict
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.log import Action, Correction
from wdw_core.corrections.merges import followed, is_respelling
from wdw_core.learning.roster_matching import Candidates, RosterMatches, match_roster
from wdw_core.learning.stored_model import StoredModel
from wdw_core.model.identities import Identity, new_label
from wdw_core.text.named import Named
from wdw_core.text.spellings import mention_key
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import looked_up, mapped, table_of


class CorrectedNames:
    def __init__(self, decisions: Decisions, model: StoredModel) -> None:
        self._decisions, self._model, said = decisions, model, decisions.about_names
        texts = {text for entry in said for text in (entry.name, entry.into) if text}
        self._by_key = model.identities_of(set(map(mention_key, texts))) if texts else {}
        ids = {name_id for entry in said for name_id in (entry.name_id, entry.into_id) if name_id}
        # A namesake whom a correction chose, and a parted spelling, exist before the model learns of them.
        made = {entry.name_id: entry.name for entry in said if entry.name_id and entry.action != Action.MERGE}
        self._names = made | model.names_of(ids)
        self._parted = {
            mention_key(str(split.name)): ((str(split.name), str(split.name_id)), split)
            for split in decisions.splits
        }
        self._by_key |= {key: label for key, (label, _) in self._parted.items()}
        self.merged = followed(map(self._merged_ids, decisions.merges))
        """What each name_id has become, if it has changed."""
        roster = decisions.roster
        self.matches = match_roster(roster, self._roster_candidates()) if len(roster) else RosterMatches()
        by_roster = self.matches.labels
        self.merged = {old: by_roster.get(label[1], label) for old, label in self.merged.items()} | by_roster

    def identity(self, name: str, name_id: str | None) -> Identity:
        """The person with this id, or else this spelling. One that the model has not met has no name."""
        if name_id in self._names:
            return str(self._names[name_id]), str(name_id)
        return self._by_key.get(mention_key(name), ("", new_label(name)[1]))

    def final_id(self, name_id: str) -> str:
        return self.merged.get(name_id, ("", name_id))[1]

    def as_written_now(self, text: str) -> str:
        """Takes a person as `Named` wrote them when the model was learned."""
        return self._rewritten.get(text, text)

    @cached_property
    def effects(self) -> dict[str, object]:
        """For each name_id whose rows may change, all that decides how."""
        outside = dict(zip(*self.roster.select(["name_id", "id"]).to_pydict().values(), strict=True))
        labels = {name_id: self.merged.get(name_id, ("", name_id)) for name_id in (*self.merged, *outside)}
        effects: dict[str, object] = {one: (label, outside.get(label[1])) for one, label in labels.items()}
        splits = [
            (key, label, effects.get(label[1]), self._ids_parted_by(split))
            for key, (label, split) in self._parted.items()
        ]
        return effects | {one: (effects.get(one), splits) for *_, ids in splits for one in ids}

    @cached_property
    def roster(self) -> pa.Table:
        """The roster's rows that are somebody in the model, each with that `name_id`."""
        rows = self._decisions.roster.table.take(pa.array(self.matches.rows.values(), pa.int64()))
        return table_of(schemas.ROSTER, rows, name_id=pa.array(self.matches.rows.keys(), pa.string()))

    def with_splits(self, table: pa.Table) -> pa.Table:
        """Gives the rows of a parted spelling their own label. The next learning does so by itself."""
        parted = [name_id for _, split in self._parted.values() for name_id in self._ids_parted_by(split)]
        if not parted:
            return table
        theirs = pc.if_else(pc.is_in(table["name_id"], pa.array(parted)), table["mention"], None)
        keys = mapped(theirs, mention_key, pa.int64())
        for key, ((name, name_id), split) in self._parted.items():
            ids = self._ids_parted_by(split)
            goes = pc.and_(pc.equal(keys, key), pc.is_in(table["name_id"], pa.array(ids))).fill_null(False)
            names, ids = pc.if_else(goes, name, table["name"]), pc.if_else(goes, name_id, table["name_id"])
            table = table_of(table.schema, table, name=names, name_id=ids)
        return table

    def _ids_parted_by(self, split: Correction) -> list[str]:
        former = self.identity(str(split.into), split.into_id)[1]
        return [former, *sorted(old for old, (_, new) in self.merged.items() if new == former)]

    def with_merges(self, table: pa.Table) -> pa.Table:
        if not self.merged:
            return table
        which = pc.index_in(table["name_id"], pa.array(self.merged.keys(), pa.string()))
        names, ids = (pa.array(column).take(which) for column in zip(*self.merged.values(), strict=True))
        names, ids = pc.coalesce(names, table["name"]), pc.coalesce(ids, table["name_id"])
        return table_of(table.schema, table, name=names, name_id=ids)

    def with_outside_ids(self, annotations: pa.Table) -> pa.Table:
        ids = looked_up(annotations["name_id"], self.roster.select(["name_id", "id"]))["id"]
        return table_of(annotations.schema, annotations, outside_id=ids)

    def outside_id(self, name_id: str | None) -> str | None:
        row = self.matches.rows.get(name_id or "")
        return None if row is None else self._decisions.roster.row(row)["id"]

    def _merged_ids(self, merge: Correction) -> tuple[str, str, str, bool]:
        """A merge as `followed` takes it. A person who gets a new spelling keeps their id."""

        def id_now(name: str | None, name_id: str | None) -> str:
            found = self.identity(str(name), name_id)[1]
            return name_id if name_id and found in merge.namesake_ids else found

        into = str(merge.into)
        is_new = is_respelling(merge)
        if not (merge.name_id or self.identity(into, None)[0]):  # In format 1, a spelling is new only once.
            is_new = merge is next(other for other in self._decisions.merges if other.into == into)
        return id_now(merge.name, merge.name_id), id_now(into, merge.into_id), into, is_new

    @cached_property
    def _rewritten(self) -> dict[str, str]:
        learned, rewritten = self._model.names_of(self.merged), {}
        # A spelling that a merge gave may have come with a run that did not learn.
        learned = {new_label(name)[1]: name for name, _ in self.merged.values()} | learned
        shared = self._model.shared_names() if self.merged else set()
        for old_id in learned.keys() & self.merged.keys():
            old, (name, name_id) = learned[old_id], self.merged[old_id]
            rewritten[str(Named(old, old_id, old in shared))] = str(Named(name, name_id, name in shared))
        return rewritten

    def _roster_candidates(self) -> Candidates:
        roster, model = self._decisions.roster, self._model
        keys = roster.rows_of_key.keys()
        labels = [*(model.identities_of(keys) | self._by_key).items(), *model.namesakes_of(keys)]
        labels += [(mention_key(label[0]), label) for label in self.merged.values()]
        namesakes = set()
        for naming in self._decisions.namings:
            key, (name, name_id) = (
                mention_key(str(naming.name)),
                self.identity(str(naming.name), naming.name_id),
            )
            labels.append((key, (name or str(naming.name), name_id)))
            if naming.name_id:
                namesakes.add((key, self.final_id(name_id)))
        by_key: dict[int, dict[str, str]] = defaultdict(dict)
        for key, label in labels:
            if key in keys:
                name, name_id = self.merged.get(label[1], label)
                by_key[key][name_id] = name

        given = {row: name_id for row, name_id in enumerate(roster.table["name_id"].to_pylist()) if name_id}
        # A row may give only the start of an id, as tables show it.
        present = {*model.names_of(set(given.values())), *(name_id for _, (_, name_id) in labels)}
        lengths = set(map(len, given.values()))
        whole = {name_id[:length]: self.final_id(name_id) for name_id in present for length in lengths}
        pinned = {row: whole.get(name_id) for row, name_id in given.items()}
        respelt = {name_id: name for name, name_id in self.merged.values()}
        return Candidates(by_key, pinned, namesakes, respelt, set(roster.matched_before))
