"""Parquet tables: single files, and folders of parts that each appear whole or not at all."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from wdw_core.atomic import replacing
from wdw_core.workspace.rows import Row

# Commands that only query start a fifth of a second sooner without these.
if TYPE_CHECKING:
    import pyarrow.dataset as ds

# Parts are sorted by key in small row groups, so a shard reads little more than its own keys.
ROW_GROUP = 1024
RESULT_ROW_GROUP = 16_384
_FULL_PART_BYTES = 64_000_000
_MOST_SMALL_PARTS = 8


@dataclass(frozen=True)
class KeyRange:
    """The keys from `start` up to, but without, `stop`."""

    start: str = ""
    stop: str = "g"

    def holds(self, column: str) -> "ds.Expression":
        import pyarrow.dataset as ds

        return (ds.field(column) >= self.start) & (ds.field(column) < self.stop)


def key_ranges(count: int) -> list[KeyRange]:
    """Keys are hexadecimal hashes, so equal ranges hold about equal shares of a table."""
    edges = [f"{index * 16**8 // count:08x}" for index in range(count)] + ["g"]
    return [KeyRange(edges[index], edges[index + 1]) for index in range(count)]


def write_table(table: pa.Table, path: Path, row_group: int | None = None) -> None:
    import pyarrow.parquet as pq

    # A dictionary only slows descriptors down.
    repetitive = [field.name for field in table.schema if field.type == pa.string()]
    # Every search by looks reads all the embeddings, and they hardly compress.
    compression = "none" if any(map(pa.types.is_fixed_size_binary, table.schema.types)) else "zstd"
    with replacing(path) as draft:
        pq.write_table(table, draft, row_group, compression=compression, use_dictionary=repetitive)


def dataset(path: Path | list[Path], schema: pa.Schema) -> "ds.Dataset":
    """Opens a file or a folder of parts. A missing one is an empty table."""
    import pyarrow.dataset as ds

    return ds.dataset(path if isinstance(path, list) or path.exists() else [], schema, "parquet")


def is_among(column: str, values: Iterable[str | None]) -> "ds.Expression":
    import pyarrow.dataset as ds

    return ds.field(column).isin(pa.array(set(values) - {None}, pa.string()))


@dataclass(frozen=True)
class StoredTable:
    """A table in a file or a folder. Its rows are sorted by photo."""

    path: Path
    schema: pa.Schema

    @property
    def key(self) -> str:
        return "photo_id"

    def files(self) -> list[Path]:
        return sorted(self.path.glob("*.parquet"))

    def dataset(self) -> "ds.Dataset":
        return dataset(self.path, self.schema)

    def read(self, keys: KeyRange | None = None, columns: list[str] | None = None) -> pa.Table:
        return self.dataset().to_table(columns, filter=keys and keys.holds(self.key))

    def rows(self, column: str, values: Iterable[str | None], columns: list[str] | None = None) -> list[Row]:
        """The rows that have one of the values in that column."""
        return self.dataset().to_table(columns, filter=is_among(column, values)).to_pylist()

    def by_photo(self, photo_ids: Iterable[str | None]) -> dict[str, list[Row]]:
        """The rows of each of these photos; an empty list for any other."""
        found = defaultdict(list)
        for row in self.rows("photo_id", photo_ids):
            found[row["photo_id"]].append(row)
        return found

    def distinct(self, column: str) -> list[str]:
        return self.read(columns=[column])[column].unique().drop_null().to_pylist()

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

    def rewrite(self, is_affected: "ds.Expression", changed: Callable[[Row], Row | None]) -> None:
        """In a folder, replaces each affected row by what `changed` makes of it; None deletes it."""
        self._delete_drafts()
        for part in self.files():
            rows = dataset(part, self.schema).to_table(filter=is_affected).to_pylist()
            if (new := list(filter(None, map(changed, rows)))) != rows:
                rest = dataset(part, self.schema).to_table(filter=~is_affected)
                table = pa.concat_tables([rest, pa.Table.from_pylist(new, self.schema)])
                write_table(table.sort_by(self.key), part, ROW_GROUP)

    def _delete_drafts(self) -> None:
        for draft in self.path.glob(".*.draft"):
            draft.unlink()


class Parts(StoredTable):
    """A folder that grows by parts, keyed by its first column. A retried task may store a row twice."""

    @property
    def key(self) -> str:
        return self.schema.names[0]

    def append(self, rows: list[Row] | pa.Table) -> None:
        if len(rows):
            table = pa.Table.from_pylist(rows, self.schema) if isinstance(rows, list) else rows
            write_table(table.sort_by(self.key), self.path / f"{uuid.uuid4().hex}.parquet", ROW_GROUP)

    def keys(self) -> "ds.Dataset":
        return dataset(self.path, pa.schema([self.schema.field(0)]))

    def delete(self, is_deleted: "ds.Expression") -> None:
        self.rewrite(is_deleted, lambda row: None)

    def compact(self) -> None:
        """Merges small parts. The merged part is stored before they are deleted."""
        self._delete_drafts()
        sizes = {path: path.stat().st_size for path in self.files()}
        small = [path for path, size in sizes.items() if size < _FULL_PART_BYTES // 2]
        while len(small) > _MOST_SMALL_PARTS:
            merged, size = [], 0
            while small and size < _FULL_PART_BYTES:
                merged.append(small.pop())
                size += sizes[merged[-1]]
            self.append(dataset(merged, self.schema).to_table())
            for path in merged:
                path.unlink()
