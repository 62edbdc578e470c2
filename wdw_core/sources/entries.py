"""The record that every crawl format is read into."""

from dataclasses import dataclass
from datetime import date

from wdw_core.captions.pairs import Pair
from wdw_core.errors import Reason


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


@dataclass(frozen=True)
class Skip:
    """What was not used. With a reason in `errors.NOTICES`, the photo itself still is."""

    file_name: str
    reason: Reason
    detail: str
