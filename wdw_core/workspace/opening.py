"""Opens, creates and locks a workspace."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from wdw_core.errors import WdwError, WorkspaceBusyError
from wdw_core.workspace import schemas
from wdw_core.workspace.layout import SETTINGS_FILE, Settings, Workspace
from wdw_core.workspace.migration import migrate

_LOCK = ".lock"
_OWNER_ONLY = 0o700  # Face descriptors are personal data.
_LEAST_FREE_BYTES = 16_000_000


def open_workspace(root: Path | str) -> Workspace:
    path = Path(root, SETTINGS_FILE)
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > schemas.FORMAT_VERSION:
            raise WdwError(
                f"{root} has format {stored['format']}, and this release reads up to "
                f"{schemas.FORMAT_VERSION}. Upgrade whos-doing-what."
            )
        workspace = Workspace(Path(root).resolve(), Settings(**stored))
    except FileNotFoundError:
        raise WdwError(f"{root} is not a workspace. `wdw run` makes one.") from None
    except (ValueError, KeyError, TypeError) as error:
        raise WdwError(f"{path} is damaged: {error}") from error
    # The result of an earlier format can be read as it is, so a read-only copy still opens.
    if workspace.settings.format < schemas.FORMAT_VERSION and os.access(root, os.W_OK):
        return migrate(workspace)
    return workspace


def open_or_create(root: Path | str) -> Workspace:
    root = Path(root).resolve()
    if (root / SETTINGS_FILE).exists():
        return open_workspace(root)
    if any(not path.name.startswith(".") for path in root.glob("*")):
        raise WdwError(f"{root} holds other files. Choose a new or empty folder for the workspace.")
    root.mkdir(mode=_OWNER_ONLY, parents=True, exist_ok=True)
    try:
        root.chmod(_OWNER_ONLY)
    except PermissionError:
        raise WdwError(
            f"{root} is another user's, so it cannot be closed to others. Choose a new folder inside it."
        ) from None
    return Workspace(root, Settings()).save()


@contextmanager
def writing(root: Path | str, create: bool = False) -> Iterator[Workspace]:
    """Locks the workspace for a run, and clears its scratch folder. The lock dies with the process."""
    opened = open_or_create(root) if create else open_workspace(root)
    opened.check_is_writable()
    _check_space(root := opened.root)
    lock = FileLock(root / _LOCK, timeout=0, thread_local=False, is_singleton=True)
    try:
        lock.acquire()
    except Timeout:
        raise WorkspaceBusyError(f"Another run is using {root}. Try again when it has finished.") from None
    try:
        workspace = open_workspace(root)
        shutil.rmtree(workspace.scratch, ignore_errors=True)
        workspace.documents.mend_link()
        yield workspace
    except Exception:
        # Arrow, DuckDB and Prefect each report a full disk in their own way.
        _check_space(root)
        raise
    finally:
        shutil.rmtree(root / "scratch", ignore_errors=True)
        lock.release()


def _check_space(root: Path) -> None:
    if shutil.disk_usage(root).free < _LEAST_FREE_BYTES:
        raise WdwError(f"The disk of {root} is full. Nothing stored is lost: free some space and run again.")
