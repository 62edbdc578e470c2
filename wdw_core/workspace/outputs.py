"""The one rule for every file that a user asks for.

An output lies outside the workspace, appears only when it is whole, and never replaces a file. The one
exception is an earlier output of the same kind, which is recognised by the mark in it.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from wdw_core.errors import WdwError
from wdw_core.workspace.marks import Kind, is_of_kind


@dataclass(frozen=True)
class Output:
    """A path that may be written. Making one checks that, so make it before the work starts."""

    path: Path
    workspace: Path
    replaces: Kind | None = None
    """The kind of earlier output that may be replaced. The writer must add that kind's mark."""
    suffixes: Sequence[str] = ()
    """The endings that are allowed, if not all are."""
    sources: Sequence[str | None] = ()
    """What the command reads. A source is never replaced, even if it began as an output."""
    is_folder: bool = False
    """A folder may take the place of an empty one."""

    def __post_init__(self) -> None:
        if self.suffixes and self.path.suffix.lower() not in self.suffixes:
            raise WdwError(f"{self.path} must end in one of {', '.join(self.suffixes)}.")
        check_outside(self.workspace, self.path)
        self._check_free()
        check_writable(self.path.parent)

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yields a hidden path to write, which then moves into place."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(".draft", ".", self.path.parent) as drafts:
            yield (draft := Path(drafts, self.path.name))
            if draft.is_file():
                with draft.open("rb") as file:
                    os.fsync(file.fileno())
            self._check_free()  # A file may have appeared during the work.
            draft.replace(self.path)

    def _check_free(self) -> None:
        path = self.path
        if not os.path.lexists(path) or (self.is_folder and is_empty_folder(path)):
            return
        if not self.replaces:
            raise WdwError(f"{path} exists, and is not overwritten. Choose a new name.")
        if path.resolve() in [Path(source).resolve() for source in self.sources if source]:
            raise WdwError(f"{path} is a source, and is not overwritten. Choose a new name.")
        if path.is_symlink() or not path.is_file() or not is_of_kind(path, self.replaces):
            raise WdwError(
                f"{path} exists and is not an earlier {self.replaces}, so it is not overwritten. "
                "Choose a new name."
            )


def check_outside(workspace: Path, path: Path) -> None:
    if Path(os.path.realpath(path)).is_relative_to(workspace.resolve()):
        raise WdwError(f"{path} is inside the workspace. Choose a place outside it.")


def check_writable(folder: Path) -> None:
    """A folder that is missing must be possible to make."""
    nearest = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
    if not nearest.is_dir():
        raise WdwError(f"{nearest} exists, and is not a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise WdwError(f"{nearest} is not writable. Choose another place for the output.")


def is_empty_folder(path: Path) -> bool:
    """The working folder does not count, as replacing it would strand the user's shell."""
    return (
        path.is_dir() and not path.is_symlink() and not any(path.iterdir()) and path.resolve() != Path.cwd()
    )
