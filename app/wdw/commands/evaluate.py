"""`wdw evaluate`"""

import json
from dataclasses import asdict
from pathlib import Path

import click

import wdw
from wdw.commands.options import EXISTING, PATH, subset_option, workspace_option
from wdw.commands.printing import printable


@click.command()
@click.argument("truth", metavar="TRUTH.jsonl", type=EXISTING)
@workspace_option
@click.option(
    "--recognized", type=EXISTING, help="Judge this output of `wdw recognize` instead of the workspace."
)
@subset_option
@click.option(
    "--plot",
    type=PATH,
    default="wdw-evaluation.png",
    show_default=True,
    help="Draw into this .png, .svg or .pdf file.",
)
@click.option("--json", "as_json", is_flag=True, help="Print every figure and every person as JSON.")
def evaluate(
    truth: Path, workspace: Path, recognized: Path | None, subset: str, plot: Path, as_json: bool
) -> None:
    """Measure the annotations against labelled photos."""
    import pyarrow.parquet as pq

    from wdw.commands.charts import SUFFIXES, plot_evaluation
    from wdw_core.store import evaluation
    from wdw_core.workspace.outputs import Output, OutputKind

    picture = Output(plot, workspace, OutputKind.PLOT, SUFFIXES)
    if recognized:
        annotations, pairs = pq.read_table(recognized), None
    else:
        result = wdw.open(workspace).storage.result
        annotations, pairs = result.annotations.read(), result.pairs.read()
    measured = evaluation.evaluate(truth, annotations, pairs, only_multiple=subset == "multiple")
    with picture.writing() as draft:
        plot_evaluation(measured, draft)
    if as_json:
        click.echo(json.dumps(asdict(measured)))
        return
    click.echo(f"{measured.people:,} people; 95% bootstrap intervals in brackets\n")
    for title, figure in measured.figures.items():
        click.echo(f"{title:<24} {figure}")
    click.echo(f"\n{'faces':>5}  precision  recall")
    for score in measured.by_person[:10]:
        precision = "" if score.precision is None else f"{score.precision:.3f}"
        click.echo(f"{score.faces:>5}  {precision:>9}  {score.recall:>6.3f}  {printable(score.name)}")
    click.echo(f"\nPlots are in {plot}")
