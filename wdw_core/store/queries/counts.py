"""Counts how often each person was pictured: doing what, with whom, when and where."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from wdw_core.errors import WdwError
from wdw_core.store.queries.catalog import DAY, Catalog
from wdw_core.store.queries.filter import Filter, Texts
from wdw_core.store.queries.selection import Selection, select

UNITS = {"publications": "document_id", "pictures": "copy_group"}
_KEYS = {
    "name": "hits.name",
    "verb": "hits.verb_class",
    "with": "beside.name",
    "captioned_with": "listed.name",
    "month": f"strftime({DAY}, '%Y-%m')",
    "year": f"strftime({DAY}, '%Y')",
    "outlet": "hits.outlet",
    "labelled_by": "hits.labelled_by",
    "face_group": "hits.face_group",
}
_JOINS = {"with": ("annotations", "beside"), "captioned_with": ("pairs", "listed")}
_MAY_BE_EMPTY = ("verb", "outlet")
PERIODS = ("month", "year")


@dataclass(frozen=True)
class Totals:
    """How many persons match, and how many of those lack a name or a date."""

    persons: int
    unnamed: int
    undated: int


def count(
    catalog: Catalog, by: Sequence[str], text: Texts = None, unit: str = "publications", **filters: Any
) -> pa.Table:
    """A column for each of `by`, and one named after the unit. The other keywords are those of `Filter`."""
    return select(catalog, Filter(text, **filters)).table(counting(by, unit))


def counting(by: Sequence[str], unit: str = "publications") -> str:
    """Builds the query of `count`. Periods come in order, and otherwise the commonest come first."""
    if not by or len(set(by)) < len(by) or not set(by) <= set(_KEYS):
        raise WdwError(f"Count by one or more of {', '.join(_KEYS)}, each once; not by {','.join(by)!r}.")
    if unit not in UNITS:
        raise WdwError(f"The unit is {' or '.join(UNITS)}, not {unit!r}.")
    columns = [f'{_KEYS[key]} AS "{key}"' for key in by]
    joins = [
        f"""JOIN (SELECT document_id, name FROM {table}) {other}
            ON {other}.document_id = hits.document_id AND {other}.name <> hits.name"""
        for table, other in (_JOINS[key] for key in by if key in _JOINS)
    ]
    known = [f"{_KEYS[key]} IS NOT NULL" for key in by if key not in _MAY_BE_EMPTY]
    order = [*(f'"{key}"' for key in by if key in PERIODS), f"{unit} DESC", *(f'"{key}"' for key in by)]
    return f"""SELECT {", ".join(columns)}, count(DISTINCT hits.{UNITS[unit]}) AS {unit}
        FROM hits {" ".join(joins)} WHERE {" AND ".join(known) or "true"}
        GROUP BY ALL ORDER BY {", ".join(order)}"""


def totals(selection: Selection) -> Totals:
    [row] = selection.rows(
        f"""SELECT count(*) AS persons, count(*) - count(name) AS unnamed, count(*) - count({DAY}) AS undated
            FROM hits"""
    )
    return Totals(**row)


def commonest(selection: Selection, key: str, limit: int, skip: int = 0) -> list[tuple[str, int]]:
    """Names or verbs, each with its number of persons."""
    rows = selection.rows(
        f"""SELECT {_KEYS[key]} AS value, count(*) AS persons FROM hits WHERE value IS NOT NULL
            GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {limit} OFFSET {skip}"""
    )
    return [(row["value"], row["persons"]) for row in rows]


def companions(catalog: Catalog, name: str, key: str, limit: int) -> list[tuple[str, int]]:
    """The first rows of `count` by "with" or "captioned_with" for one name, from tables kept in memory."""
    names_in = "SELECT hash(document_id) AS document, name FROM {} WHERE name NOTNULL".format
    tables = "annotations", _JOINS[key][0]
    seen, others = (catalog.kept(f"company_in_{table}", names_in(table)) for table in tables)
    rows = catalog.rows(
        f"""SELECT name, count(DISTINCT document) AS documents FROM {others}
            WHERE name <> $name AND document IN (SELECT document FROM {seen} WHERE name = $name)
            GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {limit}""",
        name=name,
    )
    return [(row["name"], row["documents"]) for row in rows]


def timeline(selection: Selection) -> dict[str, int]:
    """Persons by month, in order."""
    query = f"SELECT {_KEYS['month']} AS month, count(*) AS persons FROM hits GROUP BY 1 ORDER BY 1"
    return {row["month"]: row["persons"] for row in selection.rows(query) if row["month"]}


def skip_reasons(catalog: Catalog) -> dict[str, int]:
    rows = catalog.rows("SELECT reason, count(*) AS files FROM skipped GROUP BY 1 ORDER BY 2 DESC, 1")
    return {row["reason"]: row["files"] for row in rows}
