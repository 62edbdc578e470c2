"""The learned model of a result, on disk."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.atomic import replacing
from wdw_core.model.arrays import Floats
from wdw_core.model.centres import Centres
from wdw_core.model.descriptions import Descriptions
from wdw_core.model.face_groups import FaceGroups
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.global_model import GlobalModel
from wdw_core.model.identities import Identities, Identity, NameArray
from wdw_core.model.points import partition_of
from wdw_core.model.poses import VerbModel
from wdw_core.model.recognition import FaceClassifier
from wdw_core.model.shard import is_one_word
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import matrix, numbers, vectors
from wdw_core.workspace.rows import Row
from wdw_core.workspace.tables import StoredTable, dataset, is_among, write_table

Partition = tuple[int, int]
"""A partition's number, and how many partitions there are."""
WHOLE: Partition = (0, 1)
_FACE_GROUPS = "face-groups.npz"


@dataclass(frozen=True)
class StoredModel:
    folder: Path

    def write_shared(self, space: FaceSpace, prior: Floats, global_model: GlobalModel) -> None:
        parts = {
            "space": space,
            "known": global_model.known,
            "verbs": global_model.verbs,
            "described": global_model.described,
        }
        fitted = {name: vars(part) for name, part in parts.items() if part}
        arrays = {f"{name}.{key}": value for name, part in fitted.items() for key, value in part.items()}
        arrays.pop("verbs.described", None)  # It is stored once, as a part of its own.
        with replacing(self.folder / "shared.npz") as draft, draft.open("wb") as file:
            np.savez(file, prior=prior, **arrays)

    def space(self) -> FaceSpace:
        return FaceSpace(**self._arrays("space."))

    def prior(self) -> Floats:
        return self._arrays("prior")[""]

    def global_model(self) -> GlobalModel:
        known, verbs = self._arrays("known."), self._arrays("verbs.")
        described = Descriptions(**arrays) if (arrays := self._arrays("described.")) else None
        learned = VerbModel(**verbs, described=described) if verbs else None
        return GlobalModel(Centres(**known) if known else None, learned, described)

    def write_centres(self, cue: str, number: int, centres: Centres) -> None:
        write_table(_centres_table(centres), self.folder / f"{cue}-centres.parquet" / f"{number:05}.parquet")

    def centres(self, cue: str, partition: Partition = WHOLE) -> Centres:
        return _centres(self._read(f"{cue}-centres", schemas.CENTRES, partition))

    def write_names(self, number: int, names: Identities) -> None:
        mentions = pa.table([names.key, *names.own.T, *names.usual.T], schema=schemas.MENTIONS)
        columns = [*_centres_table(names.centres).columns, *names.centre_labels.T, names.certainty]
        people = pa.table(columns, schema=schemas.PEOPLE)
        write_table(mentions, self.folder / "mentions.parquet" / f"{number:05}.parquet")
        write_table(people, self.folder / "people.parquet" / f"{number:05}.parquet")

    def names(self, partition: Partition = WHOLE) -> Identities:
        mentions = self._read("mentions", schemas.MENTIONS, partition)
        people = self._read("people", schemas.PEOPLE, partition)
        own, usual = _labels(mentions, "mention"), _labels(mentions, "name")
        certainty = numbers(people["certainty"].fill_null(1))  # Format 1 did not measure it.
        key, centres = numbers(mentions["key"]), _centres(people)
        return Identities(key, own, usual, centres, _labels(people, "name"), certainty)

    @property
    def roster(self) -> StoredTable:
        """The keys of the roster as it was when the model was learned."""
        return StoredTable(self.folder / "roster.parquet", schemas.ROSTER)

    def face_classifier(
        self, merged: dict[str, Identity], least_chance: float, for_many: bool
    ) -> FaceClassifier:
        merged_ids = {name_id: into for name_id, (_, into) in merged.items()}
        return FaceClassifier(self.names(), merged_ids, self.space(), least_chance, for_many)

    def write_face_groups(self, groups: FaceGroups) -> None:
        arrays = vars(groups) | {f"space.{name}": value for name, value in vars(groups.space).items()}
        del arrays["space"]
        with replacing(self.folder / _FACE_GROUPS) as draft, draft.open("wb") as file:
            np.savez(file, **arrays)

    def face_groups(self) -> FaceGroups | None:
        """None for a model of format 1."""
        if not (self.folder / _FACE_GROUPS).exists():
            return None
        space, arrays = FaceSpace(**self._arrays("space.", _FACE_GROUPS)), self._arrays("", _FACE_GROUPS)
        return FaceGroups(space, arrays["key"], arrays["means"], arrays["size"])

    def identities_of(self, keys: Collection[int]) -> dict[int, Identity]:
        """Whom each mention that the model has met stands for. One word stands for itself."""
        rows = self.mentions(keys)
        columns = (
            "mention" if is_bare else "name" for is_bare in is_one_word(np.array(list(rows), np.int64))
        )
        pairs = zip(rows.items(), columns, strict=True)
        return {key: (row[column], row[f"{column}_id"]) for (key, row), column in pairs}

    def namesakes_of(self, keys: Collection[int]) -> list[tuple[int, Identity]]:
        """Every person who has faces under one of these full names."""
        wanted = np.array(list(keys), np.int64)
        rows = self._labels("people", pc.field("key").isin(wanted[~is_one_word(wanted)]))
        return [(row["key"], (row["name"], row["name_id"])) for row in rows]

    def shared_names(self) -> set[str]:
        """The names that several people with faces have."""
        people = dataset(self.folder / "people.parquet", schemas.MENTIONS).to_table(["name", "name_id"])
        counts = people.group_by("name").aggregate([("name_id", "count_distinct")])
        return set(counts.filter(pc.field("name_id_count_distinct") > 1)["name"].to_pylist())

    def names_of(self, ids: Collection[str]) -> dict[str, str]:
        """The name of each of these ids that somebody in the model has."""
        tables = (self._labels(table, is_among("name_id", ids)) for table in ("mentions", "people") if ids)
        return {row["name_id"]: row["name"] for rows in tables for row in rows}

    def mentions(self, keys: Collection[int]) -> dict[int, Row]:
        """The rows of the table of mentions that have these keys."""
        wanted = pc.field("key").isin(pa.array(keys, pa.int64()))
        rows = dataset(self.folder / "mentions.parquet", schemas.MENTIONS).to_table(filter=wanted).to_pylist()
        return {row["key"]: row for row in rows}

    def _labels(self, table: str, wanted: pc.Expression) -> list[Row]:
        rows = dataset(self.folder / f"{table}.parquet", schemas.MENTIONS)
        return rows.to_table(["key", "name", "name_id"], filter=wanted).to_pylist()

    def _arrays(self, prefix: str, file_name: str = "shared.npz") -> dict[str, Any]:
        with np.load(self.folder / file_name) as arrays:
            return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}

    def _read(self, table: str, schema: pa.Schema, partition: Partition) -> pa.Table:
        number, count = partition
        parts = sorted((self.folder / f"{table}.parquet").glob("*.parquet"))
        tables = [schema.empty_table()]
        for part in parts[number : number + 1] if len(parts) == count else parts:
            rows = dataset(part, schema).to_table()
            tables.append(rows.filter(partition_of(numbers(rows["key"]), count) == number))
        return pa.concat_tables(tables).sort_by("key")


def _centres_table(centres: Centres) -> pa.Table:
    columns = [centres.key, centres.slot, centres.weight, vectors(centres.means)]
    return pa.table(columns, schema=schemas.CENTRES)


def _centres(table: pa.Table) -> Centres:
    key, slot, weight = (numbers(table[name]) for name in ("key", "slot", "weight"))
    return Centres(key, slot, matrix(table["mean"]), weight)


def _labels(table: pa.Table, column: str) -> NameArray:
    return np.column_stack([numbers(table[column]), numbers(table[f"{column}_id"])])
