"""The first checks of `wdw topics` and `wdw classify`.

A command runs them before a Prefect server starts. A flow runs them too, since it may be called directly.
"""

from pathlib import Path

from wdw_core.bags.storage.examples import classes_of
from wdw_core.bags.storage.pictures import sheet_names
from wdw_core.errors import WdwError
from wdw_core.sources.crawls import check_usable, locate
from wdw_core.workspace.opening import open_workspace
from wdw_core.workspace.outputs import Output, OutputKind


def check_topics(
    workspace: Path, folder: str | None, topic_count: int, output: Path | None, pictures: Path | None
) -> tuple[str | None, Output | None, dict[str, Output]]:
    """Returns the located folder, the user's table, and the user's contact sheets by file name."""
    source, table = _check(workspace, folder, output, OutputKind.TOPICS)
    if pictures is None:
        return source, table, {}
    pictures = pictures.resolve()  # Workers draw the sheets, and may have another working folder.
    names = [name for topic in range(topic_count) for name in sheet_names(topic)]
    return source, table, {name: Output(pictures / name, workspace, OutputKind.TOPIC_SHEET) for name in names}


def check_classify(
    workspace: Path, folder: str | None, train: str | None, output: Path | None
) -> tuple[str | None, Output | None, str | None, list[str]]:
    """Returns the located folder, the user's table, the located training folder, and its classes."""
    source, table = _check(workspace, folder, output, OutputKind.LABELS)
    train = train and locate(train)
    return source, table, train, classes_of(workspace, train)


def _check(
    workspace: Path, folder: str | None, output: Path | None, kind: OutputKind
) -> tuple[str | None, Output | None]:
    if folder is not None:
        check_usable(folder := locate(folder))
    elif not (store := open_workspace(workspace)).documents.dataset().count_rows():
        raise WdwError(f"{store.root} holds no photos. Name a folder, or add a crawl with `wdw run`.")
    return folder, Output(output, workspace, kind, sources=[folder]) if output else None
