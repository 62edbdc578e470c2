"""Results before they are published. Their files never change, so results share them by hard links."""

import os
import shutil
import uuid
from pathlib import Path

from wdw_core.store.results import current_result, has_result
from wdw_core.store.workspace import Workspace


def new_name() -> str:
    return uuid.uuid4().hex[:12]


def new_draft(workspace: Workspace) -> Path:
    return workspace.scratch / new_name()


def uncorrected(result: Path, table: str) -> Path:
    """The model's own rows, which corrections are laid over."""
    return result / "uncorrected" / f"{table}.parquet"


def link_tree(source: Path, target: Path) -> None:
    shutil.copytree(source, target, copy_function=os.link)


def keep_current(workspace: Workspace) -> Path | None:
    """The current result, where corrections made during a long run cannot remove it."""
    with workspace.publishing:
        if not has_result(workspace):
            return None
        link_tree(current_result(workspace), kept := new_draft(workspace))
        return kept
