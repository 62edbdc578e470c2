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

    def listing(self, url: str) -> tuple[list[str], list[str]]:
        """Returns the names of the subfolders and of the files."""
        if known := self._db.execute("SELECT children FROM folders WHERE url = ?", [url]).fetchone():
            folders, files = json.loads(known[0])
        else:
            folders, files, stamps = remote.list_folder(url)
            self._db.execute("INSERT INTO folders VALUES (?, ?)", [url, json.dumps([folders, files])])
            self._remember(stamps)
        return folders, files

    def stamp_and_size(self, url: str) -> tuple[str, int]:
        """Raises `OSError` if there is no such file."""
        if known := self._db.execute("SELECT stamp, size FROM files WHERE url = ?", [url]).fetchone():
            return known
        if self._fully_known.intersection(accumulate(f"{part}/" for part in url.split("/"))):
            raise FileNotFoundError("no such file")
        if not is_web_url(url):
            self._note_miss(url)
        stamp, size = remote.stamp_and_size(url)
        self._remember([(url, stamp, size)])
        return stamp, size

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
            if page.completes_tree:
                self._fully_known.add(folder)

    def _remember(self, files: list[remote.Stamped]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", files)
