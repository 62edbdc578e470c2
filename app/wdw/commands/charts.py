"""The charts of `wdw count` and `wdw evaluate`."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from wdw_core.store.evaluation import Evaluation
from wdw_core.store.queries.counts import PERIODS
from wdw_core.text.safe import one_line
from wdw_core.workspace.outputs import OutputKind
from wdw_core.workspace.rows import Row

SUFFIXES = (".png", ".svg", ".pdf")
_MOST_BARS, _MOST_LINES, _MOST_PEOPLE, _LONGEST_LABEL = 25, 8, 10, 60
_STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}


def save_chart(rows: Sequence[Row], by: Sequence[str], unit: str, path: Path) -> None:
    """Draws counts as lines over time if they are by month or year, and otherwise as bars."""
    period = next((key for key in PERIODS if key in by), None)
    # The font lacks some scripts. Their letters become boxes, which needs no warning for each.
    with rc_context(_STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):
        height = 5 if period else 1.5 + 0.28 * min(len(rows), _MOST_BARS)
        figure = Figure(figsize=(9, height), dpi=150, layout="constrained")
        axes = figure.subplots()
        axes.set_title(f"{unit.capitalize()} by {', '.join(by).replace('_', ' ')}", loc="left", weight="bold")
        if period:
            _lines(axes, rows, [key for key in by if key not in PERIODS], period, unit)
        else:
            _bars(axes, rows[:_MOST_BARS], by, unit)
        figure.savefig(path)


def _bars(axes: Axes, rows: Sequence[Row], by: Sequence[str], unit: str) -> None:
    labels = [_label(row, by) for row in rows]
    bars = axes.barh(range(len(rows)), [row[unit] for row in rows], tick_label=labels, color="#c2410c")
    axes.bar_label(bars, fmt="{:,.0f}", padding=3)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _lines(axes: Axes, rows: Sequence[Row], by: Sequence[str], period: str, unit: str) -> None:
    series: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        series[_label(row, by)][row[period]] += row[unit]
    dates = np.array([row[period] for row in rows], "datetime64")
    steps = np.arange(dates.min(), dates.max() + 1)
    labels = sorted(series, key=lambda label: -series[label].total())[:_MOST_LINES]
    lines = [axes.plot(steps, [series[label][str(step)] for step in steps], ".-")[0] for label in labels]
    if by:
        axes.legend(lines, labels, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(axes.xaxis.get_major_locator()))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))


def _label(row: Row, by: Sequence[str]) -> str:
    return " · ".join(one_line(row[key] or f"no {key}") for key in by)[:_LONGEST_LABEL]


def plot_evaluation(evaluation: Evaluation, path: Path) -> None:
    figure = Figure((14, 4.5), layout="constrained")
    measures, people, calibration = figure.subplots(1, 3)

    values = list(evaluation.figures.values())
    errors = [[max(v.value - v.low, 0) for v in values], [max(v.high - v.value, 0) for v in values]]
    titles = [title.replace("_", " ") for title in evaluation.figures]
    measures.barh(titles, [v.value for v in values], xerr=errors)
    measures.set(xlim=(0, 1), title=f"{evaluation.people:,} people, with 95% intervals")
    measures.invert_yaxis()

    scores = evaluation.by_person[:_MOST_PEOPLE]
    people.plot([score.precision for score in scores], range(len(scores)), "o", label="precision")
    people.plot([score.recall for score in scores], range(len(scores)), "x", label="recall")
    people.set_yticks(range(len(scores)), [score.name for score in scores], parse_math=False)
    people.set(xlim=(0, 1.03), title="The most often pictured")
    people.invert_yaxis()
    people.legend()

    calibration.plot([0, 1], [0, 1], color="lightgrey")
    said, right = ([tenth[column] for tenth in evaluation.reliability] for column in (0, 1))
    calibration.plot(said, right, "o-")
    calibration.set(xlabel="confidence", ylabel="share of names that are right", title="Calibration")
    program = "Software" if path.suffix.lower() == ".png" else "Creator"
    figure.savefig(path, dpi=110, metadata={program: OutputKind.PLOT.mark})
