"""A result in a few lines."""

from pathlib import Path

import click

from wdw_core.store.results import Summary


def show_summary(summary: Summary, workspace: Path) -> None:
    learning = summary.learning
    ending = "converged" if learning["converged"] else "stopped"
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in summary.skipped.items())
    lines = {
        "Photos": f"{summary.photos:,} in {summary.documents:,} documents",
        "People": f"{summary.people:,}",
        "Named": f"{summary.named:,}, as {summary.names:,} names; {summary.with_verb:,} with a verb",
        "Model": f"{learning['method']} on {summary.settings['faces']} faces, "
        f"{ending} after {len(learning['iterations'])} iterations",
        "Skipped": f"{reasons}; see {workspace / 'skipped.parquet'}" if reasons else "nothing",
        "Result": str(workspace / "annotations.parquet"),
    }
    for title, line in lines.items():
        click.echo(f"{click.style(title.ljust(8), bold=True)} {line}")
