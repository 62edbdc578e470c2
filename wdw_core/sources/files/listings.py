"""Caches what remote archives hold, since listing a tar may fetch all of it."""

import gzip
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from wdw_core.atomic import replacing
from wdw_core.errors import Reason
from wdw_core.keys import key_of
from wdw_core.sources.entries import Skip

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Item = TypeVar("Item")


class Listings:
    """One source's cache, in a folder with a file for each listing. With no folder, nothing is cached."""

    def __init__(self, folder: Path | None = None, *, read_only: bool = False) -> None:
        self._folder, self._read_only = folder, read_only
        self._used: set[Path] = set()
        self.has_hit = False
        """Whether some archive is as it was when the source was last read."""

    def cached(self, items: Iterator[Item], item_type: Any, *key: object) -> Iterator[Item]:
        """Yields what was stored under the key, and reads `items` only if there is nothing.

        The key must hold the archive's location and stamp, and all else that the items depend on.
        """
        if self._folder is None:
            return items
        from pydantic import TypeAdapter  # It is slow to import.

        path = self._folder / f"{key_of(version('whos-doing-what'), *key)}.jsonl.gz"
        self._used.add(path)
        if path.exists():
            self.has_hit = True
            return _load(path, TypeAdapter(item_type))
        return items if self._read_only else _store(items, path, TypeAdapter(item_type))

    def delete_unused(self) -> None:
        """Deletes the listings of archives that have changed or gone, once the whole source is read."""
        for path in {*self._folder.glob("*")} - self._used if self._folder else ():
            path.unlink()


class _IncompleteError(Exception):
    """Discards the draft of a listing."""


def _load(path: Path, adapter: "TypeAdapter[Item]") -> Iterator[Item]:
    with gzip.open(path, "rt") as lines:
        yield from (adapter.validate_python(json.loads(line)) for line in lines)


def _store(items: Iterable[Item], path: Path, adapter: "TypeAdapter[Item]") -> Iterator[Item]:
    """Stores nothing if part of the archive could not be read, since the network may have been at fault."""
    with suppress(_IncompleteError), replacing(path) as draft, gzip.open(draft, "wt", 1) as lines:
        is_complete = True
        for item in items:
            is_complete &= not (isinstance(item, Skip) and item.reason == Reason.UNREADABLE_FILE)
            print(json.dumps(adapter.dump_python(item, mode="json")), file=lines)
            yield item
        if not is_complete:
            raise _IncompleteError
