"""The roster's columns in SQL."""

from wdw_core.sources.manifests.columns import column_key
from wdw_core.store.queries.catalog import Catalog

ROSTER_PREFIX = "roster."


def roster_column(catalog: Catalog, typed: str) -> str | None:
    """Returns an expression over the view `roster`. The prefix tells a column from a key of `wdw count`."""
    columns = {"id": "roster.id", "outsideid": "roster.id"} if catalog.roster_columns is not None else {}
    for number, column in enumerate(catalog.roster_columns or (), 1):
        columns[column_key(column)] = f"map_values(roster.columns)[{number}]"
    return columns.get(column_key(typed.removeprefix(ROSTER_PREFIX)))


def roster_details(catalog: Catalog, name_id: str) -> dict[str, str]:
    """The filled cells of the person's row."""
    query = "SELECT id, columns FROM roster WHERE name_id = $id"
    rows = [] if catalog.roster_columns is None else catalog.rows(query, id=name_id)
    return {key: cell for row in rows for key, cell in ({"id": row["id"]} | row["columns"]).items() if cell}


def describe_roster(catalog: Catalog) -> str:
    if catalog.roster_columns is None:
        return "`wdw roster` adds columns of your own."
    return f"The roster has {', '.join(['id', *catalog.roster_columns])}."
