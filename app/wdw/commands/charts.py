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
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from wdw_core.store.evaluation import Evaluation
from wdw_core.store.queries.count_keys import PERIODS
from wdw_core.text.safe import one_line
from wdw_core.workspace.outputs import OutputKind
from wdw_core.workspace.rows import Row

SUFFIXES = (".png", ".svg", ".pdf")
_MOST_BARS, _MOST_LINES, _MOST_PEOPLE, _LONGEST_LABEL = 25, 8, 10, 60
_STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}


def save_chart(rows: Sequence[Row], by: Sequence[str], unit: str, path: Path) -> None:
    """Draws counts with their intervals: as lines over time if they are by month or year, or else as bars."""
    period = next((key for key in PERIODS if key in by), None)
    are_shares = "share" in rows[0].keys() - set(by)
    # The font lacks some scripts. Their letters become boxes, which needs no warning for each.
    with rc_context(_STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):
        height = 5 if period else 1.5 + 0.28 * min(len(rows), _MOST_BARS)
        figure = Figure(figsize=(9, height), dpi=150, layout="constrained")
        axes = figure.subplots()
        title = (
            f"{'Share of ' + unit if are_shares else unit.capitalize()} by {', '.join(by).replace('_', ' ')}"
        )
        axes.set_title(title, loc="left", weight="bold")
        axes.set_title("with 95% intervals", loc="right", color="grey", size="medium")
        figures = [_figures(row, unit, are_shares) for row in rows]
        if period:
            _lines(axes, rows, figures, [key for key in by if key not in PERIODS], period, unit)
        else:
            _bars(axes, rows[:_MOST_BARS], figures[:_MOST_BARS], by, "{:.1%}" if are_shares else "{:,.0f}")
        scale = axes.yaxis if period else axes.xaxis
        scale.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=not are_shares))
        if are_shares:
            scale.set_major_formatter(PercentFormatter(1))
        figure.savefig(path)


def _figures(row: Row, unit: str, as_shares: bool) -> NDArray[np.float64]:
    """The count, and the ends of its interval. A period with no photos has no share."""
    figures = np.array([row[unit], row["low"], row["high"]], float)
    return np.minimum(figures / (row["total"] or np.nan), 1) if as_shares else figures


def _bars(
    axes: Axes, rows: Sequence[Row], figures: list[NDArray[np.float64]], by: Sequence[str], style: str
) -> None:
    places, (counts, lows, highs) = range(len(rows)), np.nan_to_num(figures).T
    axes.barh(places, counts, tick_label=[_label(row, by) for row in rows], color="#fb923c")
    axes.errorbar((lows + highs) / 2, places, xerr=(highs - lows) / 2, fmt="none", color="black", capsize=3)
    for place, count, high in zip(places, counts, highs, strict=True):
        end = (max(count, high), place)
        axes.annotate(style.format(count), end, (6, 0), textcoords="offset points", va="center")
    axes.set_ylim(len(rows) - 0.4, -0.6)


def _lines(
    axes: Axes,
    rows: Sequence[Row],
    figures: list[NDArray[np.float64]],
    by: Sequence[str],
    period: str,
    unit: str,
) -> None:
    series: dict[str, dict[str, NDArray[np.float64]]] = defaultdict(dict)
    sizes = Counter[str]()  # Shares would rank those first who are in a month of few photos.
    for row, values in zip(rows, figures, strict=True):
        series[label := _label(row, by)][row[period]] = values
        sizes[label] += row[unit]
    dates = np.array([row[period] for row in rows], "datetime64")
    steps, lines = np.arange(dates.min(), dates.max() + 1), []
    labels = [label for label, _ in sizes.most_common(_MOST_LINES)]
    for label in labels:
        counts, lows, highs = np.array([series[label].get(str(step), (0, 0, 0)) for step in steps]).T
        lines += axes.plot(steps, counts, ".-")
        axes.fill_between(steps, lows, highs, color=lines[-1].get_color(), alpha=0.2, linewidth=0)
    if by:
        axes.legend(lines, labels, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(axes.xaxis.get_major_locator()))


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
