"""Walks a tree, and sorts each folder's files by what their names say they are."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from wdw_core.errors import Reason
from wdw_core.sources import img2dataset
from wdw_core.sources.entries import Skip
from wdw_core.sources.files.limits import MOST_FOLDER_DEPTH
from wdw_core.sources.files.sniffing import holds_photo
from wdw_core.sources.files.spellings import listing_or_none
from wdw_core.sources.files.streams import cause_of
from wdw_core.sources.files.suffixes import (
    is_archive,
    is_manifest,
    is_photo,
    suffix_of,
    without_archive_suffix,
)
from wdw_core.sources.files.trees import Tree
from wdw_core.sources.sidecars import takeout
from wdw_core.sources.sidecars.names import SIDECAR_SUFFIXES, SidecarIndex, Sidecars
from wdw_core.text.safe import valid_utf8

_WORKSPACE_MARK = "workspace.json"
_CLUTTER = re.compile(r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini|_SUCCESS", re.I | re.S)
# The folders in which NAS boxes, systems and photo managers keep thumbnails, snapshots and deleted files.
_CACHES = re.compile(
    r"""(^|/)( @eaDir | @__thumb | @Recycle | @Recently-Snapshot | @Transcode | @sharebin | [#]recycle
    | [#]snapshot | \$RECYCLE\.BIN | System\ Volume\ Information | [^/]*\.(lrdata|lrcat-data)
    | eaDir_tmp | Network\ Trash\ Folder | iPod\ Photo\ Cache
    | [^/]*(\.photos?library|\.aplibrary|\.migratedphotolibrary|iPhoto\ Library)(/scopes/[^/]+)?
      /(resources|private|Thumbnails|Previews)
    | CaptureOne/Cache | [^/]*\.cocatalog/Cache | cache/thumbnails | appdata_\w+/preview | _data/i
    | thumbs/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12} )$""",
    re.I | re.X,
)
_THUMBNAILS = re.compile(r"_?(thumbs?|thumbnails?|previews?)", re.I)
_THUMBNAIL_MARK = re.compile(r"^(tn|thumb(nail)?)[-_]|[-_](tn|thumb(nail)?|small|\d+x\d+)$", re.I)
_ABOUT_THE_CRAWL = re.compile(r"(README|LICEN[CS]E)(\.md|\.txt)?|dataset_infos?\.json", re.I)


@dataclass
class Folder:
    """The paths of a folder's files, by what they are."""

    path: str
    photos: dict[str, Sidecars] = field(default_factory=dict)
    """Maps each photo to its sidecars."""
    metadata: list[str] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    """Tables that are manifests only if they have columns of photos and captions."""
    side_tables: list[str] = field(default_factory=list)
    archives: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    """Some may be photos, under names that do not say so."""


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
            yield _sort_files(tree, path, subfolders, names)
            for name in reversed(subfolders):
                subfolder = posixpath.join(path, name)
                if _THUMBNAILS.fullmatch(name) and _repeats(tree, subfolder, names):
                    yield Skip(
                        valid_utf8(subfolder), Reason.UNUSED_FILE, "thumbnails of the photos beside it"
                    )
                elif not _CACHES.search(subfolder):
                    waiting.append(subfolder)


def _repeats(tree: Tree, folder: str, originals: list[str]) -> bool:
    """Whether all of a folder's photos are named after some of the originals."""
    stems = {name.partition(".")[0] for name in originals if is_photo(name)}
    photos = [name.partition(".")[0] for name in listing_or_none(tree, folder)[1] if is_photo(name)]
    return bool(photos) and all(stem in stems or _THUMBNAIL_MARK.sub("", stem) in stems for stem in photos)


def _sort_files(tree: Tree, path: str, subfolders: list[str], names: list[str]) -> Folder:
    folder, index = Folder(path), SidecarIndex(path, names)
    paths = {name: posixpath.join(path, name) for name in names}
    for name, file in paths.items():
        if is_photo(name):
            folder.photos[file] = index.of(name)
        elif not (is_manifest(name) or is_archive(name) or suffix_of(name) in SIDECAR_SUFFIXES):
            # Other files are opened later, and only if no manifest lists them.
            found = index.of(name)
            if found.paths and holds_photo(tree, file):
                folder.photos[file] = found
    sidecars = {sidecar for found in folder.photos.values() for sidecar in found.paths}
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
        elif is_manifest(name) and not takeout.is_sidecar_name(name):
            is_metadata = posixpath.splitext(name)[0].lower() == "metadata"
            (folder.metadata if is_metadata else folder.tables).append(file)
        else:
            folder.others.append(file)
    return folder
