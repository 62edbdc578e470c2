"""The records that pass between fetching, parsing and the output folder."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from wdw_core.sources.entries import Skip


@dataclass(frozen=True)
class Response:
    """Bytes from the network, an archive or a file. A file has no address and no headers."""

    body: bytes
    url: str = ""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    """Names are in lower case."""


@dataclass(frozen=True)
class Photo:
    url: str
    caption: str | None
    details: Mapping[str, Any] = field(default_factory=dict)
    """Further columns of its row, such as `credit` and `rights`."""
    renditions: tuple[str, ...] = ()
    """The addresses of its other sizes, the largest first."""


@dataclass(frozen=True)
class Article:
    """A page, or what a feed's item or a manifest's row says of one."""

    url: str = ""
    outlet: str | None = None
    published: str | None = None
    photos: tuple[Photo, ...] = ()
    unused: tuple[Skip, ...] = ()
