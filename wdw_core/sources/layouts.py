"""Reads the entries of a tree in any layout: first the photos that manifests list, then the others."""

import posixpath
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace

from wdw_core.errors import Reason, UnusableError, WdwError
from wdw_core.sources.entries import Entry, Skip
from wdw_core.sources.files.archives import open_archive
from wdw_core.sources.files.locations import range_inside
from wdw_core.sources.files.scratch import scratch_database
from wdw_core.sources.files.sniffing import check_is_photo
from wdw_core.sources.files.suffixes import suffix_of
from wdw_core.sources.files.trees import Tree
from wdw_core.sources.finder import PhotoFinder, photo_finder
from wdw_core.sources.folders import Folder, walk
from wdw_core.sources.listed import read_manifest
from wdw_core.sources.loose import read_loose
from wdw_core.sources.manifests import detection
from wdw_core.sources.manifests.columns import ColumnMap, MissingColumnError
from wdw_core.sources.sidecars.names import SIDECAR_SUFFIXES, Sidecars
from wdw_core.sources.takeout_parts import with_parts_joined
from wdw_core.text.safe import valid_utf8


def read_tree(tree: Tree, columns: ColumnMap) -> Iterator[Entry | Skip]:
    with _listed_locations() as listed:
        yield from with_parts_joined(_read_tree(tree, columns, listed), tree, columns)


def read_archive(tree: Tree, path: str, columns: ColumnMap) -> Iterator[Entry | Skip]:
    with _listed_locations() as listed:
        yield from _read_archive(tree, path, columns, listed, prefix="")


def _listed_locations() -> AbstractContextManager[sqlite3.Connection]:
    """Holds the locations of the photos that manifests have listed, also inside the tree's archives."""
    return scratch_database("CREATE TABLE listed (location PRIMARY KEY) WITHOUT ROWID")


def _read_tree(tree: Tree, columns: ColumnMap, listed: sqlite3.Connection) -> Iterator[Entry | Skip]:
    with photo_finder(tree) as finder:
        layout = _Layout(finder, columns, listed)
        yield from layout.from_manifests()
        yield from layout.from_the_rest()


def _read_archive(
    tree: Tree, path: str, columns: ColumnMap, listed: sqlite3.Connection, prefix: str
) -> Iterator[Entry | Skip]:
    file = tree.file(path)
    # The photos that a manifest beside the archive has listed are left out, so they are part of the key.
    query = "SELECT location FROM listed WHERE location BETWEEN ? AND ? ORDER BY location"
    left_out = listed.execute(query, range_inside(file.location)).fetchall()
    key = file.location, file.stamp, prefix, vars(columns), left_out
    return tree.listings.cached(_list_archive(tree, path, columns, listed, prefix), Entry | Skip, *key)


def _list_archive(
    tree: Tree, path: str, columns: ColumnMap, listed: sqlite3.Connection, prefix: str
) -> Iterator[Entry | Skip]:
    with open_archive(tree.file(path), tree) as archive:
        if archive.problem:
            yield Skip(path, Reason.UNREADABLE_FILE, archive.problem)
        for items in (archive.refused(), _read_tree(archive, columns, listed)):
            yield from (replace(item, file_name=prefix + item.file_name) for item in items)


class _Layout:
    def __init__(self, finder: PhotoFinder, columns: ColumnMap, listed: sqlite3.Connection) -> None:
        self._finder, self._tree, self._columns, self._listed = finder, finder.tree, columns, listed
        self._has_manifest = False
        self._lacking_column: MissingColumnError | None = None
        self._with_metadata: set[str] = set()

    def from_manifests(self) -> Iterator[Entry | Skip]:
        for folder in walk(self._tree):
            if isinstance(folder, Folder):
                for path in list(folder.metadata):
                    if detection.is_about_something_else(self._tree, path, self._columns):
                        folder.metadata.remove(path)
                        yield Skip(valid_utf8(path), Reason.UNUSED_FILE, detection.NO_MANIFEST)
                if folder.metadata:
                    self._with_metadata.add(folder.path)
                for path in (*folder.metadata, *folder.tables):
                    yield from self._from_table(path, folder)
        if self._lacking_column and not self._has_manifest:
            raise self._lacking_column

    def from_the_rest(self) -> Iterator[Entry | Skip]:
        for folder in walk(self._tree):
            if isinstance(folder, Skip):
                yield folder
                continue
            for path, sidecars in folder.photos.items():
                if not self._is_listed(path):
                    yield from self._from_photo(path, sidecars)
            for path in folder.archives:
                try:
                    yield from _read_archive(self._tree, path, self._columns, self._listed, f"{path}/")
                except UnusableError as error:
                    yield Skip(valid_utf8(path), Reason.UNREADABLE_FILE, error.detail)
            for path in folder.side_tables:
                yield from self._from_table(path, folder)
            for path in folder.others:
                if not self._is_listed(path):
                    yield from self._from_other(path)

    def _from_photo(self, path: str, sidecars: Sidecars) -> Iterator[Entry | Skip]:
        if not (sidecars.text or sidecars.json) and self._is_under_metadata(posixpath.dirname(path)):
            yield Skip(valid_utf8(path), Reason.UNUSED_FILE, "the metadata file has no usable row for it")
        else:
            yield from read_loose(self._tree, path, sidecars, self._columns)

    def _from_other(self, path: str) -> Iterator[Entry | Skip]:
        if suffix_of(path) in SIDECAR_SUFFIXES:
            yield Skip(valid_utf8(path), Reason.UNUSED_FILE, detection.NO_PHOTO)
            return
        try:
            check_is_photo(self._tree, path)
        except UnusableError as error:
            yield Skip.of(valid_utf8(path), error)
        else:
            yield from self._from_photo(path, Sidecars())

    def _from_table(self, path: str, folder: Folder) -> Iterator[Entry | Skip]:
        is_side_table, is_certain = path in folder.side_tables, path not in folder.tables
        try:
            if not is_certain and (why_not := self._why_no_manifest(path, folder)):
                yield Skip(valid_utf8(path), Reason.UNUSED_FILE, why_not)
                return
            self._has_manifest = True
            for item in read_manifest(
                self._finder, path, self._columns, among_others=True, is_side_table=is_side_table
            ):
                if isinstance(item, Entry):
                    self._listed.execute("INSERT OR IGNORE INTO listed VALUES (?)", [item.location])
                yield item
        except MissingColumnError as error:
            if is_certain:
                raise
            self._lacking_column = self._lacking_column or error
            yield Skip(valid_utf8(path), Reason.UNUSED_FILE, str(error))
        except (WdwError, UnusableError) as error:
            yield Skip(valid_utf8(path), Reason.UNREADABLE_FILE, valid_utf8(str(error)))

    def _why_no_manifest(self, path: str, folder: Folder) -> str | None:
        if folder.metadata:
            return f"{posixpath.basename(folder.metadata[0])} is this folder's manifest"
        return detection.why_no_manifest(self._tree.file(path), self._columns)

    def _is_listed(self, path: str) -> bool:
        if not self._listed.execute("SELECT 1 FROM listed LIMIT 1").fetchone():
            return False
        try:
            location = self._tree.file(path).location
        except UnusableError:
            return False
        return bool(self._listed.execute("SELECT 1 FROM listed WHERE location = ?", [location]).fetchone())

    def _is_under_metadata(self, folder: str) -> bool:
        return folder in self._with_metadata or (
            bool(folder) and self._is_under_metadata(posixpath.dirname(folder))
        )
