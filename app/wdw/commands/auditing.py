"""`wdw audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import wdw
from wdw.commands.options import EXISTING, author_option
from wdw.commands.printing import note, show_csv, show_line, show_table
from wdw.commands.selecting import selecting
from wdw.wording import error_rate_line, plural

if TYPE_CHECKING:
    from wdw.api.audits import Audit
    from wdw_core.store.queries import Selection

_RATES = ("error_rate", "low", "high")


@click.command()
@selecting
@click.option("--size", type=int, help="Draw so many named faces.  [default: 100]")
@click.option("--seed", type=int, help="Draw with this seed.  [default: 0]")
@click.option("--id", "audit_id", metavar="ID", help="Use this earlier audit.  [default: the latest]")
@click.option("--csv", "as_csv", is_flag=True, help="Print the sample, with a column for the answers.")
@click.option("--answers", type=EXISTING, help="Read that table, with right, wrong or unsure filled in.")
@click.option("--by", multiple=True, help="Also report by name, labelled-by or a column of the roster.")
@author_option
def audit(
    selection: "Selection",
    size: int | None,
    seed: int | None,
    audit_id: str | None,
    as_csv: bool,
    answers: Path | None,
    by: tuple[str, ...],
    author: str,
) -> None:
    """Measure how often the names are wrong, on a random sample that you check.

    It reports on the latest audit. It draws a new sample if there is none, or if --size, --seed, TEXT or a
    filter is given. Answer on the Audit page of `wdw serve`, or with --csv and --answers.
    """
    from wdw_core.store.audit.answers import read_answers, record_answers
    from wdw_core.store.audit.samples import DEFAULT_SIZE, audit_ids, draw_sample

    workspace = selection.catalog.workspace
    workspace.check_is_no_snapshot()
    is_asked_to_draw = size is not None or seed is not None or bool(selection.filter.given())
    if is_asked_to_draw and (answers or audit_id):
        raise click.UsageError("--answers and --id are for a sample that has been drawn. Give them alone.")
    if answers:
        audit_id = record_answers(workspace, audit_id, read_answers(answers), author)
    elif is_asked_to_draw or not (audit_id or audit_ids(workspace)):
        audit_id = draw_sample(selection, DEFAULT_SIZE if size is None else size, seed or 0).audit_id
    found = wdw.open(workspace.root).audit_by_id(audit_id)
    if as_csv:
        show_csv(found.faces())
    else:
        _report(found, by, selection.catalog.result.summary.result_id)


def _report(found: "Audit", by: tuple[str, ...], current_id: str) -> None:
    sample, [overall] = found.sample, found.error_rate().to_pylist()
    groups = found.error_rate(by).to_pylist() if by else []
    among = "".join(f", {field} {' or '.join(texts)}" for field, texts in sample.filter.items())
    drawn = f"{overall['drawn']:,} of {plural(sample.population, 'named face')}"
    show_line("Audit", f"{sample.audit_id}: {drawn}{among}, with seed {sample.seed}")
    show_line(
        "Result", sample.result_id + ", which is no longer the current one" * (sample.result_id != current_id)
    )
    show_line("Errors", error_rate_line(overall))
    show_table([row | _as_percentages(row) for row in groups], numbers=_RATES)
    if left := overall["drawn"] - overall["checked"] - overall["unsure"]:
        note(f"Left to check: {left:,}. Use the Audit page of `wdw serve`, or --csv.")


def _as_percentages(row: dict[str, Any]) -> dict[str, str]:
    return {name: f"{row[name]:.1%}" for name in _RATES if row[name] is not None}
