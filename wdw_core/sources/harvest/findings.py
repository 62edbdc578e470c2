"""The records that pass between fetching, parsing and the output folder."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class Why(StrEnum):
    """The stable codes of `skipped.jsonl`."""

    BAD_URL = "bad_url"
    PRIVATE_ADDRESS = "private_address"
    ROBOTS_DISALLOWED = "robots_disallowed"
    ROBOTS_UNREACHABLE = "robots_unreachable"
    MINING_FORBIDDEN = "mining_forbidden"
    HOST_BUSY = "host_busy"
    HTTP_ERROR = "http_error"
    NETWORK_ERROR = "network_error"
    TIMED_OUT = "timed_out"
    TOO_MANY_REDIRECTS = "too_many_redirects"
    TOO_LARGE = "too_large"
    UNREADABLE = "unreadable"
    BAD_ROW = "bad_row"
    NOT_A_PAGE = "not_a_page"
    NOT_A_PHOTO = "not_a_photo"
    PHOTO_TOO_SMALL = "photo_too_small"
    NO_PHOTOS = "no_photos"
    NO_CAPTION = "no_caption"
    LOGO_OR_TEASER = "logo_or_teaser"


class UnusedError(Exception):
    """One address or file is not used. It becomes a row of `skipped.jsonl` and the harvest goes on."""

    def __init__(self, why: Why, detail: str) -> None:
        super().__init__(detail)
        self.why = why


@dataclass(frozen=True)
class Unused:
    url: str
    why: Why
    detail: str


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


@dataclass(frozen=True)
class Article:
    """A page, or what a feed's item or a manifest's row says of one."""

    url: str = ""
    outlet: str | None = None
    published: str | None = None
    photos: tuple[Photo, ...] = ()
    unused: tuple[Unused, ...] = ()
