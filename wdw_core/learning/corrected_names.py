"""Works out what merges, splits and the roster make of the people in a model."""

from collections import defaultdict
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.log import Action, Correction
from wdw_core.keys import key_of
from wdw_core.learning.stored_model import StoredModel
from wdw_core.model.identities import Identity, new_label
from wdw_core.text.spellings import mention_key
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import looked_up, mapped, table_of


class CorrectedNames:
    def __init__(self, decisions: Decisions, model: StoredModel) -> None:
        self._decisions, self._model, said = decisions, model, decisions.about_names
        texts = {text for entry in said for text in (entry.name, entry.into) if text}
        self._by_key = model.identities_of(set(map(mention_key, texts)))
        ids = {name_id for entry in said for name_id in (entry.name_id, entry.into_id) if name_id}
        # A namesake whom a correction chose, and a parted spelling, exist before the model learns of them.
        made = {entry.name_id: entry.name for entry in said if entry.name_id and entry.action != Action.MERGE}
        self._names = made | model.names_of(ids)
        self._parted = {mention_key(str(split.name)): split for split in decisions.splits}
        for key, split in self._parted.items():
            self._by_key[key] = self._parted_label(split)
        self.merged = decisions.merged_identities(self.identity)
        """What each name_id has become, if it has changed."""
        self.unsure_rows: set[int] = set()
        """The roster's rows whose name several people have, with nothing to say which one is meant."""
        self._roster_rows = self._follow_roster() if len(decisions.roster) else {}

    def identity(self, name: str, name_id: str | None) -> Identity:
        """The person with this id, or else this spelling. One that the model has not met has no name."""
        if name_id in self._names:
            return str(self._names[name_id]), str(name_id)
        return self._by_key.get(mention_key(name), ("", new_label(name)[1]))

    def final_id(self, name_id: str) -> str:
        return self.merged.get(name_id, ("", name_id))[1]

    @property
    def key(self) -> str | None:
        """Changes with anything that changes the names of all photos. None if there is nothing."""
        changes = [[*self._parted], [split.name_id for split in self._parted.values()], self.merged]
        changes.append(self.roster.select(["name_id", "id"]).to_pydict() if self._roster_rows else {})
        return key_of(changes) if any(changes) else None

    @cached_property
    def roster(self) -> pa.Table:
        """The roster's rows that are somebody in the model, each with that `name_id`."""
        rows = self._decisions.roster.table.take(pa.array(self._roster_rows.values(), pa.int64()))
        return table_of(schemas.ROSTER, rows, name_id=pa.array(self._roster_rows.keys(), pa.string()))

    def with_splits(self, table: pa.Table) -> pa.Table:
        """Gives the rows of a parted spelling their own label. The next learning does so by itself."""
        keys = mapped(table["mention"], mention_key, pa.int64()) if self._parted else None
        for key, split in self._parted.items():
            former = self.identity(str(split.into), split.into_id)[1]
            ids = [former, *(old for old, (_, new) in self.merged.items() if new == former)]
            goes = pc.and_(pc.equal(keys, key), pc.is_in(table["name_id"], pa.array(ids))).fill_null(False)
            label = zip(("name", "name_id"), self._parted_label(split), strict=True)
            table = table_of(
                table.schema, table, **{name: pc.if_else(goes, new, table[name]) for name, new in label}
            )
        return table

    def with_merges(self, table: pa.Table) -> pa.Table:
        if not self.merged:
            return table
        which = pc.index_in(table["name_id"], pa.array(self.merged.keys(), pa.string()))
        columns = zip(("name", "name_id"), zip(*self.merged.values(), strict=True), strict=True)
        renamed = {name: pc.coalesce(pa.array(new).take(which), table[name]) for name, new in columns}
        return table_of(table.schema, table, **renamed)

    def with_outside_ids(self, annotations: pa.Table) -> pa.Table:
        ids = looked_up(annotations["name_id"], self.roster.select(["name_id", "id"]))["id"]
        return table_of(annotations.schema, annotations, outside_id=ids)

    def outside_id(self, name_id: str | None) -> str | None:
        row = self._roster_rows.get(name_id or "")
        return None if row is None else self._decisions.roster.row(row)["id"]

    def _parted_label(self, split: Correction) -> Identity:
        return str(split.name), str(split.name_id)

    def _follow_roster(self) -> dict[str, int]:
        """Joins and respells each row's people in `merged`. Returns the row of each resulting id."""
        roster, people = self._decisions.roster, self._people_by_roster_key()
        claims: dict[int, dict[str, str]] = defaultdict(dict)
        for key, found in people.items():
            if len(found) == 1 and key in roster.row_of_key:
                claims[roster.row_of_key[key]] |= found
        given = roster.table["name_id"].to_pylist()
        pinned = {row: self.final_id(name_id) for row, name_id in enumerate(given) if name_id}
        for row, name_id in pinned.items():
            claims[row] = {name_id: ""} | claims[row]
        listed = dict(zip(claims, roster.table.take(pa.array(claims, pa.int64())).to_pylist(), strict=True))

        # Of two rows that claim one person, the one that has the person's id or name comes first.
        ranked = sorted(
            (name_id != pinned.get(row), mention_key(name) != listed[row]["keys"][0], row, name_id)
            for row, claimed in claims.items()
            for name_id, name in claimed.items()
        )
        leaders: dict[int, Identity] = {}
        respelt, renamed = {name_id: name for name, name_id in self.merged.values()}, {}
        for *_, row, name_id in ranked:
            if name_id not in renamed:
                # A spelling that a merge gave stays, unless the row has it among its own.
                name = respelt.get(name_id, listed[row]["name"])
                name = listed[row]["name"] if mention_key(name) in listed[row]["keys"] else name
                renamed[name_id] = leaders.setdefault(row, (name, name_id))
        self.merged = {old: renamed.get(label[1], label) for old, label in self.merged.items()} | renamed
        untold = (key for key, found in people.items() if not found.keys() <= renamed.keys())
        self.unsure_rows = {row for key in untold for row in roster.rows_of_key[key]} - claims.keys()
        return {name_id: row for row, (_, name_id) in sorted(leaders.items())}

    def _people_by_roster_key(self) -> dict[int, dict[str, str]]:
        """For each spelling of the roster that the workspace has, the names of its people by their ids."""
        keys, merged = self._decisions.roster.rows_of_key.keys(), self.merged
        labels = [*(self._model.identities_of(keys) | self._by_key).items(), *self._model.namesakes_of(keys)]
        for entry in self._decisions.namings:
            name, name_id = self.identity(str(entry.name), entry.name_id)
            labels.append((mention_key(str(entry.name)), (name or str(entry.name), name_id)))
        labels += [(mention_key(label[0]), label) for label in merged.values()]
        people: dict[int, dict[str, str]] = defaultdict(dict)
        for key, label in labels:
            if key in keys:
                name, name_id = merged.get(label[1], label)
                people[key][name_id] = name
        return people
