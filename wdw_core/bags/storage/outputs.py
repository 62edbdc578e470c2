"""The files that `wdw topics` and `wdw classify` write outside the workspace, checked before any work."""

from dataclasses import dataclass
from pathlib import Path

from wdw_core.workspace.outputs import Output, OutputKind


@dataclass(frozen=True)
class Sheets:
    """A user's folder for the contact sheets."""

    folder: Path
    outputs: dict[str, Output]
    """By file name."""


def sheet_names(topic: int) -> tuple[str, str]:
    """The file names of the plain sheet and of the sheet with the words."""
    return f"topic-{topic}.png", f"topic-{topic}-words.png"


def topic_outputs(
    workspace: Path, source: str | None, topic_count: int, table: Path | None, pictures: Path | None
) -> tuple[Output | None, Sheets | None]:
    output = Output(table, workspace, OutputKind.TOPICS, sources=[source]) if table else None
    if pictures is None:
        return output, None
    folder = pictures.resolve()  # Workers draw the sheets, and may have another working folder.
    names = [name for topic in range(topic_count) for name in sheet_names(topic)]
    return output, Sheets(
        folder, {name: Output(folder / name, workspace, OutputKind.TOPIC_SHEET) for name in names}
    )


def label_output(workspace: Path, source: str | None, table: Path | None) -> Output | None:
    return Output(table, workspace, OutputKind.LABELS, sources=[source]) if table else None
