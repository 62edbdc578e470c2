"""Which keys a part of a table may hold, as its name and its row groups' statistics tell."""

import re
import uuid
from bisect import bisect_left
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

if TYPE_CHECKING:
    import pyarrow.dataset as ds
    import pyarrow.parquet as pq

_DIGITS = 8
_SPAN = re.compile(rf"([0-9a-f]{{{_DIGITS}}})-to-([0-9a-f]{{{_DIGITS}}})-")


@dataclass(frozen=True)
class KeyRange:
    """The keys from `start` up to, but without, `stop`."""

    start: str = ""
    stop: str = "g"

    def holds(self, column: str) -> "ds.Expression":
        import pyarrow.dataset as ds

        return (ds.field(column) >= self.start) & (ds.field(column) < self.stop)

    def meets(self, other: "KeyRange") -> bool:
        return self.start < other.stop and other.start < self.stop

    def has_any(self, keys: list[str]) -> bool:
        """`keys` are sorted."""
        return bisect_left(keys, self.start) < bisect_left(keys, self.stop)


ANY_KEY = KeyRange("", "\U0010ffff")


def key_ranges(count: int) -> list[KeyRange]:
    """Keys are hexadecimal hashes, so equal ranges hold about equal shares of a table."""
    edges = [f"{index * 16**8 // count:08x}" for index in range(count)] + ["g"]
    return [KeyRange(edges[index], edges[index + 1]) for index in range(count)]


def part_name(keys: pa.ChunkedArray, unique: str = "") -> str:
    """A new name for a part with these sorted keys. If they are hashes, it begins with the first and last."""
    span = "-to-".join(str(key.as_py())[:_DIGITS] for key in (*keys[:1], *keys[-1:])) + "-"
    return f"{span if _SPAN.fullmatch(span) else ''}{unique or uuid.uuid4().hex}.parquet"


def span_of(part: Path) -> KeyRange:
    found = _SPAN.match(part.name)
    return KeyRange(found[1], f"{found[2]}g") if found else ANY_KEY


def share_of(part: Path) -> float:
    """The share of all possible keys that lie in the part's span."""
    found = _SPAN.match(part.name)
    return (int(found[2], 16) + 1 - int(found[1], 16)) / 16**_DIGITS if found else 1


def group_spans(metadata: "pq.FileMetaData", column: str, digits: int | None = None) -> list[KeyRange]:
    """For each row group, the range of a column's texts, or of their first `digits`."""
    place = [metadata.schema.column(leaf).path for leaf in range(metadata.num_columns)].index(column)
    groups = (metadata.row_group(group).column(place).statistics for group in range(metadata.num_row_groups))
    return [
        KeyRange(known.min[:digits], known.max[:digits] + "\0") if known and known.has_min_max else ANY_KEY
        for known in groups
    ]
