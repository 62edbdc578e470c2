"""What tars and zips have in common."""

from collections.abc import Callable
from dataclasses import dataclass

from wdw_core.sources.files.streams import Stream


@dataclass(frozen=True)
class Member:
    path: str
    """Ends in a slash for a folder."""
    footprint: int
    """The bytes that reading it inflates, headers included."""
    size: int
    position: int
    detail: str
    """What the format's `open_parts` needs besides `position`."""
    refusal: str | None = None


class LimitedReader:
    """A file that limits how much is read, since tarfile and zipfile trust the sizes in headers."""

    def __init__(self, file: Stream, most_bytes: int, check: Callable[[bytes], None] | None = None) -> None:
        self._file, self._most_bytes, self._check = file, most_bytes, check
        self.seek, self.tell = file.seek, file.tell
        self.last_read = b""
        self.bytes_read = 0

    def read(self, size: int = -1) -> bytes:
        self.bytes_read += size
        if self.bytes_read > self._most_bytes:
            raise OSError(f"it declares over {self._most_bytes:,} bytes of headers")
        self.last_read = self._file.read(size)
        if self._check:
            self._check(self.last_read)
        return self.last_read
