"""What a count is compared with: all photos of its outlet or period, and the rows that count nothing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import prod

import numpy as np
import pyarrow as pa

from wdw_core.errors import WdwError
from wdw_core.store.queries.catalog import DAY
from wdw_core.store.queries.count_keys import (
    OF_DOCUMENTS,
    PERIODS,
    Key,
    columns,
    countable,
    same,
    selected,
    unit_of,
)
from wdw_core.store.queries.faceless import faceless
from wdw_core.store.queries.filter import Filter
from wdw_core.store.queries.intervals import ESTIMATES
from wdw_core.store.queries.selection import Selection, select
from wdw_core.store.queries.terms import ACTION, DOING, NAME, VERB

MOST_ROWS = 2_000_000
_DOCUMENT_FILTERS = ("since", "until", "outlet", "credit", "rights", "source", "language", "topic")


def with_shares(counts: pa.Table, selection: Selection, keys: Sequence[Key], unit: str) -> pa.Table:
    """Adds the `total` of each row's outlet and period, and the row's `share` of that."""
    context = [key for key in keys if key.name in OF_DOCUMENTS]
    totals = ", ".join(filter(None, (selected(context), f"count(DISTINCT {unit_of(unit)}) AS total")))
    return _all_documents(selection).table(
        f"""SELECT counts.*, coalesce(total, 0) AS total, found / total AS share FROM counts
            LEFT JOIN (SELECT {totals} FROM hits GROUP BY ALL) totals
            ON {same(context, "counts", "totals")}""",
        counts=counts,
    )


def with_zeros(counts: pa.Table, selection: Selection, keys: Sequence[Key]) -> pa.Table:
    """Adds a row for each combination of the keys' values that has none."""
    groups = defaultdict(list)
    for key in keys:  # A person has one id and one row of the roster, and a month has one year.
        is_of_a_person = key.is_of_roster or key.name in ("name", "name_id")
        groups["name" if is_of_a_person else "month" if key.name in PERIODS else key.name].append(key)
    values = {f"values_of_{kind}": _values(counts, selection, kind, group) for kind, group in groups.items()}
    if (size := prod(map(len, values.values()))) > MOST_ROWS:
        raise WdwError(
            f"Rows for zero would make {size:,} rows, and the limit is {MOST_ROWS:,}. Add a filter."
        )
    figures = ", ".join(f"coalesce({name}, 0) AS {name}" for name in ("found", *ESTIMATES))
    return selection.catalog.table(
        f"""SELECT every.*, {figures} FROM (SELECT {columns(keys)} FROM {", ".join(values)}) every
            LEFT JOIN counts ON {same(keys, "every", "counts")}""",
        counts=counts,
        **values,
    )


def _values(counts: pa.Table, selection: Selection, kind: str, keys: Sequence[Key]) -> pa.Table:
    """The values that were counted, and all others that the filter leaves open."""
    if kind == "month":
        return _periods(selection, keys)
    catalog, wanted = selection.catalog, selection.filter
    query = f"SELECT DISTINCT {columns(keys)} FROM counts"
    roles = {"name": (NAME,), "verb": (VERB, DOING), "action": (ACTION, DOING)}.get(kind, ())
    terms = [term for term in selection.meaning.terms if term.role in roles]
    asked = [value for term in terms for value in term.keys]
    if kind == "outlet":
        others = _all_documents(selection)
    elif kind == "name":
        ids = asked if terms else wanted.name_id
        others = select(catalog, Filter(name_id=ids, exact_name=wanted.exact_name, where=wanted.where))
    elif terms:
        return catalog.table(f"{query} UNION SELECT unnest($asked::VARCHAR[])", counts=counts, asked=asked)
    elif roles:
        others = select(catalog, Filter())
    else:
        return catalog.table(query, counts=counts)
    return others.table(f"{query} UNION SELECT {selected(keys)} {countable(keys)}", counts=counts)


def _periods(selection: Selection, keys: Sequence[Key]) -> pa.Table:
    """Every month or year from the first photo to the last."""
    [ends] = _all_documents(selection).rows(f"SELECT min({DAY}) AS first, max({DAY}) AS last FROM hits")
    unit = "M" if any(key.name == "month" for key in keys) else "Y"
    first, last = np.array([*ends.values()], f"datetime64[{unit}]")
    periods = np.arange(first, last + 1).astype(str).tolist() if ends["first"] else []
    by_name = {"month": periods, "year": [period[:4] for period in periods]}
    return pa.table({key.column: pa.array(by_name[key.name], pa.string()) for key in keys})


def _all_documents(selection: Selection) -> Selection:
    """Those that meet the filters on dates and origin, whoever is in them, and even if nobody is."""
    catalog = selection.catalog
    wanted = Filter(**{field: getattr(selection.filter, field) for field in _DOCUMENT_FILTERS})
    return replace(
        select(catalog, wanted), candidates=f"(FROM annotations UNION ALL FROM {faceless(catalog)})"
    )
