"""`wdw count`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wdw.filters import NoRepeats, selecting
from wdw_core.errors import WdwError

if TYPE_CHECKING:
    from wdw_core.store.queries import Selection

_SHOWN = 50
_CHART_SUFFIXES = (".png", ".svg", ".pdf")


@click.command(cls=NoRepeats)
@selecting
@click.option(
    "--by",
    multiple=True,
    default=["name"],
    show_default=True,
    help="Any of name, verb, with, captioned-with, month, year and outlet, with commas between.",
)
@click.option(
    "--unit",
    type=click.Choice(["publications", "pictures"]),
    default="publications",
    show_default=True,
    help="Count each use of a photo with a caption, or a picture and its near-copies once.",
)
@click.option(
    "--limit", type=click.IntRange(1, 2**62), help=f"At most so many rows.  [default: {_SHOWN}; all as CSV]"
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--chart", type=click.Path(path_type=Path), help="Draw into a new .png, .svg or .pdf file.")
def count(
    selection: "Selection",
    by: tuple[str, ...],
    unit: str,
    limit: int | None,
    as_csv: bool,
    chart: Path | None,
) -> None:
    """Count how often people were pictured: doing what, with whom, when and where.

    TEXT and the filters are those of `wdw search`.
    """
    from wdw.tables import note, show_meaning, show_table
    from wdw.wording import plural
    from wdw_core.store.queries.counts import counting, totals
    from wdw_core.text.safe import write_csv
    from wdw_core.workspace.outputs import Output

    picture = Output(chart, selection.catalog.workspace.root, suffixes=_CHART_SUFFIXES) if chart else None
    keys = [key.strip().replace("-", "_") for key in ",".join(by).split(",")]
    counts = selection.table(counting(keys, unit))
    show_meaning(selection)
    if picture:
        from wdw.charts import save_chart

        if not counts:
            raise WdwError("No chart was drawn: there is nothing to count.")
        with picture.writing() as draft:
            save_chart(counts.to_pylist(), keys, unit, draft)
    shown = counts[: limit or (None if as_csv else _SHOWN)]
    if as_csv:
        write_csv(sys.stdout, shown.column_names, shown.to_pylist())
    else:
        show_table(shown.to_pylist())
    if len(shown) < len(counts):
        note(f"These are the first {len(shown):,} of {len(counts):,} rows; --limit shows more.")
    total = totals(selection)
    note(f"Of {plural(total.persons, 'person')}: {total.unnamed:,} unnamed, {total.undated:,} undated.")
