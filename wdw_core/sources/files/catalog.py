"""Remembers the stamps and sizes that listings of remote storage give, so that a file needs no request."""

import json
import posixpath
import sqlite3
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

from wdw_core.sources.files import remote
from wdw_core.sources.files.locations import is_web_url

_MISSES_FOR_A_PAGE = 4
_RECENT_MISSES = 16
_LAST = "\U0010ffff"  # It sorts after every other character.
_TABLES = """
CREATE TABLE files (url PRIMARY KEY, stamp, size) WITHOUT ROWID;
CREATE TABLE folders (url PRIMARY KEY, children);
"""


class Catalog:
    """Serves one reading of a source, so the next reading sees what has changed.

    A manifest may name all the files of a folder, or ten among millions. So a file that is not known is
    asked for singly, and every few such misses buy one more page of the listing of the folder around them.
    """

    def __init__(self) -> None:
        # With no name, SQLite spills to a temporary file.
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(_TABLES)
        weakref.finalize(self, self._db.close)
        self._misses = 0
        self._missed_folders: deque[list[str]] = deque(maxlen=_RECENT_MISSES)
        self._scans: dict[str, Iterator[remote.Page]] = {}
        self._fully_known: set[str] = set()
        self._scanned_to: dict[str, str] = {}
        self._refuses_listing = False

    def listing(self, url: str) -> tuple[list[str], list[str]]:
        """Returns the names of the subfolders and of the files."""
        if known := self._db.execute("SELECT children FROM folders WHERE url = ?", [url]).fetchone():
            folders, files = json.loads(known[0])
        elif self._is_fully_known(start := url.removesuffix("/") + "/"):
            below = [path.partition("/") for path in self._known_after(start)]
            folders = list({name for name, slash, _ in below if name and slash})
            files = [name for name, slash, _ in below if name and not slash]
        else:
            folders, files, stamps = remote.list_folder(url)
            self._db.execute("INSERT INTO folders VALUES (?, ?)", [url, json.dumps([folders, files])])
            self._remember(stamps)
        return folders, files

    def stamp_and_size(self, url: str) -> tuple[str, int]:
        """Raises `OSError` if there is no such file."""
        if known := self._db.execute("SELECT stamp, size FROM files WHERE url = ?", [url]).fetchone():
            return known
        if self._is_fully_known(url):
            raise FileNotFoundError("no such file")
        if not is_web_url(url):
            self._note_miss(url)
        stamp, size = remote.stamp_and_size(url)
        self._remember([(url, stamp, size)])
        return stamp, size

    def names_starting(self, url: str) -> list[str] | None:
        """The files of a folder whose URLs start so. None if the storage can list only whole folders."""
        if not url.startswith(("s3://", "s3a://")):
            return None
        folder, _, start = url.rpartition("/")
        is_listed = self._db.execute("SELECT 1 FROM folders WHERE url IN (?, ?)", [folder, f"{folder}/"])
        is_scanned = any(self._scanned_to.get(above, "") > url + _LAST for above in _folders_above(url))
        if not (is_listed.fetchone() or is_scanned or self._is_fully_known(url) or self._refuses_listing):
            self._note_miss(url)
            try:
                self._remember(next(remote.scan(url)).files)
            except PermissionError:
                self._refuses_listing = True
        return [start + rest for rest in self._known_after(url) if "/" not in rest]

    def _known_after(self, start: str) -> list[str]:
        """The rests of the known URLs that start so."""
        rows = self._db.execute("SELECT url FROM files WHERE url BETWEEN ? AND ?", [start, start + _LAST])
        return [url.removeprefix(start) for (url,) in rows]

    def _is_fully_known(self, url: str) -> bool:
        return not self._fully_known.isdisjoint(_folders_above(url))

    def _note_miss(self, url: str) -> None:
        self._misses += 1
        self._missed_folders.append(url.split("/")[:-1])
        if self._misses % _MISSES_FOR_A_PAGE:
            return
        folder = "/".join(posixpath.commonprefix(list(self._missed_folders))) + "/"
        # A bucket may allow reading and refuse listing. A scan that has failed gives no more pages.
        with suppress(OSError, StopIteration):
            page = next(self._scans.setdefault(folder, remote.scan(folder)))
            self._remember(page.files)
            if page.files:  # S3 lists in order.
                self._scanned_to[folder] = page.files[-1][0]
            if page.completes_tree:
                self._fully_known.add(folder)

    def _remember(self, files: list[remote.Stamped]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", files)


def _folders_above(url: str) -> Iterator[str]:
    return accumulate(f"{part}/" for part in url.split("/"))
