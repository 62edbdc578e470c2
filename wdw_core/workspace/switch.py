"""Drafts, and the atomic switch that makes one of them the current result."""

import os
import shutil
import uuid
from pathlib import Path

from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.results import Result


def new_draft(workspace: Workspace) -> Result:
    return Result(workspace.scratch / _new_name())


def new_result(workspace: Workspace, source: Result) -> Result:
    """Starts a result with the parts of `source` that corrections do not change."""
    result = Result(workspace.results / _new_name())
    for folder in (source.model_folder, source.uncorrected.folder, source.skipped.path):
        link_tree(folder, result.folder / folder.name)
    link_file(source.documents.path, result.documents.path)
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
    _point(workspace.current, result.folder.relative_to(workspace.root))
    for table in result.tables.values():
        _point(workspace.root / table.path.name, Path(workspace.current.name, table.path.name))
    drop_earlier_results(workspace, but=previous)


def drop_earlier_results(workspace: Workspace, but: Path | None = None) -> None:
    with workspace.publishing:
        for folder in set(workspace.results.iterdir()) - {workspace.result.folder, but}:
            shutil.rmtree(folder)


def link_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    os.link(source, target)


def link_tree(source: Path, target: Path) -> None:
    shutil.copytree(source, target, copy_function=os.link)


def _new_name() -> str:
    return uuid.uuid4().hex[:12]


def _point(link: Path, target: Path) -> None:
    draft = link.with_name(f".{link.name}.draft")
    draft.unlink(missing_ok=True)
    draft.symlink_to(target, target_is_directory=True)
    if link.is_dir() and not link.is_symlink():
        # Some ways of copying a workspace turn its links into folders.
        link.rename(link.parent / "results" / _new_name())
    draft.replace(link)
