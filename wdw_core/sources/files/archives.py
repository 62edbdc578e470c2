"""Presents a tar or a zip as a tree of files, without unpacking it."""

import posixpath
import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.entries import Skip
from wdw_core.sources.files import limits, tars, zips
from wdw_core.sources.files.locations import location_inside
from wdw_core.sources.files.members import Member
from wdw_core.sources.files.scratch import scratch_database
from wdw_core.sources.files.streams import OpenPart, as_os_errors, cause_of
from wdw_core.sources.files.suffixes import TEXT_MANIFEST_SUFFIXES, is_photo, suffix_of
from wdw_core.sources.files.trees import File, Tree
from wdw_core.text.safe import valid_utf8

_OUTSIDE = re.compile(r"^/|^[a-z]:/|(^|/)\.\.(/|$)", re.I)
_HEAD_BYTES = 64
_TABLES = """
CREATE TABLE files (folder, name, position, detail, size, content, head, UNIQUE (folder, name));
CREATE TABLE folders (folder, name, UNIQUE (folder, name));
CREATE TABLE refused (path, reason, detail);
"""


@dataclass
class _Allowance:
    """The bytes that may still be inflated. Nested archives share it, so their ratios do not multiply."""

    bytes_left: int


class ArchiveTree(Tree):
    def __init__(self, file: File, index: sqlite3.Connection, outer: Tree) -> None:
        self._file, self._index = file, index
        self._kind = "zip" if suffix_of(file.name) == ".zip" else "tar"
        self._depth, self._allowance = 1, _Allowance(limits.most_inflated(file.size))
        if isinstance(outer, ArchiveTree):
            self._depth, self._allowance = outer._depth + 1, outer._allowance
        self.problem: str | None = None
        """Why the listing stops early. The members before that point can be read."""
        try:
            with as_os_errors():
                self._read_index()
        except OSError as error:
            self.problem = f"{file.name}: {cause_of(error)}"

    def listing(self, folder: str) -> tuple[list[str], list[str]]:
        folders, files = (
            [name for (name,) in self._index.execute(f"SELECT name FROM {table} WHERE folder = ?", [folder])]
            for table in ("folders", "files")
        )
        return folders, files

    def file(self, path: str) -> File:
        path = _tidy(path)
        if _OUTSIDE.search(path):
            raise UnusableError(Reason.UNSAFE_PATH, f"{path} leads out of {self._file.name}")
        query = "SELECT position, detail, size, content FROM files WHERE folder = ? AND name = ?"
        if not (found := self._index.execute(query, posixpath.split(path)).fetchone()):
            raise UnusableError(Reason.MISSING_PHOTO, f"{self._file.name} holds no {path}")
        position, detail, size, content = found
        location = location_inside(self._file.location, self._file.stamp, self._kind, position, detail)
        return File(f"{self._file.name}/{path}", location, self._file.stamp, size, content)

    def head(self, path: str, size: int) -> bytes:
        query = "SELECT head FROM files WHERE folder = ? AND name = ?"
        (head,) = self._index.execute(query, posixpath.split(_tidy(path))).fetchone() or [None]
        return super().head(path, size) if head is None else head[:size]

    def refused(self) -> Iterator[Skip]:
        for path, reason, detail in self._index.execute("SELECT * FROM refused"):
            yield Skip(path, Reason(reason), f"in {self._file.name}: {detail}")

    def _read_index(self) -> None:
        if self._depth > limits.MOST_ARCHIVE_DEPTH:
            raise OSError(f"archives are nested over {limits.MOST_ARCHIVE_DEPTH} deep")
        open_members = zips.open_members if self._kind == "zip" else tars.open_members
        with self._file.open() as file, open_members(file) as (members, open_part):
            for member in members:
                self._allowance.bytes_left -= member.footprint
                if self._allowance.bytes_left < 0:
                    raise OSError(
                        f"it inflates over {limits.MOST_INFLATION} times, at {valid_utf8(member.path)}"
                    )
                try:
                    self._add(member, open_part)
                except UnusableError as error:
                    refusal = valid_utf8(member.path), error.reason.value, error.detail
                    self._index.execute("INSERT INTO refused VALUES (?, ?, ?)", refusal)

    def _add(self, member: Member, open_part: OpenPart) -> None:
        path = member.path.replace("\\", "/")
        if path.endswith("/"):
            return
        if _OUTSIDE.search(path):
            raise UnusableError(Reason.UNSAFE_PATH, "the path leads out of the archive")
        if member.refusal:
            raise UnusableError(Reason.REFUSED_MEMBER, member.refusal)
        if path.count("/") > limits.MOST_FOLDER_DEPTH:
            raise UnusableError(Reason.REFUSED_MEMBER, f"it is over {limits.MOST_FOLDER_DEPTH} folders deep")
        folder, name = posixpath.split(_tidy(path))
        row = folder, name, member.position, member.detail, member.size, *_read_ahead(member, open_part)
        is_new = self._index.execute("INSERT OR IGNORE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", row).rowcount
        if not is_new:
            self._index.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            raise UnusableError(Reason.REFUSED_MEMBER, "a later member of the same name replaces it")
        while folder:
            folder, name = posixpath.split(folder)
            added = self._index.execute("INSERT OR IGNORE INTO folders VALUES (?, ?)", (folder, name))
            if not added.rowcount:
                break


@contextmanager
def open_archive(file: File, outer: Tree) -> Iterator[ArchiveTree]:
    with scratch_database(_TABLES) as index:
        yield ArchiveTree(file, index, outer)


def _read_ahead(member: Member, open_part: OpenPart) -> tuple[bytes | None, bytes | None]:
    """Returns all of a small text, or else the head of a file that may be a photo under another name.

    They are read during the listing, as seeking back in an archive is slow.
    """
    if is_photo(member.path):
        return None, None
    is_text = suffix_of(member.path) in (".txt", ".xmp", *TEXT_MANIFEST_SUFFIXES)
    try:
        with as_os_errors(), open_part(member.position, member.detail) as file:
            if is_text and member.size <= limits.MOST_CAPTION_BYTES:
                return file.read(), None
            return None, file.read(_HEAD_BYTES)
    except OSError as error:
        raise UnusableError(Reason.UNREADABLE_FILE, cause_of(error)) from error


def _tidy(path: str) -> str:
    # Archives made on macOS spell accents in two characters; their manifests use one.
    return unicodedata.normalize("NFC", posixpath.normpath(valid_utf8(path)))
