"""The one rule for every file that a user asks for.

An output lies outside the workspace, appears only when it is whole, and never replaces a file. The one
exception is an earlier output of the same kind, which is recognised by the mark in it.
"""

import mmap
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pyarrow as pa

from wdw_core.errors import WdwError

# Commands that only query start sooner without this import.
if TYPE_CHECKING:
    import pyarrow.parquet as pq

_MARK_KEY = "whos-doing-what"


class OutputKind(StrEnum):
    """The outputs that a rerun may replace. The values are in users' files, so they must not change."""

    RECOGNIZED = "table of wdw recognize"
    TOPICS = "table of wdw topics"
    LABELS = "table of wdw classify"
    TOPIC_SHEET = "picture of wdw topics"
    PLOT = "plot of wdw evaluate"
    CARD = "card of wdw export"

    @property
    def mark(self) -> str:
        """The text to put into the metadata of a picture, or into a comment."""
        return f"{_MARK_KEY}: {self}"


# The first release wrote no marks. Its tables are known by their columns, its plot by its size, and a topic's
# sheet by its twin of the same size.
_UNMARKED_PLOT_SIZE = (1540, 495)
_TABLE_COLUMNS = {
    OutputKind.TOPICS: "photo_id file_name topic probability",
    OutputKind.LABELS: "photo_id file_name label probability",
    OutputKind.RECOGNIZED: "document_id photo_id copy_group source file_name caption taken published outlet "
    "page_url credit rights person x0 y0 x1 y1 mention name verb name_id verb_class confidence labelled_by",
}


@dataclass(frozen=True)
class Output:
    """A path that may be written. The constructor checks that, so call it before the work starts."""

    path: Path
    workspace: Path
    replaces: OutputKind | None = None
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

    @contextmanager
    def writing_table(self, schema: pa.Schema) -> Iterator["pq.ParquetWriter"]:
        """Like `writing`, for a Parquet file. It adds the mark."""
        import pyarrow.parquet as pq

        with self.writing() as draft, pq.ParquetWriter(draft, schema, compression="zstd") as writer:
            yield writer
            writer.add_key_value_metadata({_MARK_KEY: _table_mark(self.replaces, schema.names)})

    def _check_free(self) -> None:
        path = self.path
        if not os.path.lexists(path) or (self.is_folder and is_empty_folder(path)):
            return
        if not self.replaces:
            raise WdwError(f"{path} exists, and is not overwritten. Choose a new name.")
        if path.resolve() in [Path(source).resolve() for source in self.sources if source]:
            raise WdwError(f"{path} is a source, and is not overwritten. Choose a new name.")
        if path.is_symlink() or not path.is_file() or not _is_of_kind(path, self.replaces):
            raise WdwError(
                f"{path} exists and is not an earlier {self.replaces}, so it is not overwritten. "
                "Choose a new name."
            )


def check_outside(workspace: Path, path: Path) -> None:
    if Path(os.path.realpath(path)).is_relative_to(workspace.resolve()):
        raise WdwError(f"{path} is inside the workspace. Choose a place outside it.")


def check_writable(folder: Path) -> None:
    """Checks that the folder is writable or, if it is missing, that it can be made."""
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


def _is_of_kind(path: Path, kind: OutputKind) -> bool:
    from PIL import Image

    try:
        if kind in _TABLE_COLUMNS:
            return _is_table_of_kind(path, kind)
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            if content.find(kind.mark.encode()) >= 0:
                return True
        with Image.open(path, formats=["PNG"]) as image:
            if kind == OutputKind.TOPIC_SHEET:
                stem = path.stem.removesuffix("-words")
                with Image.open(path.with_stem(f"{stem}-words" if stem == path.stem else stem)) as twin:
                    return image.size == twin.size and not image.info
            is_plot = image.size == _UNMARKED_PLOT_SIZE and "Matplotlib" in image.info.get("Software", "")
        return is_plot and kind == OutputKind.PLOT
    except (OSError, ValueError, pa.ArrowException):  # The file is empty, unreadable or in another format.
        return False


def _is_table_of_kind(path: Path, kind: OutputKind) -> bool:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        schema = file.schema_arrow
        if mark := (file.metadata.metadata or {}).get(_MARK_KEY.encode()):
            return mark == _table_mark(kind, schema.names).encode()
        if schema.names != _TABLE_COLUMNS[kind].split() or schema.metadata:
            return False
        # Recognition reads no captions, so a table with mentions is a copy of a workspace's annotations.
        return kind != OutputKind.RECOGNIZED or not file.read(["mention"]).drop_null()


def _table_mark(kind: OutputKind | None, columns: Sequence[str]) -> str:
    """The mark lists the columns, so that a table which a user has extended counts as theirs."""
    return f"{kind}: {','.join(columns)}"
