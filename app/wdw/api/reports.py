"""What an export, a removal and a forgetting return."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa


@dataclass(frozen=True)
class Exported:
    path: Path
    card: Path
    persons: int
    """The matches that were written. XMP holds only those with a name."""
    notes: list[str]
    """Names that were held back, and sidecars that could not be written."""


@dataclass(frozen=True)
class Removed:
    documents: int
    photos: int


@dataclass(frozen=True)
class Forgetting:
    """What was erased of one person or, after a dry run, what would be."""

    name: str
    spellings: list[str]
    erased: pa.Table
    """A row for each face: `photo_id`, `file_name`, the box, and whether it was `unsure` and is `erased`."""
    unsure: pa.Table
    """The faces that may be theirs, with the same columns."""
    doubles: list[str]
    """Other names that have this face in far more photos. Those photos stay."""
