"""An audit's error rate with its 95% interval, overall or by a column."""

from collections.abc import Sequence

import pyarrow as pa

from wdw_core.errors import WdwError
from wdw_core.store.audit.answers import RIGHT, UNSURE, WRONG
from wdw_core.store.audit.samples import Sample
from wdw_core.store.queries import Catalog
from wdw_core.store.queries.count_keys import columns, countable, keys_of, selected, titles
from wdw_core.store.queries.roster import describe_roster
from wdw_core.workspace import schemas

_OF_A_SAMPLE = ("name", "name_id", "labelled_by")
_ITEMS = pa.schema([*schemas.SAMPLES, ("answer", pa.string())])


def error_rates(catalog: Catalog, sample: Sample, by: Sequence[str] = ()) -> pa.Table:
    """`checked` counts the right and the wrong. The rate is null until there is one."""
    keys = keys_of(catalog, by) if by else []
    if others := [key.name for key in keys if not key.is_of_roster and key.name not in _OF_A_SAMPLE]:
        raise WdwError(
            f"An audit goes by {', '.join(_OF_A_SAMPLE)} or a column of the roster, not by {others[0]}. "
            + describe_roster(catalog)
        )
    tallies = f"""count(*) AS drawn, count(*) FILTER (answer IN ('{RIGHT}', '{WRONG}')) AS checked,
        count(*) FILTER (answer = '{WRONG}') AS wrong, count(*) FILTER (answer = '{UNSURE}') AS unsure"""
    counts = catalog.table(
        f"""SELECT {", ".join(filter(None, (selected(keys), tallies)))} {countable(keys)}
            GROUP BY ALL ORDER BY {", ".join(filter(None, ("drawn DESC", columns(keys))))}""",
        hits=pa.Table.from_pylist(sample.items, _ITEMS),
    )
    rates = list(map(_rate, counts["wrong"].to_pylist(), counts["checked"].to_pylist()))
    for place, name in enumerate(("error_rate", "low", "high")):
        counts = counts.append_column(name, pa.array([rate[place] for rate in rates], pa.float64()))
    return counts.rename_columns(titles(by, counts.column_names[len(keys) :]))


def _rate(wrong: int, checked: int) -> tuple[float | None, ...]:
    """The Clopper-Pearson interval, which holds for a few answers and for no errors too."""
    from scipy.special import betaincinv

    if not checked:
        return None, None, None
    low = betaincinv(wrong, checked - wrong + 1, 0.025) if wrong else 0
    high = betaincinv(wrong + 1, checked - wrong, 0.975) if wrong < checked else 1
    return wrong / checked, float(low), float(high)
