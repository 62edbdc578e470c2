"""The figures on the gallery's pages."""

from wdw_core.store.queries.catalog import DAY, Catalog
from wdw_core.store.queries.selection import Selection
from wdw_core.text.named import Named

_DOING = {"verb": "verb_class", "action": "action"}
_COMPANY = {"with": "annotations", "captioned_with": "pairs"}


def commonest_people(selection: Selection, limit: int, skip: int = 0) -> list[tuple[Named, int]]:
    """Each with their number of faces."""
    rows = selection.rows(
        f"""SELECT name, name_id, count(*) AS persons FROM hits WHERE name IS NOT NULL
            GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT {limit} OFFSET {skip}"""
    )
    return [(selection.catalog.named(row), row["persons"]) for row in rows]


def commonest_verbs(
    selection: Selection, limit: int, skip: int = 0, key: str = "verb"
) -> list[tuple[str, int]]:
    """Each class with its number of persons. The key is "verb" or "action"."""
    rows = selection.rows(
        f"""SELECT {_DOING[key]} AS doing, count(*) AS persons FROM hits WHERE doing IS NOT NULL
            GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {limit} OFFSET {skip}"""
    )
    return [(row["doing"], row["persons"]) for row in rows]


def companions(catalog: Catalog, name_id: str, key: str, limit: int) -> list[tuple[Named, int]]:
    """The first rows of `count` by "with" or "captioned_with" for one person, from tables kept in memory."""
    names_in = "SELECT hash(document_id) AS document, name, name_id FROM {} WHERE name NOTNULL".format
    tables = "annotations", _COMPANY[key]
    seen, others = (catalog.kept(f"company_in_{table}", names_in(table)) for table in tables)
    rows = catalog.rows(
        f"""SELECT name, name_id, count(DISTINCT document) AS documents FROM {others}
            WHERE name_id <> $id AND document IN (SELECT document FROM {seen} WHERE name_id = $id)
            GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT {limit}""",
        id=name_id,
    )
    return [(catalog.named(row), row["documents"]) for row in rows]


def spellings(catalog: Catalog, name_id: str, limit: int) -> list[tuple[str, int]]:
    """The ways in which captions write the person, each with its number of faces."""
    rows = catalog.rows(
        f"""SELECT mention, count(*) AS persons FROM annotations WHERE name_id = $id AND mention NOTNULL
            GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {limit}""",
        id=name_id,
    )
    return [(row["mention"], row["persons"]) for row in rows]


def timeline(selection: Selection) -> dict[str, int]:
    """Persons by month, in order."""
    query = f"SELECT strftime({DAY}, '%Y-%m') AS month, count(*) AS persons FROM hits GROUP BY 1 ORDER BY 1"
    return {row["month"]: row["persons"] for row in selection.rows(query) if row["month"]}


def skip_reasons(catalog: Catalog) -> dict[str, int]:
    rows = catalog.rows("SELECT reason, count(*) AS files FROM skipped GROUP BY 1 ORDER BY 2 DESC, 1")
    return {row["reason"]: row["files"] for row in rows}
