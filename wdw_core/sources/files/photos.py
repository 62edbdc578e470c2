"""Reads a photo's bytes from its location."""

import atexit
import os
import threading
from contextlib import ExitStack
from pathlib import Path

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.files.limits import MOST_PHOTO_BYTES
from wdw_core.sources.files.locations import is_url, split_location
from wdw_core.sources.files.opening import open_container, open_location
from wdw_core.sources.files.streams import OpenPart, as_os_errors, cause_of
from wdw_core.sources.files.trees import File, local_file

_MOST_OPEN_CONTAINERS = 4


def checked_photo(file: File) -> File:
    if file.size > MOST_PHOTO_BYTES:
        raise UnusableError(Reason.PHOTO_TOO_LARGE, f"{file.size:,} bytes; the limit is {MOST_PHOTO_BYTES:,}")
    return file


def read_photo(location: str) -> bytes:
    try:
        if inside := split_location(location):
            return _containers.read(*inside)
        if not is_url(location):
            checked_photo(local_file(Path(location)))
        with open_location(location, seekable=False) as file:
            if file.seek(0, os.SEEK_END) > MOST_PHOTO_BYTES:
                raise OSError(f"it has grown beyond {MOST_PHOTO_BYTES:,} bytes")
            file.seek(0)
            return file.read()
    except OSError as error:
        reason = Reason.MISSING_PHOTO if isinstance(error, FileNotFoundError) else Reason.UNREADABLE_PHOTO
        raise UnusableError(reason, f"{location}: {cause_of(error)}") from error


class _OpenContainers:
    """An LRU cache of open containers. Each keeps its file position, so the next photo is a short seek."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._lock = threading.Lock()
        self._open: dict[str, tuple[ExitStack, OpenPart]] = {}

    def read(self, container: str, position: int, detail: str) -> bytes:
        with self._lock, as_os_errors():
            handles, open_part = self._open.pop(container) if container in self._open else _opened(container)
            try:
                with open_part(position, detail) as file:
                    data = file.read()
            except BaseException:
                handles.close()  # so that the next photo starts afresh
                raise
            self._open[container] = handles, open_part
            self.close(keep=_MOST_OPEN_CONTAINERS)
            return data

    def close(self, keep: int = 0) -> None:
        while len(self._open) > keep:
            self._open.pop(next(iter(self._open)))[0].close()


def _opened(container: str) -> tuple[ExitStack, OpenPart]:
    handles = ExitStack()
    return handles, handles.enter_context(open_container(container))


_containers = _OpenContainers()
atexit.register(_containers.close)
if hasattr(os, "register_at_fork"):  # a child would share its parent's file positions
    os.register_at_fork(after_in_child=_containers.forget)
