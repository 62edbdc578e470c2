"""A collection is the photos that are looked at together: a workspace's own, or a folder's."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds

from wdw_core.errors import WdwError
from wdw_core.keys import key_of
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.opening import writing
from wdw_core.workspace.outputs import Output
from wdw_core.workspace.sql import connect
from wdw_core.workspace.tables import KeyRange, Parts, StoredTable

_ROWS_A_BATCH = 100_000


@dataclass(frozen=True)
class Collection:
    store: Workspace
    """Holds the documents. A folder has one of its own, which the main job never sees."""
    home: Path
    source: str | None

    def __str__(self) -> str:
        return self.source or str(self.store.root)

    @property
    def documents(self) -> ds.Dataset:
        return self.store.documents.dataset()

    @property
    def skipped(self) -> Path:
        return self.home / "skipped.parquet"

    @property
    def pictures(self) -> Path:
        return self.home.parent / "pictures" / self.home.name

    def photo_ids(self, span: KeyRange) -> pa.Array:
        return self.documents.to_table(["photo_id"], filter=span.holds("photo_id"))["photo_id"].unique()

    def database(self, **tables: ds.Dataset | pa.Table) -> duckdb.DuckDBPyConnection:
        return connect(self.store.scratch / "spill", documents=self.documents, **tables)

    def verdicts(self, schema: pa.Schema) -> Parts:
        """Where this run's shards leave what they decide of each photo, for a table with this schema."""
        return Parts(self.store.scratch / "verdicts", schema.remove(schema.get_field_index("file_name")))

    def write_verdicts(self, schema: pa.Schema, path: Path, each_photo_once: bool = False) -> None:
        """Writes a table of the workspace: a row for each file, or for each photo under its first name."""
        with self._verdicts_by_file(schema, each_photo_once) as batches:
            StoredTable(path, schema).write(batches)

    def export_verdicts(self, schema: pa.Schema, output: Output) -> None:
        """Writes a user's table, with a row for each file."""
        with (
            self._verdicts_by_file(schema, each_photo_once=False) as batches,
            output.writing_table(schema) as writer,
        ):
            for batch in batches:
                writer.write_batch(batch.select(schema.names).cast(schema))

    @contextmanager
    def _verdicts_by_file(self, schema: pa.Schema, each_photo_once: bool) -> Iterator[pa.RecordBatchReader]:
        distinct = "photo_id" if each_photo_once else "photo_id, file_name"
        with self.database(verdicts=self.verdicts(schema).dataset()) as database:
            yield database.sql(
                f"SELECT DISTINCT ON ({distinct}) verdicts.*, file_name"
                " FROM verdicts JOIN documents USING (photo_id) ORDER BY file_name, photo_id"
            ).to_arrow_reader(_ROWS_A_BATCH)


@contextmanager
def collection_of(workspace: Workspace, source: str | None) -> Iterator[Collection]:
    """The photos of a located source, still to be read, or else the workspace's own."""
    bags = workspace.bags
    if source is None:
        check_has_photos(workspace)
        yield Collection(workspace, bags / "workspace", None)
        return
    with writing(bags / f"folder-{key_of(source)[:12]}", create=True) as store:
        # A crawl keeps the rows that have left it. A folder is what it holds now.
        store.documents.path.unlink(missing_ok=True)
        yield Collection(store.save(workspace.settings), store.root, source)


def check_has_photos(workspace: Workspace) -> None:
    if not workspace.documents.dataset().count_rows():
        raise WdwError(f"{workspace.root} holds no photos. Name a folder, or add a crawl with `wdw run`.")
