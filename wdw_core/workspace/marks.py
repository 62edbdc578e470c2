"""The marks by which a command knows its own earlier output from a user's file."""

import mmap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

# Commands that only query start sooner without this import.
if TYPE_CHECKING:
    import pyarrow.parquet as pq

_KEY = "whos-doing-what"


class Kind(StrEnum):
    """The outputs that a rerun may replace. The values are in users' files, so they must not change."""

    RECOGNIZED = "table of wdw recognize"
    TOPICS = "table of wdw topics"
    LABELS = "table of wdw classify"
    TOPIC_SHEET = "picture of wdw topics"
    PLOT = "plot of wdw evaluate"
    SIDECAR_CARD = "card of an XMP export"

    @property
    def mark(self) -> str:
        """The text to put into the metadata of a picture, or into a comment."""
        return f"{_KEY}: {self}"


_TABLES = (Kind.RECOGNIZED, Kind.TOPICS, Kind.LABELS)


@contextmanager
def marked_table(path: Path, schema: pa.Schema, kind: Kind) -> Iterator["pq.ParquetWriter"]:
    import pyarrow.parquet as pq

    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        yield writer
        writer.add_key_value_metadata({_KEY: _table_mark(kind, schema.names)})


def is_of_kind(path: Path, kind: Kind) -> bool:
    try:
        return _has_mark(path, kind) or _is_from_before_marks(path, kind)
    except (OSError, ValueError, pa.ArrowException):  # It is empty, unreadable or in another format.
        return False


def _table_mark(kind: Kind, columns: Sequence[str]) -> str:
    """It lists the columns, so a table that a user has extended is theirs even if its metadata was kept."""
    return f"{kind}: {','.join(columns)}"


def _has_mark(path: Path, kind: Kind) -> bool:
    import pyarrow.parquet as pq

    if kind in _TABLES:
        footer = pq.read_metadata(path)
        mark = (footer.metadata or {}).get(_KEY.encode())
        return mark == _table_mark(kind, footer.schema.names).encode()
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(kind.mark.encode()) >= 0


# Outputs from before marks were written are recognised by their exact shape.
_UNMARKED_COLUMNS = {
    Kind.TOPICS: "photo_id file_name topic probability",
    Kind.LABELS: "photo_id file_name label probability",
    Kind.RECOGNIZED: "document_id photo_id copy_group source file_name caption taken published outlet "
    "page_url credit rights person x0 y0 x1 y1 mention name verb name_id verb_class confidence labelled_by",
}
_UNMARKED_PLOT_SIZE = (1540, 495)
_UNMARKED_CARD = "# Who is doing what\n\nExported on "


def _is_from_before_marks(path: Path, kind: Kind) -> bool:
    import pyarrow.parquet as pq
    from PIL import Image

    if kind in _TABLES:
        schema = pq.read_schema(path)
        if schema.names != _UNMARKED_COLUMNS[kind].split() or schema.metadata:
            return False
        # Recognition reads no captions, so a table with mentions is a copy of a workspace's annotations.
        return kind != Kind.RECOGNIZED or not pq.read_table(path, columns=["mention"]).drop_null()
    if kind == Kind.SIDECAR_CARD:
        with path.open(encoding="utf-8") as card:
            return card.read(len(_UNMARKED_CARD)) == _UNMARKED_CARD
    with Image.open(path, formats=["PNG"]) as image:
        if kind == Kind.PLOT:
            return image.size == _UNMARKED_PLOT_SIZE and "Matplotlib" in image.info.get("Software", "")
        # A topic's two sheets have the same size.
        stem = path.stem.removesuffix("-words")
        with Image.open(path.with_stem(f"{stem}-words" if stem == path.stem else stem)) as twin:
            return image.size == twin.size and not image.info
