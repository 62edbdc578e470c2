"""Joins photos to their JSON where Google Takeout has put the two into different parts of an export."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.entries import Entry, Skip
from wdw_core.sources.files.archives import open_archive
from wdw_core.sources.files.suffixes import is_archive, suffix_of
from wdw_core.sources.files.trees import File, Tree
from wdw_core.sources.loose import described
from wdw_core.sources.manifests.columns import ColumnMap
from wdw_core.sources.metadata.fields import from_json
from wdw_core.sources.sidecars.names import SidecarIndex
from wdw_core.sources.sidecars.xmp import FoundPhoto

# Every part has a folder "Takeout". Unpacking parts side by side may number it, as in "Takeout 2".
_ALBUM = re.compile(r"(?:.*/)?takeout[^/]*/(.+)/[^/]+", re.I | re.S)


def with_parts_joined(
    items: Iterator[Entry | Skip], tree: Tree, columns: ColumnMap
) -> Iterator[Entry | Skip]:
    """Passes a tree's items on, but holds back Takeout's photos with no JSON and its JSON with no photo."""
    photos: dict[str, list[Entry]] = defaultdict(list)
    unused: dict[str, dict[str, Skip]] = defaultdict(dict)
    for item in items:
        album = _ALBUM.fullmatch(item.file_name)
        if album and isinstance(item, Entry) and not (item.caption or item.pairs or item.extra):
            photos[album[1]].append(item)
        elif album and isinstance(item, Skip) and _is_unused_json(item):
            unused[album[1]][item.file_name] = item
        else:
            yield item

    by_archive: dict[str, list[tuple[Entry, str]]] = defaultdict(list)
    for name, entries in photos.items():
        for entry, path in _matched(entries, list(unused[name])):
            if path:
                by_archive[_archive_of(path)].append((entry, path))
                unused[name].pop(path, None)
            else:
                yield entry
    for archive, joined in by_archive.items():
        yield from _joined(tree, archive, joined, columns)
    yield from (skip for skips in unused.values() for skip in skips.values())


def _is_unused_json(skip: Skip) -> bool:
    return skip.reason == Reason.UNUSED_FILE and suffix_of(skip.file_name) == ".json"


def _matched(entries: list[Entry], json_paths: list[str]) -> Iterator[tuple[Entry, str | None]]:
    """Each of an album's photos with its JSON. If two parts have one of that name, neither is taken."""
    by_name = defaultdict(list)
    for path in json_paths:
        by_name[posixpath.basename(path)].append(path)
    index = SidecarIndex("", by_name)
    for entry in entries:
        paths = by_name.get(index.of(posixpath.basename(entry.file_name)).json or "", [])
        yield entry, paths[0] if len(paths) == 1 else None


def _archive_of(path: str) -> str:
    """The start of the path that names an archive, or "" if none does."""
    folders = (path[: slash.start()] for slash in re.finditer("/", path))
    return next(filter(is_archive, folders), "")


def _joined(
    tree: Tree, archive: str, photos: list[tuple[Entry, str]], columns: ColumnMap
) -> Iterator[Entry | Skip]:
    part: AbstractContextManager[Tree]
    try:
        part, prefix = open_archive(tree.file(archive), tree), f"{archive}/"
    except UnusableError:  # The part has been unpacked, perhaps into a folder of the archive's name.
        part, prefix = nullcontext(tree), ""
    with part as files:
        for entry, path in photos:
            file = File(entry.file_name, entry.location, entry.stamp, 0)
            photo = FoundPhoto(file, tuple(from_json(entry.sidecars)))
            yield from described(entry.file_name, photo, files, path.removeprefix(prefix), columns)
