"""Writes and parses locations: the strings by which any process finds a file's bytes.

A location is a path or a URL, then one step for each container on the way in:

    /crawl/00000.tar//#tar:5f1c09aa:000000000001536:48213

A step names the container's kind and version, the position in it, and what else that kind needs. Positions
have a fixed width, so locations sort in the order of the bytes.
"""

import re
from dataclasses import dataclass

from wdw_core.keys import key_of

# No tidy path holds two slashes in a row, so no file name can pass for a step.
_INTO = "//#"
_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.I)

IN_REMOTE_COMPRESSED_TAR = rf"(?i)^{_URL.pattern}.*\.t(ar\.)?(gz|bz2?|xz){_INTO}"
"""Matches the locations of photos that can be had only by fetching all that comes before them."""


@dataclass(frozen=True)
class Cell:
    """A cell of a Parquet table that holds a photo's bytes."""

    location: str
    path: str | None


def is_url(text: str) -> bool:
    return bool(_URL.match(text))


def is_web_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def location_inside(container: str, stamp: str, kind: str, position: int, detail: object) -> str:
    # The version keeps a process from reading a rewritten container through its old handle.
    return f"{container}{_INTO}{kind}:{key_of(stamp)[:8]}:{position:015}:{detail}"


def range_inside(container: str) -> tuple[str, str]:
    """Returns two strings between which all the locations in a container sort."""
    return container + _INTO, container + _INTO + "~"


def split_container(container: str) -> tuple[str, str]:
    """Returns the location of a container's own bytes, and its kind."""
    outer, _, step = container.rpartition(_INTO)
    return outer, step.partition(":")[0]


def outermost(location: str) -> str:
    """The path or URL of the file itself, or of the container that holds it."""
    return location.partition(_INTO)[0]


def split_location(location: str) -> tuple[str, int, str] | None:
    """The innermost container, for `open_container`, and the position and detail in it."""
    outer, into, step = location.rpartition(_INTO)
    if not into:
        return None
    kind, version, position, detail = step.split(":", 3)
    return f"{outer}{_INTO}{kind}:{version}", int(position), detail
