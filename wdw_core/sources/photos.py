"""The bytes of photos."""

import stat
from pathlib import Path

from wdw_core.errors import Reason, UnusableError

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".avif", ".tif", ".tiff", ".gif", ".bmp"}
MOST_BYTES = 500_000_000


def stamp_of(path: Path) -> str:
    try:
        status = path.stat()
    except (OSError, ValueError) as error:
        raise UnusableError(Reason.MISSING_PHOTO, f"{path}: {getattr(error, 'strerror', error)}") from error
    if not stat.S_ISREG(status.st_mode):
        raise UnusableError(Reason.MISSING_PHOTO, f"{path} is not a file")
    if status.st_size > MOST_BYTES:
        raise UnusableError(Reason.PHOTO_TOO_LARGE, f"{status.st_size:,} bytes; the limit is {MOST_BYTES:,}")
    # Copying tools keep the modification time of a replaced file, but cannot keep its change time.
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"


def read_photo(location: str) -> bytes:
    path = Path(location)
    stamp_of(path)
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnusableError(Reason.UNREADABLE_PHOTO, f"{path}: {error.strerror}") from error
