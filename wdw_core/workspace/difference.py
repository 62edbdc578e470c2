"""Compares two versions of a table by the files that they do not share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import duckdb

from wdw_core.workspace.sql import create_view
from wdw_core.workspace.tables import StoredTable


@dataclass(frozen=True)
class Difference:
    table: StoredTable
    gone: list[Path]
    came: list[Path]
    kept: list[Path]

    @classmethod
    def between(cls, before: StoredTable | None, after: StoredTable) -> Self:
        """Files are shared by hard links. Names would not do, as `forget` rewrites a snapshot's files."""
        old, new = (_by_inode(table.files() if table else []) for table in (before, after))
        gone, came = (
            [one[key] for key in one if key not in other] for one, other in ((old, new), (new, old))
        )
        return cls(after, gone, came, [new[key] for key in new if key in old])

    @classmethod
    def for_counting(cls, before: StoredTable | None, after: StoredTable) -> Self:
        """If most has changed, it is less work to count from nothing. Then no file is `kept`."""
        found = cls.between(before, after)
        return found if len(found.kept) > len(found.gone) else cls.between(None, after)

    def register(self, database: duckdb.DuckDBPyConnection, prefix: str = "") -> None:
        """Makes the views `gone`, `came` and `kept`."""
        for name, parts in (("gone", self.gone), ("came", self.came), ("kept", self.kept)):
            create_view(database, prefix + name, parts, self.table.schema)


def gain(database: duckdb.DuckDBPyConnection, columns: str) -> dict[str, int]:
    """How much each of these counts has grown. The views are those of `Difference.register`."""
    came, gone = (database.sql(f"SELECT {columns} FROM {rows}") for rows in ("came", "gone"))
    counts = zip(came.columns, came.fetchall()[0], gone.fetchall()[0], strict=True)
    return {name: new - old for name, new, old in counts}


def distinct_gain(database: duckdb.DuckDBPyConnection, column: str, condition: str = "true") -> int:
    """How many more distinct values the column has. The kept files are read only if some come or go."""
    rows = f"(SELECT {column} AS value, {{}} AS side FROM {{}} WHERE {column} NOTNULL AND {condition})".format
    database.execute(
        f"""CREATE OR REPLACE TEMP TABLE moved AS
            SELECT value, max(side) AS side FROM ({rows(1, "came")} UNION ALL {rows(-1, "gone")})
            GROUP BY value HAVING min(side) = max(side)"""
    )
    [(moved, net)] = database.sql("SELECT count(*), coalesce(sum(side), 0) FROM moved").fetchall()
    if not moved:
        return 0
    stayed = f"SELECT coalesce(sum(side), 0) FROM moved SEMI JOIN {rows(0, 'kept')} USING (value)"
    return net - database.sql(stayed).fetchall()[0][0]


def _by_inode(parts: list[Path]) -> dict[tuple[int, int], Path]:
    return {((known := part.stat()).st_dev, known.st_ino): part for part in parts}
