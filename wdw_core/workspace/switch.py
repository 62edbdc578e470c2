"""Drafts, and the atomic switch that makes one of them the current result."""

import shutil
from pathlib import Path

from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.links import link_tree, new_name, point
from wdw_core.workspace.results import Result


def new_draft(workspace: Workspace) -> Result:
    return Result(workspace.scratch / new_name())


def new_result(workspace: Workspace, source: Result) -> Result:
    """Starts a result with the parts of `source` that corrections do not change."""
    result = Result(workspace.results / new_name())
    for path in (source.model_folder, source.uncorrected.folder, source.skipped.path, source.documents.path):
        link_tree(path, result.folder / path.name)
    return result


def copy_of_current(workspace: Workspace) -> Result | None:
    """Links the current result into scratch, where corrections made during a long run cannot remove it."""
    with workspace.publishing:
        if not workspace.has_result:
            return None
        link_tree(workspace.result.folder, (copy := new_draft(workspace)).folder)
        return copy


def switch_to(workspace: Workspace, result: Result) -> None:
    """Makes the result current. The previous one stays until the next switch, for readers who are in it."""
    previous = workspace.current.resolve()
    point(workspace.current, result.folder.relative_to(workspace.root), workspace.results)
    for table in result.tables.values():
        name = table.path.name
        point(workspace.root / name, Path(workspace.current.name, name), workspace.results)
    _drop_results(workspace, but=previous)


def drop_earlier_results(workspace: Workspace) -> None:
    """Also drops the earlier table of documents, so the caller must hold the workspace."""
    workspace.documents.drop_earlier_versions()
    _drop_results(workspace)


def _drop_results(workspace: Workspace, but: Path | None = None) -> None:
    with workspace.publishing:
        for folder in set(workspace.results.iterdir()) - {workspace.result.folder, but}:
            shutil.rmtree(folder)
