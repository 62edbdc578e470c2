"""A result in a few lines."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from wdw_core.errors import NOTICES, Reason

if TYPE_CHECKING:
    from wdw_core.workspace.results import Summary


def show_summary(summary: "Summary", workspace: Path) -> None:
    learning = summary.learning
    ending = "converged" if learning["converged"] else "stopped"
    ending += f" after {len(learning['iterations'])} iterations"
    skipped = {reason: count for reason, count in summary.skipped.items() if reason not in NOTICES}
    lines = {
        "Photos": f"{summary.photos:,} in {summary.documents:,} documents",
        "People": f"{summary.people:,}",
        "Named": f"{summary.named:,}, as {summary.names:,} names; {summary.with_verb:,} with a verb",
        "Model": f"{learning['method']} on {summary.settings['faces']} faces, "
        + ("as it was" if learning.get("applied") else ending),
        "Skipped": skips_line(skipped, workspace / "skipped.parquet"),
    }
    if unread := summary.skipped.get(Reason.UNREAD_VALUE):
        lines["Unread"] = f"{unread:,} dates or other details; `wdw status` shows why"
    if Reason.SHRUNK_PHOTOS in summary.skipped:
        lines["Small"] = (
            "img2dataset shrank these photos to 256 px, too small for most faces; use --resize_mode no"
        )
    if summary.mining_forbidden:
        lines["Rights"] = (
            f"{summary.mining_forbidden:,} photos forbid data mining; --skip-no-mining leaves them out"
        )
    show_lines(lines | {"Result": str(workspace / "annotations.parquet")})


def skips_line(skipped: dict[str, int], details: Path) -> str:
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
    return f"{reasons}; see {details}" if reasons else "nothing"


def show_lines(lines: dict[str, str]) -> None:
    for title, line in lines.items():
        click.echo(f"{click.style(title.ljust(8), bold=True)} {line}")
