"""Opens a workspace's current result for SQL queries."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Self

import duckdb
import pyarrow as pa

from wdw_core.errors import WdwError
from wdw_core.ingest.photos import StoredPhotos
from wdw_core.text.named import ID_DIGITS, Named
from wdw_core.text.verb_classes import verb_classes
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.opening import open_workspace
from wdw_core.workspace.rows import Row
from wdw_core.workspace.schemas import FORMAT_VERSION
from wdw_core.workspace.sql import Database, parquet

DAY = "coalesce(published, taken)"


class Catalog(Database):
    """SQL over `annotations`, `pairs` and `skipped` of the result that was current when it was opened."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = open_workspace(workspace.root)  # A new result may have another face model.
        self.snapshot = workspace.snapshot
        self.result, self.photos = workspace.result, StoredPhotos(self.workspace, self)
        for name, table in self.result.tables.items():
            # The files are listed once, so a result that is being removed gives an error, not half an answer.
            rows = parquet(table.files())
            if self.workspace.settings.format < FORMAT_VERSION:  # A read-only copy lacks the newer columns.
                self.rows(f"CREATE TABLE no_{name} AS FROM blank", blank=table.schema.empty_table())
                rows = f"(FROM {rows} UNION ALL BY NAME FROM no_{name})"
            self.rows(f"CREATE VIEW {name} AS FROM {rows}")
        self._remembered: tuple[str, pa.Table] | None = None
        self.namesakes = self._namesakes()
        """The names that several people have."""
        # `Named` in SQL, for keys of counts and columns of tables.
        tagged = (
            f"CASE WHEN name IN (FROM namesakes) THEN name || ' #' || name_id[:{ID_DIGITS}] ELSE name END"
        )
        self.rows(f"CREATE MACRO unique_name(name, name_id) AS {tagged if self.namesakes else 'name'}")

    @classmethod
    def open(cls, root: Path | str) -> Self:
        return cls(open_workspace(root))

    def named(self, row: Row) -> Named:
        return Named(row["name"], row["name_id"], row["name"] in self.namesakes)

    @cached_property
    def roster_columns(self) -> list[str] | None:
        """The user's own columns, or None without a roster. Afterwards SQL has the view `roster`."""
        if not (self.workspace.roster.path.exists() and self.result.roster.path.exists()):
            return None
        self.rows(f"CREATE VIEW IF NOT EXISTS roster AS FROM {parquet([self.result.roster.path])}")
        query = "SELECT map_keys(columns) AS names FROM {} LIMIT 1".format
        rows = self.rows(query("roster")) or self.rows(query(parquet([self.workspace.roster.path])))
        return rows[0]["names"]

    @property
    def is_current(self) -> bool:
        return (self.workspace.result, self.workspace.snapshot) == (self.result, self.snapshot)

    @cached_property
    def verbs(self) -> dict[str, str]:
        """Maps each verb and action of this result, and each of their synonyms, to its class."""
        seen = {action: action for action in self._actions_seen}
        return seen | verb_classes(self.workspace.verb_classes, translated=False) | self._verbs_said

    @cached_property
    def _verbs_said(self) -> dict[str, str]:
        query = "SELECT DISTINCT verb, verb_class FROM annotations WHERE verb IS NOT NULL ORDER BY ALL"
        return {row["verb"]: row["verb_class"] or row["verb"] for row in self.rows(query)}

    @property
    def classes_said(self) -> set[str]:
        """The verb classes that captions give to somebody."""
        return set(self._verbs_said.values())

    @property
    def classes_found(self) -> set[str]:
        """Those too that somebody is seen doing."""
        return self.classes_said.union(self._actions_seen)

    @cached_property
    def _actions_seen(self) -> list[str]:
        query = "SELECT DISTINCT action FROM annotations WHERE action IS NOT NULL ORDER BY 1"
        return [row["action"] for row in self.rows(query)]

    @property
    def has_vectors(self) -> bool:
        return self.workspace.settings.actions and bool(self.workspace.vectors.files())

    def remembered(self, key: str, make: Callable[[], pa.Table]) -> pa.Table:
        """Keeps the last table made, for the next page of the same search."""
        if not (last := self._remembered) or last[0] != key:
            last = self._remembered = key, make()
        return last[1]

    @property
    def has_topics(self) -> bool:
        return self.workspace.topics.exists()

    @property
    def topics(self) -> str:
        """The table of topics, for a FROM clause."""
        if not self.has_topics:
            raise WdwError(f"{self.workspace.root} has no topics yet. `wdw topics` finds them.")
        return parquet([self.workspace.topics])

    def _namesakes(self) -> set[str]:
        if not self.result.namesakes.path.exists():  # Format 1 has none.
            return set()
        self.rows(
            f"CREATE TABLE namesakes AS SELECT name AS shared FROM {parquet([self.result.namesakes.path])}"
        )
        return {row["shared"] for row in self.rows("FROM namesakes")}

    @contextmanager
    def _cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with self._database.cursor() as cursor:
                yield cursor
        except (duckdb.IOException, duckdb.InvalidInputException) as error:
            if not self.is_current:
                raise WdwError("The result was replaced while it was being read. Try again.") from error
            raise WdwError(f"{self.workspace.root} cannot be read: {error}") from error
