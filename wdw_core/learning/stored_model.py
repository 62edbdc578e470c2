"""The learned model of a result, on disk."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wdw_core.atomic import replacing
from wdw_core.model.arrays import Floats, Ints
from wdw_core.model.centres import Centres
from wdw_core.model.descriptions import Descriptions
from wdw_core.model.face_groups import FaceGroups
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.global_model import GlobalModel
from wdw_core.model.identities import Identities, Identity, NameArray
from wdw_core.model.kernels import Series
from wdw_core.model.points import Partition, keys_of_partition, partition_of
from wdw_core.model.poses import VerbModel
from wdw_core.model.recognition import FaceClassifier, People, may_be_sure
from wdw_core.model.shard import is_one_word
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import matrix, numbers, packed, unpacked
from wdw_core.workspace.rows import Row
from wdw_core.workspace.tables import StoredTable, dataset, is_among, write_table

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
            "series": global_model.verbs and global_model.verbs.series,
        }
        fitted = {name: vars(part) for name, part in parts.items() if part}
        arrays = {f"{name}.{key}": value for name, part in fitted.items() for key, value in part.items()}
        for name in ("verbs.described", "verbs.series"):  # These are parts of their own.
            arrays.pop(name, None)
        with replacing(self.folder / "shared.npz") as draft, draft.open("wb") as file:
            np.savez(file, prior=prior, **arrays)

    def space(self) -> FaceSpace:
        return FaceSpace(**self._arrays("space."))

    def prior(self) -> Floats:
        return self._arrays("prior")[""]

    def global_model(self) -> GlobalModel:
        known, verbs = self._arrays("known."), self._arrays("verbs.")
        described = Descriptions(**arrays) if (arrays := self._arrays("described.")) else None
        series = Series(**arrays) if (arrays := self._arrays("series.")) else None
        learned = VerbModel(**verbs, described=described, series=series) if verbs else None
        return GlobalModel(Centres(**known) if known else None, learned, described)

    def write_centres(self, cue: str, partition: Partition, centres: Centres) -> None:
        self._write(f"{cue}-centres", partition, _centres_columns(centres))

    def centres(self, cue: str, partition: Partition = WHOLE, keys: Ints | None = None) -> Centres:
        return _centres(self._read(f"{cue}-centres", schemas.CENTRES, partition, keys))

    def write_names(self, partition: Partition, names: Identities) -> None:
        own, usual = _label_columns(names.own, "mention"), _label_columns(names.usual, "name")
        self._write("mentions", partition, {"key": names.key} | own | usual)
        labels = _label_columns(names.centre_labels, "name")
        self._write(
            "people",
            partition,
            _centres_columns(names.centres) | labels | {"certainty": names.certainty.astype(np.float32)},
        )
        ids = pa.table(labels).group_by("name").aggregate([("name_id", "min"), ("name_id", "max")])
        shared = ids.filter(pc.field("name_id_min") != pc.field("name_id_max"))
        self._write("namesakes", partition, {"name": shared["name"]})

    def names(self, partition: Partition = WHOLE, keys: Ints | None = None) -> Identities:
        """With `keys`, only those mentions."""
        mentions = self._read("mentions", schemas.MENTIONS, partition, keys)
        people = self._read("people", schemas.PEOPLE, partition, keys)
        own, usual = _labels(mentions, "mention"), _labels(mentions, "name")
        key, centres = numbers(mentions["key"]), _centres(people)
        return Identities(key, own, usual, centres, _labels(people, "name"), _certainty(people))

    @property
    def roster(self) -> StoredTable:
        """The keys of the roster as it was when the model was learned."""
        return StoredTable(self.folder / "roster.parquet", schemas.ROSTER)

    def face_classifier(self, merged: dict[str, Identity], queries: int | None = None) -> FaceClassifier:
        """For a run's many `queries`, only the people who may get a sure name are read."""
        merged_ids = {name_id: into for name_id, (_, into) in merged.items()}
        ids, total = {*merged_ids, *merged_ids.values()}, 0.0
        for part in self._parts("people"):
            rows = dataset(part, schemas.PEOPLE).to_table(["name_id", "weight", "certainty"])
            ids.update(
                rows["name_id"].filter(may_be_sure(numbers(rows["weight"]), _certainty(rows))).to_pylist()
            )
            total += pc.sum(rows["weight"], min_count=0).as_py()
        wanted = None if queries is None else is_among("name_id", ids)
        rows = _rows_of(self._parts("people"), schemas.PEOPLE, wanted)
        people = People(_centres(rows), _labels(rows, "name"), _certainty(rows), total)
        return FaceClassifier(people, merged_ids, self.space(), queries)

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
        return set(StoredTable(self.folder / "namesakes.parquet", schemas.NAMES).distinct("name"))

    def names_of(self, ids: Collection[str]) -> dict[str, str]:
        """The name of each of these ids that somebody in the model has."""
        tables = (self._labels(table, is_among("name_id", ids)) for table in ("mentions", "people") if ids)
        return {row["name_id"]: row["name"] for rows in tables for row in rows}

    def mentions(self, keys: Collection[int]) -> dict[int, Row]:
        """The rows of the table of mentions that have these keys."""
        rows = self._read("mentions", schemas.MENTIONS, WHOLE, np.array(list(keys), np.int64)).to_pylist()
        return {row["key"]: row for row in rows}

    def _labels(self, table: str, wanted: pc.Expression) -> list[Row]:
        rows = dataset(self.folder / f"{table}.parquet", schemas.MENTIONS)
        return rows.to_table(["key", "name", "name_id"], filter=wanted).to_pylist()

    def _arrays(self, prefix: str, file_name: str = "shared.npz") -> dict[str, Any]:
        with np.load(self.folder / file_name) as arrays:
            return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}

    def _write(self, table: str, partition: Partition, columns: dict[str, Any]) -> None:
        name = "{:05}-of-{}.parquet".format(*partition)
        write_table(pa.table(columns), self.folder / f"{table}.parquet" / name)

    def _parts(self, table: str) -> list[Path]:
        return sorted((self.folder / f"{table}.parquet").glob("*.parquet"))

    def _read(self, table: str, schema: pa.Schema, partition: Partition, keys: Ints | None) -> pa.Table:
        """Opens only the parts that may hold the partition's keys, or else the given `keys`."""
        first, last = keys_of_partition(*partition)
        wanted = (pc.field("key") >= first) & (pc.field("key") <= last)
        parts = self._parts(table)
        if parts and "-of-" in parts[0].name:  # In format 1, any part may hold any key.
            ends = partition_of(np.array([first, last]), len(parts))
            held = range(ends[0], ends[1] + 1) if keys is None else np.unique(partition_of(keys, len(parts)))
            parts = [parts[number] for number in held]
        return _rows_of(parts, schema, wanted if keys is None else pc.field("key").isin(np.unique(keys)))


def _rows_of(parts: list[Path], schema: pa.Schema, wanted: pc.Expression | None) -> pa.Table:
    """The parts have their own schema, as the size of a mean depends on the cue and the face model."""
    tables = []
    for part in parts:
        with pq.ParquetFile(part) as file:
            rows = file.read(use_threads=False)
        tables.append(rows if wanted is None else rows.filter(wanted))
        # The few rows that are kept would stop the allocator from reusing the room of each whole part.
        pa.default_memory_pool().release_unused()
    rows = pa.concat_tables(tables) if tables else schema.empty_table()
    return rows.sort_by("key") if (np.diff(numbers(rows["key"])) < 0).any() else rows


def _centres_columns(centres: Centres) -> dict[str, Any]:
    weight = centres.weight.astype(float)  # NumPy sums no weights to an array of integers.
    return {"key": centres.key, "slot": centres.slot, "weight": weight, "mean": packed(centres.means)}


def _centres(table: pa.Table) -> Centres:
    key, slot, weight = (numbers(table[name]) for name in ("key", "slot", "weight"))
    # Format 1 stored lists, which are slow to write and read.
    means = (
        matrix(table["mean"]) if pa.types.is_list(table["mean"].type) else unpacked(table["mean"], np.float16)
    )
    return Centres(key, slot, means, weight)


def _certainty(people: pa.Table) -> Floats:
    """Format 1 did not measure it."""
    return (
        numbers(people["certainty"].fill_null(1))
        if "certainty" in people.column_names
        else np.ones(len(people))
    )


def _label_columns(labels: NameArray, column: str) -> dict[str, pa.Array]:
    return {column: pa.array(labels[:, 0], pa.string()), f"{column}_id": pa.array(labels[:, 1], pa.string())}


def _labels(table: pa.Table, column: str) -> NameArray:
    return np.column_stack([numbers(table[column]), numbers(table[f"{column}_id"])])
