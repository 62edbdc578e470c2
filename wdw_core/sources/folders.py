"""Walks a tree, and sorts each folder's files by what their names say they are."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from wdw_core.errors import Reason
from wdw_core.sources import img2dataset
from wdw_core.sources.entries import Skip
from wdw_core.sources.files.limits import MOST_FOLDER_DEPTH
from wdw_core.sources.files.streams import cause_of
from wdw_core.sources.files.suffixes import (
    is_archive,
    is_manifest,
    is_photo,
    suffix_of,
    without_archive_suffix,
)
from wdw_core.sources.files.trees import Tree
from wdw_core.sources.loose import sidecar_names
from wdw_core.text.safe import valid_utf8

_WORKSPACE_MARK = "workspace.json"
_CLUTTER = re.compile(r"\..*|__MACOSX|Thumbs\.db|desktop\.ini|_SUCCESS", re.I | re.S)
_ABOUT_THE_CRAWL = re.compile(r"(README|LICEN[CS]E)(\.md|\.txt)?|dataset_infos?\.json", re.I)


@dataclass
class Folder:
    """The paths of a folder's files, by what they are."""

    path: str
    photos: dict[str, dict[str, str]] = field(default_factory=dict)
    """Maps each photo to its sidecars, by suffix."""
    metadata: list[str] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    """Tables that are manifests only if they have columns of photos and captions."""
    side_tables: list[str] = field(default_factory=list)
    archives: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)


def walk(tree: Tree) -> Iterator[Folder | Skip]:
    """Yields every folder once, parents first."""
    waiting, visited = [""], set()
    while waiting:
        path = waiting.pop()
        if (identity := tree.identity(path)) in visited:
            continue
        visited.add(identity)
        try:
            if path.count("/") > MOST_FOLDER_DEPTH:
                raise OSError(f"it is over {MOST_FOLDER_DEPTH} folders deep")
            subfolders, names = (
                sorted(n for n in found if not _CLUTTER.fullmatch(n)) for found in tree.listing(path)
            )
        except OSError as error:
            yield Skip(valid_utf8(path or "."), Reason.UNREADABLE_FILE, f"the folder: {cause_of(error)}")
            continue
        if _WORKSPACE_MARK not in names:
            yield sort_files(path, subfolders, names)
            waiting += (posixpath.join(path, name) for name in reversed(subfolders))


def sort_files(path: str, subfolders: list[str], names: list[str]) -> Folder:
    folder = Folder(path)
    paths = {name: posixpath.join(path, name) for name in names}
    by_stem = {(posixpath.splitext(name)[0], suffix_of(name)): paths[name] for name in names}
    for name in names:
        if is_photo(name):
            found = (key for key in reversed(sidecar_names(name)) if key in by_stem)
            folder.photos[paths[name]] = {suffix: by_stem[stem, suffix] for stem, suffix in found}
    sidecars = {sidecar for found in folder.photos.values() for sidecar in found.values()}
    shards = {*subfolders, *(without_archive_suffix(name) for name in names if is_archive(name))}
    for name, file in paths.items():
        if file in folder.photos or file in sidecars:
            continue
        if is_archive(name):
            folder.archives.append(file)
        elif img2dataset.is_side_table(name, shards):
            folder.side_tables.append(file)
        elif img2dataset.is_statistics(name) or _ABOUT_THE_CRAWL.fullmatch(name):
            continue
        elif is_manifest(name):
            is_metadata = posixpath.splitext(name)[0].lower() == "metadata"
            (folder.metadata if is_metadata else folder.tables).append(file)
        else:
            folder.others.append(file)
    return folder
