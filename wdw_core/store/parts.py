"""Tables as folders of immutable Parquet parts, each of which appears whole or not at all."""

import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

# Commands that only query start a fifth of a second sooner without these.
if TYPE_CHECKING:
    import pyarrow.dataset as ds

# Parts are sorted by key in small row groups, so a shard reads little more than its own span.
ROW_GROUP = 1024
RESULT_ROW_GROUP = 16_384
_FULL_PART_BYTES = 64_000_000
_MOST_SMALL_PARTS = 8


@dataclass(frozen=True)
class Span:
    """The keys from `start` up to, but without, `stop`."""

    start: str = ""
    stop: str = "g"

    def holds(self, column: str) -> "ds.Expression":
        import pyarrow.dataset as ds

        return (ds.field(column) >= self.start) & (ds.field(column) < self.stop)


def spans(count: int) -> list[Span]:
    """Keys are hexadecimal hashes, so equal spans hold about equal shares."""
    edges = [f"{index * 16**8 // count:08x}" for index in range(count)] + ["g"]
    return [Span(edges[index], edges[index + 1]) for index in range(count)]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a hidden path to write, which takes the place of `path` once it is on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        yield draft
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_table(table: pa.Table, path: Path, row_group: int | None = None) -> None:
    import pyarrow.parquet as pq

    # A dictionary only slows descriptors down.
    repetitive = [field.name for field in table.schema if field.type == pa.string()]
    with replacing(path) as draft:
        pq.write_table(table, draft, row_group, compression="zstd", use_dictionary=repetitive)


def write_stream(batches: pa.RecordBatchReader, schema: pa.Schema, path: Path) -> None:
    import pyarrow.parquet as pq

    with replacing(path) as draft, pq.ParquetWriter(draft, schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch.select(schema.names).cast(schema))


def dataset(path: Path | list[Path], schema: pa.Schema) -> "ds.Dataset":
    """A file or a folder of parts; empty if there is none."""
    import pyarrow.dataset as ds

    return ds.dataset(path if isinstance(path, list) or path.exists() else [], schema, "parquet")


@dataclass(frozen=True)
class Parts:
    """A growing table, keyed by its first column. A retried task may store a row twice."""

    folder: Path
    schema: pa.Schema

    @property
    def key(self) -> str:
        return self.schema.names[0]

    def append(self, rows: list[dict[str, Any]] | pa.Table) -> None:
        if len(rows):
            table = pa.Table.from_pylist(rows, self.schema) if isinstance(rows, list) else rows
            write_table(table.sort_by(self.key), self.folder / f"{uuid.uuid4().hex}.parquet", ROW_GROUP)

    def dataset(self) -> "ds.Dataset":
        return dataset(self.folder, self.schema)

    def files(self) -> list[Path]:
        return sorted(self.folder.glob("*.parquet"))

    def keys(self) -> "ds.Dataset":
        return dataset(self.folder, pa.schema([self.schema.field(0)]))

    def read(self, span: Span, columns: list[str] | None = None) -> pa.Table:
        return self.dataset().to_table(columns, filter=span.holds(self.key))

    def rewrite(self, is_affected: "ds.Expression", changed: Callable[[dict[str, Any]], Any]) -> None:
        """Replaces each affected row by what `changed` makes of it; None deletes it."""
        self._delete_drafts()
        for part in self.files():
            rows = dataset(part, self.schema).to_table(filter=is_affected).to_pylist()
            if (new := list(filter(None, map(changed, rows)))) != rows:
                rest = dataset(part, self.schema).to_table(filter=~is_affected)
                table = pa.concat_tables([rest, pa.Table.from_pylist(new, self.schema)])
                write_table(table.sort_by(self.key), part, ROW_GROUP)

    def _delete_drafts(self) -> None:
        for draft in self.folder.glob(".*.draft"):
            draft.unlink()

    def compact(self) -> None:
        """Merges small parts. The merged part is stored before they go."""
        self._delete_drafts()
        sizes = {path: path.stat().st_size for path in self.folder.glob("*.parquet")}
        small = [path for path, size in sizes.items() if size < _FULL_PART_BYTES // 2]
        while len(small) > _MOST_SMALL_PARTS:
            merged, size = [], 0
            while small and size < _FULL_PART_BYTES:
                merged.append(small.pop())
                size += sizes[merged[-1]]
            self.append(dataset(merged, self.schema).to_table())
            for path in merged:
                path.unlink()
