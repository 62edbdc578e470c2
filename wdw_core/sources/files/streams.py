"""Opens a range of a file as a file, and turns all read errors into `OSError`."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

LEAST_AHEAD, MOST_AHEAD = 16 << 10, 8 << 20
_LONGEST_GAP = 256 << 10  # Fetching this much is quicker than another request.
_MOST_BEHIND = 24 << 20  # A gzip reader often steps back to its last seek point.

Stream = IO[bytes]
OpenPart = Callable[[int, str], Stream]
"""Opens what lies at a position of an open container."""


@contextmanager
def as_os_errors() -> Iterator[None]:
    """Re-raises any error as `OSError`, since each decompressor and remote file system has its own."""
    try:
        yield
    except OSError:
        raise
    except Exception as error:
        raise OSError(str(error) or type(error).__name__) from error


def cause_of(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def window(file: Any, start: int, size: int) -> Stream:
    """Returns a range of `file` as a file of its own. Closing it leaves `file` open."""
    return io.BufferedReader(_Window(file, start, size))


class ReadAhead:
    """Reads a remote file in requests that grow while the reading goes straight on, and shrink at a jump.

    So a small member of a large archive costs few bytes, and a whole archive few requests.
    """

    def __init__(self, file: Any, least_ahead: int) -> None:
        self._file, self._least_ahead = file, least_ahead
        self._position = self._run_start = self._buffer_start = 0
        self._buffer = b""

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        self._position = position

    def read(self, size: int) -> bytes:
        """May return fewer bytes than were asked for, as a raw file may."""
        if not 0 <= self._position - self._buffer_start < len(self._buffer):
            self._fetch(size)
        offset = self._position - self._buffer_start
        data = self._buffer[offset : offset + size]
        self._position += len(data)
        return data

    def _fetch(self, size: int) -> None:
        start, kept = self._buffer_start + len(self._buffer), self._buffer[-_MOST_BEHIND:]
        if not 0 <= self._position - start <= _LONGEST_GAP:
            start, kept, self._run_start = self._position, b"", self._position
        ahead = min(max(self._least_ahead, self._position - self._run_start), MOST_AHEAD)
        self._file.seek(start)
        self._buffer = kept + self._file.read(self._position - start + size + ahead)
        self._buffer_start = start - len(kept)


class _Window(io.RawIOBase):
    def __init__(self, file: Any, start: int, size: int) -> None:
        self._file, self._start, self._size, self._position = file, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError("the file is too short")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        wanted = min(len(buffer), self._size - self._position)
        if wanted <= 0:
            return 0
        with as_os_errors():
            if self._file.tell() != self._start + self._position:
                self._file.seek(self._start + self._position)
            data = self._file.read(wanted)
        if not data:
            raise OSError("the file is cut short")
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self.read(1 << 20), b""))
