"""Reads the entries of a source: a folder, archive, manifest, photo or URL."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from wdw_core.errors import NOTICES, Reason, UnusableError, WdwError
from wdw_core.sources.entries import Entry, Skip
from wdw_core.sources.files.listings import Listings
from wdw_core.sources.files.locations import is_url, is_web_url
from wdw_core.sources.files.photos import read_photo
from wdw_core.sources.files.remote import is_folder, tidy_url
from wdw_core.sources.files.sniffing import check_is_photo
from wdw_core.sources.files.spellings import listing_or_none
from wdw_core.sources.files.streams import cause_of
from wdw_core.sources.files.suffixes import MANIFEST_SUFFIXES, is_archive, is_manifest, is_photo, suffix_of
from wdw_core.sources.files.trees import LocalTree, RemoteTree, Tree
from wdw_core.sources.finder import photo_finder
from wdw_core.sources.layouts import read_archive, read_tree
from wdw_core.sources.listed import read_manifest
from wdw_core.sources.loose import read_loose
from wdw_core.sources.manifests.columns import ColumnMap
from wdw_core.sources.sidecars.names import SidecarIndex, possible_names
from wdw_core.text.safe import valid_utf8


def locate(source: str) -> str:
    """Returns the source as an absolute path or a normalised URL, which any worker can open."""
    if source.lower().startswith("file://"):
        source = unquote(source[len("file://") :].removeprefix("localhost"))
    elif "://" in source and not Path(source).exists():
        url = tidy_url(source)
        _tree_of(url)
        return url
    path = Path(source).expanduser()
    if not path.exists():
        raise WdwError(f"{valid_utf8(source)}: no such file or folder")
    # A linked manifest still counts its paths from where the link is.
    return str(path.resolve() if path.is_dir() else path.parent.resolve() / path.name)


def read_crawl(
    source: str, columns: Mapping[str, str] | None = None, listings: Listings | None = None
) -> Iterator[Entry | Skip]:
    """`columns` maps our names to the manifests' own. It may also give `dates` and `encoding`."""
    source, told_of_size = locate(source), False
    try:
        for item in _read(*_tree_of(source, listings), ColumnMap.of(columns)):
            if isinstance(item, Entry) or item.reason != Reason.SHRUNK_PHOTOS:
                yield item
            elif not told_of_size:
                told_of_size = True
                yield replace(item, file_name=posixpath.basename(source))
    except UnusableError as error:
        raise WdwError(error.detail) from error


def check_usable(
    source: str, columns: Mapping[str, str] | None = None, listings: Listings | None = None
) -> None:
    """Raises `WdwError` unless some photo of the source decodes. Stops reading at the first that does."""
    from wdw_core.vision.decode import decode

    reasons: Counter[str] = Counter()
    first = None
    for entry in read_crawl(source, columns, listings):
        if isinstance(entry, Entry):
            if listings and listings.has_hit:
                return  # The source has passed before, and one photo may cost a whole compressed tar.
            try:
                decode(read_photo(entry.location), longest=64)
                return
            except UnusableError as error:
                entry = Skip.of(entry.file_name, error)
        if entry.reason not in NOTICES:
            reasons[entry.reason] += 1
            # A stray file is seldom the cause.
            if first is None or (first.reason == Reason.UNUSED_FILE != entry.reason):
                first = entry
    if first is None:
        raise WdwError(f"{source} holds no photos")
    counts = ", ".join(f"{count} {reason}" for reason, count in reasons.items())
    raise WdwError(
        f"{source} holds nothing usable ({counts}). The first is {first.file_name}: {first.detail}"
    )


def _tree_of(source: str, listings: Listings | None = None) -> tuple[Tree, str]:
    """Returns the tree that holds a source, and its path there. A folder is its own tree, at ""."""
    if not is_url(source):
        path = Path(source)
        return (LocalTree(path), "") if path.is_dir() else (LocalTree(path.parent), path.name)
    try:
        if is_folder(source):
            return RemoteTree(source, listings), ""
    except OSError as error:
        raise WdwError(f"{source}: {cause_of(error)}") from error
    parent, name = posixpath.split(source)
    return RemoteTree(parent, listings), unquote(name) if is_web_url(source) else name


def _read(tree: Tree, path: str, columns: ColumnMap) -> Iterator[Entry | Skip]:
    if not path:
        return read_tree(tree, columns)
    if is_archive(path):
        return read_archive(tree, path, columns)
    return _read_manifest(tree, path, columns) if is_manifest(path) else _read_photo(tree, path, columns)


def _read_manifest(tree: Tree, path: str, columns: ColumnMap) -> Iterator[Entry | Skip]:
    with photo_finder(tree) as finder:
        yield from read_manifest(finder, path, columns)


def _read_photo(tree: Tree, path: str, columns: ColumnMap) -> Iterator[Entry | Skip]:
    try:
        if not is_photo(path):
            check_is_photo(tree, path)
    except UnusableError as error:
        kinds = f"a folder, a photo, a tar, a zip or a manifest ({', '.join(MANIFEST_SUFFIXES)})"
        cause = f" is not {kinds}" if error.reason == Reason.UNUSED_FILE else f": {error}"
        raise WdwError(tree.file(path).name + cause) from error
    names = []
    for name in possible_names(path):
        with suppress(UnusableError):
            tree.file(name)
            names.append(name)
    if any(suffix_of(name) == ".xmp" for name in names):  # Another picture may have a claim on it.
        names += listing_or_none(tree, "")[1]
    return read_loose(tree, path, SidecarIndex("", sorted(set(names))).of(path), columns)
