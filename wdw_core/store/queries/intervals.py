"""Counts with an expected value and a 95% interval, from the chances of each face's outcomes."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from wdw_core.store.queries.count_keys import Key, columns, countable, selected, unit_of
from wdw_core.store.queries.outcomes import PRESENCE, chance_beside, outcomes_of
from wdw_core.store.queries.selection import Selection

ESTIMATES = ("expected", "low", "high")
_CAPTIONED = "(SELECT DISTINCT document_id, name, name_id FROM pairs)"
_COMPANIONS = {"with": (PRESENCE, "beside"), "captioned_with": (_CAPTIONED, "listed")}
_LEAST_CHANCE = 0.001
_SLIPS = 0.03
"""The variance that each guessed name adds, for missed faces and for sure names that are wrong."""
_SPREAD = "1.96 * sqrt(variance + slips)"


def estimated(selection: Selection, keys: Sequence[Key], unit: str) -> pa.Table:
    """Returns the keys' columns, `found` and the `ESTIMATES`. `found` is 0 where a name only lost.

    A count is a sum of independent yes-or-no outcomes, one for each unit. The interval is the normal
    approximation to that sum, in whole numbers.
    """
    names = [key.name for key in keys]
    rows, values = outcomes_of(selection, by_action="action" in names)
    joins = " ".join(
        f"JOIN {table} {other} ON {other}.document_id = hits.document_id AND {other}.name_id <> hits.name_id"
        for table, other in (_COMPANIONS[name] for name in names if name in _COMPANIONS)
    )
    beside, is_guessed, is_found = "1", "sum(hits.guessed) > 0", "hits.is_found"
    if "with" in names:
        beside = chance_beside("hits", "beside")
        is_guessed, is_found = f"{is_guessed} OR max(beside.guessed) > 0", f"{is_found} AND beside.is_found"
    units = f"""SELECT {selected(keys)}, {unit_of(unit)} AS unit, hits.document_id,
            greatest(least(sum(hits.chance * {beside}), max(hits.ceiling * {beside})), 0) AS chance,
            {is_guessed} AS is_guessed, bool_or({is_found}) AS is_found
        {countable(keys, joins)} GROUP BY ALL"""
    if unit == "pictures":  # Copies of a picture are right or wrong together.
        units = f"""SELECT {columns(keys)}, unit, max(chance) AS chance, bool_and(is_guessed) AS is_guessed,
                bool_or(is_found) AS is_found
            FROM ({units}) GROUP BY ALL"""
    query = f"""SELECT {columns(keys)}, found, mean AS expected,
            greatest(least(round(mean - {_SPREAD}), floor(mean)), 0)::BIGINT AS low,
            least(greatest(round(mean + {_SPREAD}), ceil(mean)),
                  possible + round(1.96 * sqrt(slips)))::BIGINT AS high
        FROM (
            SELECT {columns(keys)}, count(*) FILTER (is_found) AS found, round(sum(chance), 1) AS mean,
                sum(chance * (1 - chance)) AS variance, count(*) AS possible,
                {_SLIPS} * count(*) FILTER (is_guessed) AS slips
            FROM ({units}) WHERE is_found OR chance > {_LEAST_CHANCE} GROUP BY ALL)"""
    return replace(selection, candidates=rows).table(query, **values)
