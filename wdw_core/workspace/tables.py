"""Parquet tables: single files, and folders of parts that each appear whole or not at all."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from wdw_core.atomic import replacing
from wdw_core.keys import KEY_DIGITS
from wdw_core.workspace.rows import Row
from wdw_core.workspace.spans import KeyRange, group_spans, part_name, span_of

# Commands that only query start a fifth of a second sooner without these.
if TYPE_CHECKING:
    import pyarrow.dataset as ds

# Parts are sorted by key in small row groups, so a shard reads little more than its own keys.
ROW_GROUP = 1024
RESULT_ROW_GROUP = 16_384
FULL_PART_BYTES = 64_000_000
LEAST_ROW_BYTES = 500
_MOST_SMALL_PARTS = 8
MOST_LOOKED_UP = 100_000
"""More values than this lie in nearly every row group, so nothing is gained by looking for them."""
_RARE = {"document_id", "photo_id", "file_id", "reading_id", "copy_group", "file_name", "location", "caption"}


def write_table(table: pa.Table, path: Path, row_group: int | None = None) -> None:
    import pyarrow.parquet as pq

    # A dictionary only slows descriptors down, and texts that seldom repeat.
    repetitive = [
        field.name for field in table.schema if field.type == pa.string() and field.name not in _RARE
    ]
    # Every search by looks reads all the embeddings, and they hardly compress.
    compression = "none" if any(map(pa.types.is_fixed_size_binary, table.schema.types)) else "zstd"
    with replacing(path) as draft:
        pq.write_table(table, draft, row_group, compression=compression, use_dictionary=repetitive)


def dataset(path: Path | list[Path], schema: pa.Schema) -> "ds.Dataset":
    """Opens a file or a folder of parts. A missing one is an empty table."""
    import pyarrow.dataset as ds

    return ds.dataset(path if isinstance(path, list) or path.exists() else [], schema, "parquet")


def is_among(column: str, values: Iterable[str | None] | pa.Array) -> "ds.Expression":
    import pyarrow.dataset as ds

    return ds.field(column).isin(_texts(values))


def _texts(values: Iterable[str | None] | pa.Array) -> pa.Array:
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    return (values if isinstance(values, pa.Array) else pa.array({*values}, pa.string())).drop_null()


def stamp_of(part: Path) -> str:
    """Changes when the part is rewritten, but not when it is linked or moved."""
    known = part.stat()
    return f"{part.name} {known.st_size} {known.st_mtime_ns}"


def weight_of(part: Path) -> int:
    """About the bytes that the part takes in memory. Texts take far more there than on the disk."""
    import pyarrow.parquet as pq

    return max(part.stat().st_size, pq.read_metadata(part).num_rows * LEAST_ROW_BYTES)


def worth_merging(parts: list[Path], full_bytes: int) -> list[Path]:
    """The small parts to merge next. Each waits for as many other bytes, so that a row seldom moves."""
    sizes = ((weight_of(part), part) for part in parts if part.stat().st_size < full_bytes // 2)
    small = sorted((size, part) for size, part in sizes if size < full_bytes // 2)
    merged: list[Path] = []
    total = 0
    for size, part in small if len(small) > _MOST_SMALL_PARTS else ():
        if total >= full_bytes or (size > total and len(merged) >= _MOST_SMALL_PARTS // 2):
            break
        merged.append(part)
        total += size
    return merged


def _groups_with(
    part: Path, column: str, values: pa.Array, listed: list[str], digits: int | None
) -> list[int]:
    """The row groups that hold one of the values. Only that column is read, and only where they may lie."""
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    with pq.ParquetFile(part) as file:
        if column not in file.schema_arrow.names:
            return []
        spans = group_spans(metadata := file.metadata, column, digits)
        if not (groups := [group for group, span in enumerate(spans) if span.has_any(listed)]):
            return []
        texts = file.read_row_groups(groups, [column], use_threads=False)[column]
    if digits:
        texts = pc.binary_slice(texts.cast(pa.binary()), 0, digits)
    is_found = pc.is_in(texts, values).combine_chunks()
    edges = pairwise([0, *accumulate(metadata.row_group(group).num_rows for group in groups)])
    return [
        group for group, (start, end) in zip(groups, edges, strict=True) if is_found[start:end].true_count
    ]


@dataclass(frozen=True)
class StoredTable:
    """A table in a file or a folder. Each file is sorted by photo."""

    path: Path
    schema: pa.Schema

    @property
    def key(self) -> str:
        return "photo_id"

    def files(self) -> list[Path]:
        return [self.path] if self.path.is_file() else sorted(self.path.glob("*.parquet"))

    def dataset(self) -> "ds.Dataset":
        return dataset(self.path, self.schema)

    def read(self, keys: KeyRange | pa.Array | None = None, columns: list[str] | None = None) -> pa.Table:
        """All rows, those of a range of keys, or those of some photos. Parts come in no particular order."""
        import pyarrow.compute as pc

        if keys is None:
            return self.dataset().to_table(columns)
        if isinstance(keys, KeyRange):
            parts = [part for part in self.files() if span_of(part).meets(keys)]
            return dataset(parts, self.schema).to_table(columns, filter=keys.holds(self.key))
        photo_id = pc.utf8_slice_codeunits(pc.field(self.key), 0, KEY_DIGITS)
        return self.around(keys).to_table(columns, filter=photo_id.isin(_texts(keys)))

    def around(self, values: Iterable[str | None] | pa.Array, column: str | None = None) -> "ds.Dataset":
        """The row groups that hold one of the values, whole. With no column, the values are photos."""
        import pyarrow.dataset as ds

        if len(values := _texts(values)) > MOST_LOOKED_UP:
            return self.dataset()
        groups = self.parts_with(values, column)
        whole = dataset(list(groups), self.schema)
        pieces = [
            part.subset(row_group_ids=found)
            for part, found in zip(whole.get_fragments(), groups.values(), strict=True)
        ]
        return ds.FileSystemDataset(pieces, self.schema, whole.format, whole.filesystem)

    def parts_with(
        self, values: Iterable[str | None] | pa.Array, column: str | None = None
    ) -> dict[Path, list[int]]:
        """The parts that hold one of the values, each with the row groups that do."""
        # A reading's key starts with its photo's.
        digits = KEY_DIGITS if column is None and self.key == "reading_id" else None
        column, values = column or self.key, _texts(values)
        listed = sorted(values.to_pylist())
        near = (
            part for part in self.files() if listed and (column != self.key or span_of(part).has_any(listed))
        )
        return {part: found for part in near if (found := _groups_with(part, column, values, listed, digits))}

    def rows(self, column: str, values: Iterable[str | None], columns: list[str] | None = None) -> list[Row]:
        """The rows that have one of the values in that column."""
        values = _texts(values)
        return self.around(values, column).to_table(columns, filter=is_among(column, values)).to_pylist()

    def by_photo(self, photo_ids: Iterable[str | None]) -> dict[str, list[Row]]:
        """The rows of each of these photos; an empty list for any other."""
        found = defaultdict(list)
        for row in self.rows("photo_id", photo_ids):
            found[row["photo_id"]].append(row)
        return found

    def distinct(self, column: str) -> list[str]:
        return self.dataset().to_table([column])[column].unique().drop_null().to_pylist()

    def write(self, batches: Iterable[pa.RecordBatch]) -> None:
        """Replaces a table that is one file."""
        import pyarrow.parquet as pq

        with (
            replacing(self.path) as draft,
            pq.ParquetWriter(draft, self.schema, compression="zstd") as writer,
        ):
            for batch in batches:
                writer.write_batch(batch.select(self.schema.names).cast(self.schema))

    def delete(self, is_deleted: "ds.Expression") -> None:
        self.write(self.dataset().to_batches(filter=~is_deleted))

    def rewrite(
        self,
        is_affected: "ds.Expression",
        changed: Callable[[Row], Row | None],
        parts: Iterable[Path] | None = None,
    ) -> None:
        """In a folder, replaces each affected row by what `changed` makes of it; None deletes it."""
        self._delete_drafts()
        for part in self.files() if parts is None else parts:
            if not dataset(part, self.schema).count_rows(filter=is_affected):
                continue
            rows = dataset(part, self.schema).to_table(filter=is_affected).to_pylist()
            if (new := list(filter(None, map(changed, rows)))) != rows:
                self._before_rewriting(rows, new)
                rest = dataset(part, self.schema).to_table(filter=~is_affected)
                table = pa.concat_tables([rest, pa.Table.from_pylist(new, self.schema)])
                write_table(table.sort_by(self.key), part, ROW_GROUP)

    def _before_rewriting(self, old: list[Row], new: list[Row]) -> None:
        pass

    def _delete_drafts(self) -> None:
        for draft in self.path.glob(".*.draft"):
            draft.unlink()


class Parts(StoredTable):
    """A folder that grows by parts, keyed by its first column. A retried task may store a row twice."""

    @property
    def key(self) -> str:
        return self.schema.names[0]

    def append(self, rows: list[Row] | pa.Table, unique: str = "") -> None:
        if len(rows):
            table = pa.Table.from_pylist(rows, self.schema) if isinstance(rows, list) else rows
            table = table.sort_by(self.key)
            write_table(table, self.path / part_name(table[self.key], unique), ROW_GROUP)

    def keys(self) -> "ds.Dataset":
        return dataset(self.path, pa.schema([self.schema.field(0)]))

    def delete(self, is_deleted: "ds.Expression") -> None:
        self.rewrite(is_deleted, lambda row: None)

    def compact(self) -> None:
        """Merges small parts. The merged part is stored before they are deleted."""
        self._delete_drafts()
        while merged := worth_merging(self.files(), FULL_PART_BYTES):
            self.append(dataset(merged, self.schema).to_table())
            for path in merged:
                path.unlink()


@dataclass(frozen=True)
class JournalledParts(Parts):
    """Notes the photos whose rows are changed or deleted, so that the next result takes that in."""

    journal: Parts

    def _before_rewriting(self, old: list[Row], new: list[Row]) -> None:
        now = {row[self.key]: row for row in new}
        keys = {row[self.key][:KEY_DIGITS] for row in old if row != now.get(row[self.key])}
        self.journal.append([{"photo_id": key} for key in keys])
