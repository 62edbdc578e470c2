"""The options, progress and summary of a harvest."""

from dataclasses import dataclass
from pathlib import Path

from wdw_core.errors import WdwError


@dataclass(frozen=True)
class HarvestOptions:
    download: bool = True
    delay: float = 1.0
    """Seconds between two requests to one host."""
    connections: int = 8
    """Hosts that are asked at the same time."""
    timeout: float = 60.0
    """Seconds for one whole response."""
    retries: int = 2
    longest_wait: float = 120.0
    """A host that asks for a longer pause is left to the next harvest."""
    most_page_bytes: int = 10_000_000
    most_photo_bytes: int = 30_000_000
    allowed_hosts: tuple[str, ...] = ()
    """Private hosts that may be asked besides those of the inputs, as HOST or HOST:PORT."""
    contact: str | None = None
    """An address for the User-Agent, where a site's owner can reach whoever harvests."""

    def __post_init__(self) -> None:
        for name in ("connections", "timeout", "most_page_bytes", "most_photo_bytes"):
            if not 0 < getattr(self, name) < float("inf"):
                raise WdwError(f"{name} is {getattr(self, name)}; it must be a number above 0")
        for name in ("delay", "retries", "longest_wait"):
            if not 0 <= getattr(self, name) < float("inf"):
                raise WdwError(f"{name} is {getattr(self, name)}; it must be a number from 0 up")
        if self.contact and not (self.contact.isascii() and self.contact.isprintable()):
            raise WdwError(f"contact is {self.contact!r}; it must be one line of ASCII")


@dataclass(frozen=True)
class HarvestProgress:
    stage: str
    """`files`, `pages` or `photos`, in that order."""
    done: int
    total: int
    """Grows as feeds are read."""


@dataclass(frozen=True)
class HarvestSummary:
    manifest: Path
    skipped_file: Path
    rows: int
    """In the whole manifest. The counts below are of this harvest alone."""
    feeds: int
    pages: int
    photos: int
    skipped: dict[str, int]
    """By reason code, the commonest first."""
