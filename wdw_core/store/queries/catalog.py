"""One result, open for questions."""

import glob
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import duckdb
import pyarrow as pa

from wdw_core.captions.verbs import verb_classes
from wdw_core.errors import WdwError
from wdw_core.store.results import TABLES, current_result
from wdw_core.store.sql import connect
from wdw_core.store.workspace import Workspace

Row = dict[str, Any]
DAY = "coalesce(published, taken)"


class Catalog:
    """Keeps to the result that was current when it was opened. Threads may share it."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = Workspace.open(workspace.root)  # Its face model changes with the result.
        self.result = current_result(workspace)
        self._database, self._keeping = connect(), threading.Lock()
        self._database.execute("SET GLOBAL parquet_metadata_cache = true")
        for name in TABLES:
            # Listed once, so that a result that is being removed gives an error and not half an answer.
            parts = sorted((self.result / f"{name}.parquet").glob("*.parquet"))
            self.rows(f"CREATE VIEW {name} AS FROM {parquet(parts)}")

    @classmethod
    def open(cls, root: Path | str) -> Self:
        return cls(Workspace.open(root))

    @property
    def is_current(self) -> bool:
        return current_result(self.workspace) == self.result

    @cached_property
    def verbs(self) -> dict[str, str]:
        """Verb -> class, for the verbs of this result and their synonyms."""
        found = self.rows(
            "SELECT DISTINCT verb, verb_class FROM annotations WHERE verb IS NOT NULL ORDER BY ALL"
        )
        return verb_classes(self.workspace.verb_classes) | {
            row["verb"]: row["verb_class"] or row["verb"] for row in found
        }

    @property
    def has_topics(self) -> bool:
        return (self.workspace.root / "topics.parquet").exists()

    @property
    def topics(self) -> str:
        """The table of topics, for a FROM clause."""
        if not self.has_topics:
            raise WdwError(f"{self.workspace.root} has no topics yet. `wdw topics` finds them.")
        return parquet([self.workspace.root / "topics.parquet"])

    def kept(self, name: str, query: str) -> str:
        """Names a table in memory, which the query fills on first use."""
        with self._keeping:
            self.rows(f"CREATE TABLE IF NOT EXISTS {name} AS {query}")
        return name

    def stream(self, query: str, **values: Any) -> Iterator[Row]:
        with self._cursor() as cursor:
            cursor.execute(query, _used(query, values))
            columns = [column[0] for column in cursor.description]
            while batch := cursor.fetchmany(2048):
                yield from (dict(zip(columns, row, strict=True)) for row in batch)

    def rows(self, query: str, **values: Any) -> list[Row]:
        return list(self.stream(query, **values))

    def table(self, query: str, **values: Any) -> pa.Table:
        """Any SQL over `annotations`, `pairs` and `skipped`, with `$name` for each of the values."""
        with self._cursor() as cursor:
            return cursor.sql(query, params=_used(query, values)).to_arrow_table()

    @contextmanager
    def _cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with self._database.cursor() as cursor:
                yield cursor
        except (duckdb.IOException, duckdb.InvalidInputException) as error:
            if not self.is_current:
                raise WdwError("The result was replaced while it was being read. Try again.") from error
            raise WdwError(f"{self.workspace.root} cannot be read: {error}") from error


def parquet(files: Iterable[Path]) -> str:
    """The files as a table for a FROM clause, whatever quotes, stars or equals signs their paths hold."""
    listed = ", ".join("'" + glob.escape(str(file)).replace("'", "''") + "'" for file in files)
    return f"read_parquet([{listed}]::VARCHAR[], hive_partitioning = false)"


def among(column: str, parameter: str) -> str:
    """A condition that stays fast however long the list is."""
    return f"{column} IN (SELECT unnest(${parameter}::VARCHAR[]))"


def _used(query: str, values: Row) -> Row:
    """DuckDB refuses a value that the query does not ask for."""
    return {name: value for name, value in values.items() if re.search(rf"\${name}\b", query)}
