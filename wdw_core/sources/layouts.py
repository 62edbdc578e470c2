"""Reads the entries of a tree in any layout: first the photos that manifests list, then the others."""

import posixpath
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from wdw_core.errors import Reason, UnusableError, WdwError
from wdw_core.sources.entries import Entry, Skip
from wdw_core.sources.files.archives import open_archive
from wdw_core.sources.files.scratch import scratch_database
from wdw_core.sources.files.suffixes import suffix_of
from wdw_core.sources.files.trees import Tree
from wdw_core.sources.folders import Folder, walk
from wdw_core.sources.listed import read_manifest
from wdw_core.sources.loose import read_loose
from wdw_core.sources.manifests.columns import ColumnMap, MissingColumnError
from wdw_core.sources.manifests.rows import read_rows
from wdw_core.text.safe import valid_utf8

_ROWS_TO_TELL_A_MANIFEST = 100
_OTHER_PHOTO_SUFFIXES = {".heic", ".heif", ".jxl", ".jp2", ".psd", ".dng", ".cr2", ".cr3", ".nef", ".arw"}


def read_tree(tree: Tree, columns: ColumnMap) -> Iterator[Entry | Skip]:
    with scratch_database("CREATE TABLE listed (location PRIMARY KEY) WITHOUT ROWID") as listed:
        layout = _Layout(tree, columns, listed)
        yield from layout.from_manifests()
        yield from layout.from_the_rest()


def read_archive(tree: Tree, path: str, columns: ColumnMap, prefix: str = "") -> Iterator[Entry | Skip]:
    with open_archive(tree.file(path), tree) as archive:
        if archive.problem:
            yield Skip(path, Reason.UNREADABLE_FILE, archive.problem)
        for items in (archive.refused(), read_tree(archive, columns)):
            yield from (replace(item, file_name=prefix + item.file_name) for item in items)


class _Layout:
    def __init__(self, tree: Tree, columns: ColumnMap, listed: sqlite3.Connection) -> None:
        self._tree, self._columns, self._listed = tree, columns, listed
        self._has_manifest = False
        self._lacking_column: MissingColumnError | None = None
        self._with_metadata: set[str] = set()

    def from_manifests(self) -> Iterator[Entry | Skip]:
        for folder in walk(self._tree):
            if isinstance(folder, Folder):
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
                if self._is_listed(path):
                    continue
                if not sidecars and self._is_under_metadata(folder.path):
                    yield Skip(
                        valid_utf8(path), Reason.UNUSED_FILE, "the metadata file has no usable row for it"
                    )
                else:
                    yield from read_loose(self._tree, path, sidecars, self._columns)
            for path in folder.archives:
                try:
                    yield from read_archive(self._tree, path, self._columns, prefix=f"{path}/")
                except UnusableError as error:
                    yield Skip(valid_utf8(path), Reason.UNREADABLE_FILE, error.detail)
            for path in folder.side_tables:
                yield from self._from_table(path, folder)
            yield from (_unused(path) for path in folder.others if not self._is_listed(path))

    def _from_table(self, path: str, folder: Folder) -> Iterator[Entry | Skip]:
        is_side_table, is_certain = path in folder.side_tables, path not in folder.tables
        try:
            if not is_certain and (why_not := self._why_no_manifest(path, folder)):
                yield Skip(valid_utf8(path), Reason.UNUSED_FILE, why_not)
                return
            self._has_manifest = True
            for item in read_manifest(
                self._tree, path, self._columns, among_others=True, is_side_table=is_side_table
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
        for row in islice(read_rows(self._tree.file(path), self._columns), _ROWS_TO_TELL_A_MANIFEST):
            has_words = self._columns.match(row.record).keys() & {"caption", "pairs"}
            if row.cell or ((row.file_name or row.url) and has_words):
                return None
        return "it has no columns of photos and captions; name yours with --column"

    def _is_listed(self, path: str) -> bool:
        if not self._has_manifest:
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


def _unused(path: str) -> Skip:
    suffix = valid_utf8(suffix_of(path))
    if suffix in _OTHER_PHOTO_SUFFIXES:
        detail = f"{suffix} photos are not read; convert it to JPEG"
        return Skip(valid_utf8(path), Reason.UNSUPPORTED_PHOTO, detail)
    detail = (
        "no photo has its name" if suffix == ".txt" else "not a photo, a manifest or an archive that is read"
    )
    return Skip(valid_utf8(path), Reason.UNUSED_FILE, detail)
