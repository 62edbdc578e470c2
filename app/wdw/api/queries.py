"""Searches a selection, lists and compares snapshots, and runs the caller's own SQL."""

from typing import Any

import duckdb
import pyarrow as pa

from wdw.api.arguments import plain_value
from wdw_core.errors import WdwError
from wdw_core.store.queries import Catalog, Selection
from wdw_core.store.queries.hits import ORDERS, hits_table
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.snapshots import CURRENT, open_snapshot, snapshots_of
from wdw_core.workspace.sql import connect, parquet

_SNAPSHOTS = pa.schema(
    [
        *((name, pa.string()) for name in ("name", "taken", "result_id")),
        *((name, pa.int64()) for name in ("photos", "people", "named")),
        ("forgotten", pa.string()),
    ]
)


def search(selection: Selection, order: str, limit: int | None) -> pa.Table:
    if order not in ORDERS:
        raise WdwError(f"The order is one of {', '.join(ORDERS)}, not {order!r}.")
    check_limit(limit)
    return hits_table(selection, order, None if limit is None else int(limit))


def check_limit(limit: int | None) -> None:
    if limit is not None and limit < 0:
        raise WdwError(f"The limit is 0 or more, not {limit}.")


def sql(catalog: Catalog, query: str, values: dict[str, Any]) -> pa.Table:
    """Uses a database of its own, so that no statement can disturb a later query."""
    files = {name: table.files() for name, table in catalog.result.tables.items()}
    files["documents"] = catalog.workspace.documents.files()
    if catalog.has_topics:
        files["topics"] = [catalog.workspace.topics]
    if catalog.roster_columns is not None:
        files["roster"] = [catalog.result.roster.path]
    try:
        with connect() as database:
            # Otherwise an unknown table's name is looked up among this function's variables.
            database.execute("SET python_enable_replacements = false")
            for name, paths in files.items():
                database.execute(f"CREATE VIEW {name} AS FROM {parquet(paths)}")
            result = database.sql(query, params={name: plain_value(value) for name, value in values.items()})
            return pa.table({}) if result is None else result.to_arrow_table()  # A statement gives no rows.
    except duckdb.Error as error:
        raise WdwError(str(error)) from error


def snapshots_table(workspace: Workspace) -> pa.Table:
    rows = [vars(kept.result.summary) | vars(kept.snapshot) for kept in snapshots_of(workspace)]
    return pa.Table.from_pylist(rows, _SNAPSHOTS)


def changes(workspace: Workspace, a: str | None, b: str | None) -> pa.Table:
    """What differs between two snapshots; with neither, what the last run changed."""
    from wdw_core.learning.changes import changes_between

    if a is not None:
        return changes_between(
            *(open_snapshot(workspace, CURRENT if name is None else name).result for name in (a, b))
        )
    if b is not None:
        raise WdwError("Give the earlier snapshot too.")
    workspace.check_is_no_snapshot()
    if not (stored := workspace.result.changes).path.exists():
        raise WdwError(
            f"{workspace.root} has no record of what its last run changed. The next run makes one."
        )
    return stored.read()
