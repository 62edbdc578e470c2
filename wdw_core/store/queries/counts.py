"""Counts how often each person was pictured: doing what, with whom, when and where."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from wdw_core.store.queries.catalog import DAY, Catalog
from wdw_core.store.queries.count_keys import PERIODS, columns, keys_of, titles
from wdw_core.store.queries.denominators import with_shares, with_zeros
from wdw_core.store.queries.filter import Filter, Texts
from wdw_core.store.queries.intervals import estimated
from wdw_core.store.queries.selection import Selection, select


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
    """The keys, the count under the unit's name, and its interval. Other keywords are those of `Filter`."""
    return counted(select(catalog, Filter(text, **filters)), by, unit)


def counted(
    selection: Selection,
    by: Sequence[str],
    unit: str = "publications",
    *,
    share: bool = False,
    zeros: bool = False,
) -> pa.Table:
    """Periods come in order, and otherwise the commonest come first."""
    keys = keys_of(selection.catalog, by)
    counts = estimated(selection, keys, unit)
    if zeros:
        counts = with_zeros(counts, selection, keys)
    if share:
        counts = with_shares(counts, selection, keys, unit)
    order = ", ".join([*(key.column for key in keys if key.name in PERIODS), "found DESC", columns(keys)])
    counts = selection.catalog.table(
        f"FROM counts WHERE {zeros} OR found > 0 ORDER BY {order}", counts=counts
    )
    return counts.rename_columns(titles(by, [unit, *counts.column_names[len(keys) + 1 :]]))


def totals(selection: Selection) -> Totals:
    [row] = selection.rows(
        f"""SELECT count(person) AS persons, count(person) - count(name) AS unnamed,
                count(person) FILTER ({DAY} IS NULL) AS undated, count(*) - count(person) AS faceless
            FROM hits"""
    )
    return Totals(**row)
