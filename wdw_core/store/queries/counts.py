"""Counts how often each person was pictured: doing what, with whom, when and where."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from wdw_core.errors import WdwError
from wdw_core.store.queries.catalog import DAY, Catalog
from wdw_core.store.queries.filter import Filter, Texts
from wdw_core.store.queries.roster import describe_roster, roster_column
from wdw_core.store.queries.selection import Selection, select

UNITS = {"publications": "document_id", "pictures": "copy_group"}
_KEYS = {
    "name": "unique_name(hits.name, hits.name_id)",
    "name_id": "hits.name_id",
    "verb": "hits.verb_class",
    "action": "hits.action",
    "with": "unique_name(beside.name, beside.name_id)",
    "captioned_with": "unique_name(listed.name, listed.name_id)",
    "month": f"strftime({DAY}, '%Y-%m')",
    "year": f"strftime({DAY}, '%Y')",
    "outlet": "hits.outlet",
    "labelled_by": "hits.labelled_by",
    "face_group": "hits.face_group",
}
_JOINS = {"with": ("annotations", "beside"), "captioned_with": ("pairs", "listed")}
_MAY_BE_EMPTY = ("verb", "action", "outlet")
PERIODS = ("month", "year")


@dataclass(frozen=True)
class Totals:
    """How many persons match, and how many of those lack a name or a date."""

    persons: int
    unnamed: int
    undated: int
    faceless: int = 0
    """The matching documents whose photo shows no face."""


def count(
    catalog: Catalog, by: Sequence[str], text: Texts = None, unit: str = "publications", **filters: Any
) -> pa.Table:
    """A column for each of `by`, and one named after the unit. The other keywords are those of `Filter`."""
    return counted(select(catalog, Filter(text, **filters)), by, unit)


def counted(selection: Selection, by: Sequence[str], unit: str = "publications") -> pa.Table:
    """Periods come in order, and otherwise the commonest come first."""
    catalog = selection.catalog
    keys = {key: _KEYS.get(key) or roster_column(catalog, key) for key in by}
    if not by or len(keys) < len(by) or not all(keys.values()):
        raise WdwError(
            f"Count by one or more of {', '.join(_KEYS)}, each once; not by {','.join(by)!r}. "
            + describe_roster(catalog)
        )
    if unit not in UNITS:
        raise WdwError(f"The unit is {' or '.join(UNITS)}, not {unit!r}.")
    joins = [
        f"""JOIN (SELECT document_id, name, name_id FROM {table}) {other}
            ON {other}.document_id = hits.document_id AND {other}.name_id <> hits.name_id"""
        for table, other in (_JOINS[key] for key in by if key in _JOINS)
    ]
    known = [f"{_KEYS[key]} IS NOT NULL" for key in by if key in _KEYS and key not in _MAY_BE_EMPTY]
    if keys.keys() - _KEYS.keys():
        joins.append("LEFT JOIN roster ON roster.name_id = hits.name_id")
        known.append("hits.name_id IS NOT NULL")
    # Columns go by number, since a key may be the user's own text.
    numbers = {key: str(number) for number, key in enumerate(by, 1)}
    order = [*(numbers[key] for key in by if key in PERIODS), "total DESC", *numbers.values()]
    query = f"""SELECT {", ".join(map(str, keys.values()))}, count(DISTINCT hits.{UNITS[unit]}) AS total
        FROM hits {" ".join(joins)} WHERE {" AND ".join(known) or "true"}
        GROUP BY {", ".join(numbers.values())} ORDER BY {", ".join(order)}"""
    return selection.table(query).rename_columns([*by, unit])


def totals(selection: Selection) -> Totals:
    [row] = selection.rows(
        f"""SELECT count(person) AS persons, count(person) - count(name) AS unnamed,
                count(person) FILTER ({DAY} IS NULL) AS undated, count(*) - count(person) AS faceless
            FROM hits"""
    )
    return Totals(**row)
