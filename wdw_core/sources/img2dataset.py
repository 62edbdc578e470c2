"""Recognises the files and columns that img2dataset writes."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from wdw_core.errors import Reason
from wdw_core.sources.entries import Skip

_DEFAULT_SIZE = 256
_SHRUNK = (
    f"img2dataset shrank photos of this crawl to {_DEFAULT_SIZE} pixels or less, which is too small for most "
    "faces. They are used, but download them again with --resize_mode no"
)


def is_statistics(name: str) -> bool:
    return bool(re.fullmatch(r"\d+_stats\.json", name))


def is_side_table(name: str, shards: Collection[str]) -> bool:
    """`00000.parquet` beside `00000/` or `00000.tar` repeats their rows, and adds those that failed."""
    return bool(re.fullmatch(r"\d+\.parquet", name)) and name.removesuffix(".parquet") in shards


def is_sample(record: Mapping[str, Any]) -> bool:
    return {"key", "status", "error_message"} <= record.keys()


def failure_of(record: Mapping[str, Any]) -> str | None:
    if not is_sample(record) or record["status"] == "success":
        return None
    return f"img2dataset: {record['status']} ({record['error_message']})"


def size_notice(record: Mapping[str, Any]) -> Skip | None:
    width, height, original = (record.get(name) for name in ("width", "height", "original_width"))
    if not (isinstance(width, int) and isinstance(height, int) and isinstance(original, int)):
        return None
    is_shrunk = min(width, height) <= _DEFAULT_SIZE and width < original
    return Skip("", Reason.SHRUNK_PHOTOS, _SHRUNK) if is_shrunk else None
