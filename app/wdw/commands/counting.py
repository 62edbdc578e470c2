"""`wdw count`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wdw.commands.options import PATH
from wdw.commands.printing import note, show_csv, show_table
from wdw.commands.selecting import LIMIT, selecting
from wdw.wording import plural
from wdw_core.errors import WdwError

if TYPE_CHECKING:
    from wdw_core.store.queries import Selection

_COUNTS_SHOWN = 50


@click.command()
@selecting
@click.option(
    "--by",
    multiple=True,
    default=["name"],
    show_default=True,
    help="Any of name, name-id, verb, action, with, captioned-with, month, year, outlet, labelled-by, "
    "face-group and the roster's columns, with commas between.",
)
@click.option(
    "--unit",
    type=click.Choice(["publications", "pictures"]),
    default="publications",
    show_default=True,
    help="Count each use of a photo with a caption, or a picture and its near-copies once.",
)
@click.option("--share", is_flag=True, help="Add each count's share of all photos of its outlet and period.")
@click.option("--zeros", is_flag=True, help="Add rows for the combinations that count nothing.")
@click.option("--limit", type=LIMIT, help=f"At most so many rows.  [default: {_COUNTS_SHOWN}; all as CSV]")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--chart", type=PATH, help="Draw into a new .png, .svg or .pdf file.")
def count(
    selection: "Selection",
    by: tuple[str, ...],
    unit: str,
    share: bool,
    zeros: bool,
    limit: int | None,
    as_csv: bool,
    chart: Path | None,
) -> None:
    """Count how often people were pictured: doing what, with whom, when and where.

    TEXT and the filters are those of `wdw search`. Beside each count are the number that the model expects,
    and the low and high end of its 95% interval.
    """
    from wdw.api.arguments import words_of
    from wdw_core.store.queries.counts import counted, totals
    from wdw_core.workspace.outputs import Output

    keys = words_of(by)
    counts = counted(selection, keys, unit, share=share, zeros=zeros)
    if chart:
        from wdw.commands.charts import SUFFIXES, save_chart

        with Output(chart, selection.catalog.workspace.live.root, suffixes=SUFFIXES).writing() as draft:
            if not counts:
                raise WdwError("No chart was drawn: there is nothing to count.")
            save_chart(counts.to_pylist(), counts.column_names[: len(keys)], unit, draft)
    shown = counts[: limit or (None if as_csv else _COUNTS_SHOWN)]
    if as_csv:
        show_csv(shown)
    else:
        show_table([row | _readable(row, share) for row in shown.to_pylist()], numbers=("expected", "share"))
    if len(shown) < len(counts):
        note(f"These are the first {len(shown):,} of {len(counts):,} rows; --limit shows more.")
    total = totals(selection)
    note(f"Of {plural(total.persons, 'person')}: {total.unnamed:,} unnamed, {total.undated:,} undated.")
    if total.faceless:
        note(f"The filter also matches {plural(total.faceless, 'photo')} with no face.")


def _readable(row: dict[str, Any], has_share: bool) -> dict[str, str]:
    shares = {"share": f"{row['share']:.1%}"} if has_share and row["share"] is not None else {}
    return {"expected": f"{row['expected']:,.1f}"} | shares
