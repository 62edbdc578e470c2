"""The records that every crawl format is read into."""

import re
from dataclasses import dataclass
from datetime import date

from wdw_core.captions.pairs import Pair
from wdw_core.errors import Reason, UnusableError


@dataclass(frozen=True)
class Entry:
    """A photo as a crawl lists it. With no caption and no pairs, the photo's embedded caption serves."""

    file_name: str
    location: str
    """Where `photos.read_photo` finds the bytes."""
    stamp: str
    """Changes when the bytes may have, so that a rerun need not read them."""
    caption: str | None = None
    pairs: tuple[Pair, ...] | None = None
    taken: date | None = None
    published: date | None = None
    outlet: str | None = None
    page_url: str | None = None
    credit: str | None = None
    rights: str | None = None
    extra: str | None = None
    """The manifest's other columns, as a JSON object."""
    mining_forbidden: bool = False
    sidecars: str | None = None
    """What XMP and Takeout sidecars say, for `read_embedded`."""


@dataclass(frozen=True)
class Skip:
    """A file or row that was not used. If the reason is in `errors.NOTICES`, its photo still is."""

    file_name: str
    """In a harvest, the address."""
    reason: Reason
    detail: str

    @classmethod
    def of(cls, file_name: str, error: UnusableError) -> "Skip":
        return cls(file_name, error.reason, error.detail)


def forbids_mining(rights: str | None) -> bool:
    """Whether a statement of rights holds a mark by which the owner forbids data mining."""
    return bool(re.search(r"\b(DMI-PROHIBITED|noai|noimageai)\b", rights or "", re.I))
