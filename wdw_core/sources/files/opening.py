"""Opens a location, through any containers on the way."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from wdw_core.sources.files import remote, tars, zips
from wdw_core.sources.files.locations import is_url, split_container, split_location
from wdw_core.sources.files.streams import OpenPart, Stream, as_os_errors


@contextmanager
def open_location(location: str, seekable: bool = True) -> Iterator[Stream]:
    if inside := split_location(location):
        container, position, detail = inside
        with open_container(container) as open_part, open_part(position, detail) as file:
            yield file
    else:
        with remote.open_url(location, seekable) if is_url(location) else Path(location).open("rb") as file:
            yield file


@contextmanager
def open_container(container: str) -> Iterator[OpenPart]:
    outer, kind = split_container(container)
    with ExitStack() as stack:
        with as_os_errors():
            open_part = stack.enter_context(_open_parts(stack.enter_context(open_location(outer)), kind))
        yield open_part


def _open_parts(file: Stream, kind: str) -> AbstractContextManager[OpenPart]:
    if kind == "cell":
        from wdw_core.sources.files import parquet  # Arrow is slow to import.

        return parquet.open_parts(file)
    return tars.open_parts(file) if kind == "tar" else zips.open_parts(file)
