"""A collection is the photos that are looked at together: a workspace's own, or a folder's."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds

from wdw_core.keys import key_of
from wdw_core.workspace import schemas
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.opening import writing
from wdw_core.workspace.sql import connect
from wdw_core.workspace.tables import Parts, StoredTable


@dataclass(frozen=True)
class Collection:
    store: Workspace
    """Holds the documents. A folder gets a small workspace of its own, which `wdw run` never reads."""
    home: Path
    """Holds the vocabulary and the words."""
    source: str | None

    def __str__(self) -> str:
        return self.source or str(self.store.root)

    @property
    def skipped(self) -> StoredTable:
        return StoredTable(self.home / "skipped.parquet", schemas.SKIPPED)

    @property
    def pictures(self) -> Path:
        return self.home.parent / "pictures" / self.home.name

    def database(self, **tables: StoredTable | ds.Dataset | pa.Table) -> duckdb.DuckDBPyConnection:
        return connect(self.store.scratch / "spill", documents=self.store.documents, **tables)

    def predictions(self, schema: pa.Schema) -> Parts:
        """This run's topic or label of each photo: the rows of `schema`, still without file names."""
        return Parts(self.store.scratch / "predictions", schema.remove(schema.get_field_index("file_name")))


@contextmanager
def collection_of(workspace: Workspace, source: str | None) -> Iterator[Collection]:
    """Opens a source's collection, whose photos are still to be read, or else the workspace's own."""
    bags = workspace.bags
    if source is None:
        yield Collection(workspace, bags / "workspace", None)
        return
    with writing(bags / f"folder-{key_of(source)[:12]}", create=True) as store:
        # A workspace would keep the documents of deleted files, so the folder is listed afresh.
        store.documents.write([])
        yield Collection(store.save(workspace.settings), store.root, source)
