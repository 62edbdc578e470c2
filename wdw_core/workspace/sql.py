"""DuckDB over the workspace's tables."""

import glob
import os
import re
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import pyarrow as pa

from wdw_core.workspace.rows import Row
from wdw_core.workspace.tables import MOST_LOOKED_UP, StoredTable

if TYPE_CHECKING:
    import pyarrow.dataset as ds

SUREST_FIRST = "labelled_by <> 'correction', name IS NULL, confidence DESC, document_id"
"""Orders the annotations of a face that has several captions: a correction, or else its surest name."""


def connect(
    spill: Path | None = None, **tables: "StoredTable | ds.Dataset | pa.Table"
) -> duckdb.DuckDBPyConnection:
    """Opens a database that knows `tables` by name. With a folder to spill to, its memory is bounded."""
    config: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": ""}
    if spill:
        config |= {"temp_directory": f"{spill}-{uuid.uuid4().hex}", "memory_limit": "700MB", "threads": 2}
    database = duckdb.connect(config=config)
    return _with_tables(database, tables)


def reader(**tables: "StoredTable | ds.Dataset | pa.Table") -> duckdb.DuckDBPyConnection:
    """Like `connect`, for queries that create nothing. They share a database, as opening one takes 20 ms."""
    return _with_tables(_database_of(os.getpid()).cursor(), tables)


def column_of(database: duckdb.DuckDBPyConnection, query: str) -> pa.ChunkedArray:
    return database.sql(query).to_arrow_table().column(0)


def create_view(database: duckdb.DuckDBPyConnection, name: str, parts: list[Path], schema: pa.Schema) -> None:
    """DuckDB reads the parts itself, which keeps within its memory limit. A column that they lack is null."""
    database.register(f"no_{name}", schema.empty_table())
    rows = f"UNION ALL BY NAME FROM {parquet(parts)}" if parts else ""
    database.execute(f"CREATE TEMP VIEW {name} AS FROM no_{name} {rows}")


def register_around(database: duckdb.DuckDBPyConnection, name: str, table: StoredTable, query: str) -> None:
    """Gives the database at least those rows of the table whose keys the query selects."""
    keys = column_of(database, f"{query} LIMIT {MOST_LOOKED_UP + 1}")
    if len(keys) > MOST_LOOKED_UP:
        create_view(database, name, table.files(), table.schema)
    else:
        database.register(name, table.around(keys))


@cache
def _database_of(process: int) -> duckdb.DuckDBPyConnection:
    """A forked process needs its own, since a database's threads do not survive the fork."""
    return connect()


def _with_tables(database: duckdb.DuckDBPyConnection, tables: dict[str, Any]) -> duckdb.DuckDBPyConnection:
    database.execute("SET enable_progress_bar = false")
    for name, table in tables.items():
        database.register(name, table.dataset() if isinstance(table, StoredTable) else table)
    return database


class Database:
    """Runs queries over Parquet files, with `$name` for each keyword value. Threads may share it.

    A keyword whose value is an Arrow table is a table of that name.
    """

    def __init__(self) -> None:
        self._database, self._keeping = connect(), threading.Lock()
        self._database.execute("SET GLOBAL parquet_metadata_cache = true")

    def kept(self, name: str, query: str) -> str:
        """Fills a table in memory from the query on first use, and returns its name."""
        with self._keeping:
            self.rows(f"CREATE TABLE IF NOT EXISTS {name} AS {query}")
        return name

    def stream(self, query: str, **values: Any) -> Iterator[Row]:
        with self._cursor() as cursor:
            cursor.execute(query, _used(cursor, query, values))
            columns = [column[0] for column in cursor.description]
            while batch := cursor.fetchmany(2048):
                yield from (dict(zip(columns, row, strict=True)) for row in batch)

    def rows(self, query: str, **values: Any) -> list[Row]:
        return list(self.stream(query, **values))

    def table(self, query: str, **values: Any) -> pa.Table:
        with self._cursor() as cursor:
            return cursor.sql(query, params=_used(cursor, query, values)).to_arrow_table()

    def _cursor(self) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
        return self._database.cursor()


def parquet(files: Iterable[Path], by_name: bool = False) -> str:
    """The files as a table for a FROM clause, whatever quotes, stars or equals signs their paths hold.

    With `by_name`, a column that some files lack is null in their rows.
    """
    listed = ", ".join("'" + glob.escape(str(file)).replace("'", "''") + "'" for file in files)
    return f"read_parquet([{listed}]::VARCHAR[], hive_partitioning = false, union_by_name = {by_name})"


def among(column: str, parameter: str) -> str:
    """A condition that stays fast however long the list is."""
    return f"{column} IN (SELECT unnest(${parameter}::VARCHAR[]))"


def _used(cursor: duckdb.DuckDBPyConnection, query: str, values: Row) -> Row:
    """Registers the tables, and returns the query's parameters. DuckDB refuses any other value."""
    for name, value in values.items():
        if isinstance(value, pa.Table):
            cursor.register(name, value)
    return {name: value for name, value in values.items() if re.search(rf"\${name}\b", query)}
