"""Counts by month -> the bars of a timeline."""

from collections import Counter

import numpy as np

_MOST_BARS = 72


def periods(by_month: dict[str, int]) -> list[tuple[str, int]]:
    """Each month from the first to the last, empty ones too; or each year, if the months are too many."""
    if not by_month:
        return []
    months = np.array(list(by_month), "datetime64[M]")
    steps = np.arange(months.min(), months.max() + 1)
    if len(steps) > _MOST_BARS:
        steps = np.unique(steps.astype("datetime64[Y]"))
    counts: Counter[str] = Counter()
    for month, persons in by_month.items():
        counts[month[: len(str(steps[0]))]] += persons
    return [(str(step), counts[str(step)]) for step in steps]
