"""Opens a workspace's current result for SQL queries."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self

import duckdb

from wdw_core.errors import WdwError
from wdw_core.ingest.photos import StoredPhotos
from wdw_core.text.verb_classes import verb_classes
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.opening import open_workspace
from wdw_core.workspace.schemas import FORMAT_VERSION
from wdw_core.workspace.sql import Database, parquet

DAY = "coalesce(published, taken)"


class Catalog(Database):
    """SQL over `annotations`, `pairs` and `skipped` of the result that was current when it was opened."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = open_workspace(workspace.root)  # A new result may have another face model.
        self.result, self.photos = workspace.result, StoredPhotos(self.workspace, self)
        for name, table in self.result.tables.items():
            # The files are listed once, so a result that is being removed gives an error, not half an answer.
            rows = parquet(table.files())
            if name == "annotations" and self.workspace.settings.format < FORMAT_VERSION:  # A read-only copy.
                rows = f"(FROM {rows} UNION ALL BY NAME SELECT NULL::VARCHAR AS face_group WHERE false)"
            self.rows(f"CREATE VIEW {name} AS FROM {rows}")

    @classmethod
    def open(cls, root: Path | str) -> Self:
        return cls(open_workspace(root))

    @property
    def is_current(self) -> bool:
        return self.workspace.result == self.result

    @cached_property
    def verbs(self) -> dict[str, str]:
        """Maps each verb of this result, and each of its synonyms, to its class."""
        query = "SELECT DISTINCT verb, verb_class FROM annotations WHERE verb IS NOT NULL ORDER BY ALL"
        found = {row["verb"]: row["verb_class"] or row["verb"] for row in self.rows(query)}
        return verb_classes(self.workspace.verb_classes) | found

    @property
    def has_topics(self) -> bool:
        return self.workspace.topics.exists()

    @property
    def topics(self) -> str:
        """The table of topics, for a FROM clause."""
        if not self.has_topics:
            raise WdwError(f"{self.workspace.root} has no topics yet. `wdw topics` finds them.")
        return parquet([self.workspace.topics])

    @contextmanager
    def _cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with self._database.cursor() as cursor:
                yield cursor
        except (duckdb.IOException, duckdb.InvalidInputException) as error:
            if not self.is_current:
                raise WdwError("The result was replaced while it was being read. Try again.") from error
            raise WdwError(f"{self.workspace.root} cannot be read: {error}") from error
