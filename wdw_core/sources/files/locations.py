"""Locations: the texts by which any process finds a file's bytes.

A location is a path or a URL, then one step for each container on the way in:

    /crawl/00000.tar//#tar:5f1c09aa:000000000001536:48213

A step names the container's kind and version, the position in it, and what else that kind needs. Positions
have a fixed width, so locations sort in the order of the bytes.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from importlib import import_module
from pathlib import Path

from wdw_core.keys import key_of
from wdw_core.sources.files.streams import Stream, as_os_errors

# No tidy path holds two slashes in a row, so no file name can pass for a step.
_INTO = "//#"
_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.I)
_MODULES = {"tar": "files.tars", "zip": "files.zips", "cell": "manifests.parquet"}

OpenPart = Callable[[int, str], Stream]
"""Opens what lies at a position of an open container."""


def is_url(text: str) -> bool:
    return bool(_URL.match(text))


def is_web_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def location_inside(container: str, stamp: str, kind: str, position: int, detail: object) -> str:
    # The version keeps a process from reading a rewritten container through its old handle.
    return f"{container}{_INTO}{kind}:{key_of(stamp)[:8]}:{position:015}:{detail}"


def outermost(location: str) -> str:
    """The path or URL of the file itself, or of the container that holds it."""
    return location.partition(_INTO)[0]


def split_location(location: str) -> tuple[str, int, str] | None:
    """The innermost container, for `open_container`, and the position and detail in it."""
    outer, into, step = location.rpartition(_INTO)
    if not into:
        return None
    kind, version, position, detail = step.split(":", 3)
    return f"{outer}{_INTO}{kind}:{version}", int(position), detail


@contextmanager
def open_container(container: str) -> Iterator[OpenPart]:
    outer, _, step = container.rpartition(_INTO)
    module = import_module(f"wdw_core.sources.{_MODULES[step.partition(':')[0]]}")
    with ExitStack() as stack:
        with as_os_errors():
            open_part = stack.enter_context(module.open_parts(stack.enter_context(open_location(outer))))
        yield open_part


@contextmanager
def open_location(location: str, seekable: bool = True) -> Iterator[Stream]:
    if inside := split_location(location):
        container, position, detail = inside
        with open_container(container) as open_part, open_part(position, detail) as file:
            yield file
    else:
        with _open_plain(location, seekable) as file:
            yield file


def _open_plain(location: str, seekable: bool) -> AbstractContextManager[Stream]:
    if not is_url(location):
        return Path(location).open("rb")
    from wdw_core.sources.files.remote import open_url

    return open_url(location, seekable)
