"""Finds a manifest's photos in the archives beside it."""

import pickle
import posixpath
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.entries import Skip
from wdw_core.sources.files.archives import open_archive
from wdw_core.sources.files.spellings import listing_or_none, loose_key
from wdw_core.sources.files.suffixes import is_archive, without_archive_suffix
from wdw_core.sources.files.trees import File, Tree
from wdw_core.sources.folders import Folder, walk
from wdw_core.sources.sidecars.names import Sidecars
from wdw_core.sources.sidecars.xmp import FoundPhoto, with_xmp_sidecars
from wdw_core.text.safe import valid_utf8

TABLES = "CREATE TABLE members (key, path, rank, photo); CREATE INDEX by_key ON members (key)"

_Member = tuple[str, FoundPhoto]


class ArchivedPhotos:
    """An index of archives' photos, by the paths that they would have if the archives were unpacked."""

    def __init__(self, tree: Tree, index: sqlite3.Connection) -> None:
        self._tree, self._index = tree, index
        self._indexed: set[str] = set()
        self._is_empty = True

    def find(self, path: str, beside: str) -> FoundPhoto | None:
        """Searches the archives in the folder `beside`, and in those on the way to a relative path."""
        path = valid_utf8(posixpath.normpath(path))
        parts = path.split("/")[:-1]
        for folder in (beside, *("/".join(parts[:depth]) for depth in range(len(parts) + 1))):
            self._add_folder(folder)
        if self._is_empty:
            return None
        query = "SELECT path <> ?, rank, photo FROM members WHERE key = ? ORDER BY 1, 2, 3 LIMIT 2"
        rows = self._index.execute(query, [path, loose_key(path)]).fetchall()
        photos = [pickle.loads(row[2]) for row in rows]
        if len(rows) > 1 and rows[0][:2] == rows[1][:2]:
            places = " and ".join(photo.file.name for photo in photos)
            raise UnusableError(Reason.MISSING_PHOTO, f"it may mean {places}; add the archive's name to it")
        return photos[0] if photos else None

    def _add_folder(self, folder: str) -> None:
        if folder not in self._indexed and not folder.startswith("/"):
            self._indexed.add(folder)
            for name in filter(is_archive, listing_or_none(self._tree, folder)[1]):
                with suppress(UnusableError):  # Its rows are then reported as missing.
                    self._add_archive(posixpath.join(folder, name))

    def _add_archive(self, path: str) -> None:
        file = self._tree.file(path)
        for item in self._tree.listings.cached(
            self._members(file), _Member | Skip, file.location, file.stamp
        ):
            if not isinstance(item, Skip):
                member, stored = item[0], pickle.dumps(item[1])
                rows = ((loose_key(at), at, rank, stored) for rank, at in enumerate(_places(path, member)))
                self._index.executemany("INSERT INTO members VALUES (?, ?, ?, ?)", rows)
                self._is_empty = False

    def _members(self, file: File) -> Iterator[_Member | Skip]:
        """Yields each file that may be a photo, without its bytes, and what could not be read."""
        with open_archive(file, self._tree) as archive:
            if archive.problem:
                yield Skip(file.name, Reason.UNREADABLE_FILE, archive.problem)
            yield from archive.refused()
            for folder in (each for each in walk(archive) if isinstance(each, Folder)):
                for member in (*folder.photos, *folder.others):
                    photo = replace(archive.file(member), content=None)
                    yield member, with_xmp_sidecars(archive, photo, folder.photos.get(member, Sidecars()))


def _places(archive: str, member: str) -> Iterator[str]:
    """`photos/a.jpg` in `x.zip` may be listed under `x.zip/`, as it is, under `x/`, or as `a.jpg`."""
    beside = posixpath.dirname(archive)
    for folder in (archive, beside, without_archive_suffix(archive)):
        yield posixpath.normpath(posixpath.join(folder, member))
    if "/" in member:
        yield posixpath.normpath(posixpath.join(beside, member.partition("/")[2]))
