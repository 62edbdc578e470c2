"""Where output may go: never over a file, never into the workspace, and only when it is whole."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from wdw_core.errors import WdwError
from wdw_core.store.workspace import Workspace


@contextmanager
def new_output(workspace: Workspace, path: Path, is_folder: bool = False) -> Iterator[Path]:
    """Yields a hidden path to write, which then moves to `path`. A folder may take an empty one's place."""
    if path.resolve().is_relative_to(workspace.root):
        raise WdwError(f"{path} is inside the workspace. Choose a place outside it.")
    _check_free(path, is_folder)
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(".draft", ".", path.parent) as drafts:
        yield (draft := Path(drafts, path.name))
        _check_free(path, is_folder)
        draft.rename(path)


@contextmanager
def new_picture(workspace: Workspace, path: Path, suffixes: Sequence[str]) -> Iterator[Path]:
    if path.suffix.lower() not in suffixes:
        raise WdwError(f"{path} must end in one of {', '.join(suffixes)}.")
    with new_output(workspace, path) as draft:
        yield draft


def _check_free(path: Path, is_folder: bool) -> None:
    is_empty_folder = path.is_dir() and not path.is_symlink() and not any(path.iterdir())
    if os.path.lexists(path) and not (is_folder and is_empty_folder and path.resolve() != Path.cwd()):
        raise WdwError(f"{path} exists, and nothing is overwritten. Choose a new name.")
