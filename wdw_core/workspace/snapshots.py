"""Keeps, lists and deletes snapshots.

A snapshot is a small workspace inside the workspace, so every query reads it as it reads the current result.
Stored files never change in place, so it is made of hard links. It has no model.
"""

import re
import shutil
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from wdw_core.errors import WdwError
from wdw_core.workspace.layout import SNAPSHOT_FILE, Settings, Snapshot, Workspace
from wdw_core.workspace.links import link_tree
from wdw_core.workspace.opening import open_workspace, writing

CURRENT = "current"
_NAME = re.compile(r"\w[\w.-]{0,59}")


def take_snapshot(root: Path, name: str) -> Workspace:
    if not _NAME.fullmatch(name) or name.lower() == CURRENT:
        raise WdwError(
            f"A snapshot's name is up to 60 letters, digits, dots and dashes, other than {CURRENT!r}. "
            f"{name[:80]!r} is not."
        )
    with writing(root) as workspace, workspace.publishing:
        if (target := workspace.snapshots / name).exists():
            raise WdwError(f"{root} already has a snapshot called {name!r}. Choose another name.")
        # A migrated result's summary still gives the format in which it was made.
        settings = replace(Settings(**workspace.result.summary.settings), format=workspace.settings.format)
        draft = Workspace(workspace.scratch / name, settings).save()
        _link_result(workspace, draft)
        # While an erasure is unfinished, the stored tables may still hold a forgotten person.
        erased = 0 if workspace.erasure_mark.exists() else workspace.tombstones.dataset().count_rows()
        draft.mark_as(Snapshot(name, f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC", erased))
        target.parent.mkdir(exist_ok=True)
        draft.root.rename(target)
    return open_workspace(target)


def snapshots_of(workspace: Workspace) -> list[Workspace]:
    """The oldest comes first."""
    found = [open_workspace(path.parent) for path in sorted(workspace.snapshots.glob(f"*/{SNAPSHOT_FILE}"))]
    return sorted(found, key=lambda kept: kept.snapshot.taken if kept.snapshot else "")


def open_snapshot(workspace: Workspace, name: str) -> Workspace:
    if name == CURRENT:
        return workspace
    if _NAME.fullmatch(name) and (workspace.snapshots / name / SNAPSHOT_FILE).exists():
        return open_workspace(workspace.snapshots / name)
    names = ", ".join(kept.root.name for kept in snapshots_of(workspace))
    hint = f"It has {names}." if names else "`wdw snapshot NAME` takes one."
    raise WdwError(f"{workspace.root} has no snapshot called {name[:80]!r}. {hint}")


def delete_snapshot(root: Path, name: str) -> None:
    with writing(root) as workspace:
        if not (kept := open_snapshot(workspace, name)).snapshot:
            raise WdwError("The current result is no snapshot, and cannot be deleted.")
        workspace.scratch.mkdir()
        kept.root.rename(workspace.scratch / name)  # It goes whole, with the scratch folder.


def _link_result(workspace: Workspace, kept: Workspace) -> None:
    result, stored = workspace.result, Workspace(workspace.root, kept.settings)
    left_out = {result.model_folder, result.uncorrected.folder, result.changes.path, result.effects}
    places = {path: kept.current / path.name for path in set(result.folder.iterdir()) - left_out}
    places[result.documents.path] = kept.documents.path
    kept.current.mkdir()
    link_tree(result.documents.path, kept.current / result.documents.path.name)
    tables = (stored.photos, stored.vectors, stored.readings, stored.roster)
    for path in (*(table.path for table in tables), workspace.topics):
        places[path] = kept.root / path.relative_to(workspace.root)
    for source, target in places.items():
        if source.exists():
            link_tree(source, target)
    for path in filter(None, (workspace.verb_classes, workspace.own_actions)):
        shutil.copyfile(path, kept.root / path.name)  # People edit these in place.
