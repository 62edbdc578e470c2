"""The interface of a tree of files, with its local and remote implementations."""

import io
import os
import posixpath
import stat
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.files.catalog import Catalog
from wdw_core.sources.files.listings import Listings
from wdw_core.sources.files.locations import is_web_url
from wdw_core.sources.files.opening import open_location
from wdw_core.sources.files.streams import Stream, cause_of
from wdw_core.text.safe import valid_utf8


@dataclass(frozen=True)
class File:
    name: str
    """What messages call it."""
    location: str
    stamp: str
    size: int
    content: bytes | None = None
    """The bytes, if they came with the listing."""

    def open(self, seekable: bool = True) -> AbstractContextManager[Stream]:
        return open_location(self.location, seekable) if self.content is None else io.BytesIO(self.content)


class Tree(ABC):
    """Paths count from the root, which is "", and are written with slashes."""

    listings = Listings()
    """The cache of what the tree's archives hold. Only a remote tree stores anything in it."""

    @abstractmethod
    def listing(self, folder: str) -> tuple[list[str], list[str]]:
        """The names of the subfolders and of the files. Raises `OSError`."""

    @abstractmethod
    def file(self, path: str) -> File:
        """Raises `UnusableError` unless the path leads to a file that this tree may read."""

    def names_starting(self, path: str) -> list[str] | None:
        """The files of a folder whose paths start so. None if listing the whole folder is cheaper."""
        return None

    def head(self, path: str, size: int) -> bytes:
        """A file's first bytes. Raises `OSError` or `UnusableError`."""
        with self.file(path).open(seekable=False) as stream:
            return stream.read(size)

    def identity(self, folder: str) -> str:
        """Returns a key that is equal for two paths to one folder, so that links are not walked twice."""
        return folder


class LocalTree(Tree):
    def __init__(self, root: Path) -> None:
        self._root = root

    def listing(self, folder: str) -> tuple[list[str], list[str]]:
        folders: list[str] = []
        files: list[str] = []
        with os.scandir(self._root / folder) as children:
            for child in children:
                is_folder = os.path.isdir(child) if child.is_symlink() else child.is_dir()  # noqa: PTH112
                (folders if is_folder else files).append(child.name)
        return folders, files

    def file(self, path: str) -> File:
        whole = self._root / path
        if ".." in whole.parts and "\x00" not in path:
            whole = Path(os.path.realpath(whole.parent), whole.name)
        return local_file(whole)

    def identity(self, folder: str) -> str:
        return os.path.realpath(self._root / folder)


class RemoteTree(Tree):
    def __init__(self, url: str, listings: Listings | None = None) -> None:
        scheme, _, rest = url.partition("://")
        host, _, root = rest.partition("/")
        self._host, self._is_web = f"{scheme}://{host}/", is_web_url(url)
        self._root = unquote(root) if self._is_web else root
        self._catalog = Catalog()
        self.listings = listings or Listings()

    def listing(self, folder: str) -> tuple[list[str], list[str]]:
        return self._catalog.listing(self._url(folder))

    def names_starting(self, path: str) -> list[str] | None:
        try:
            return self._catalog.names_starting(self._url(valid_utf8(path)))
        except OSError as error:
            raise UnusableError(Reason.UNREADABLE_PHOTO, f"{valid_utf8(path)}: {cause_of(error)}") from error

    def file(self, path: str) -> File:
        if valid_utf8(path) != path:
            raise UnusableError(Reason.MISSING_PHOTO, f"the name {valid_utf8(path)} is not UTF-8")
        url = self._url(path)
        try:
            return File(url, url, *self._catalog.stamp_and_size(url))
        except OSError as error:
            raise UnusableError(Reason.MISSING_PHOTO, f"{url}: {cause_of(error)}") from error

    def _url(self, path: str) -> str:
        whole = posixpath.normpath(posixpath.join(self._root, path))
        if whole.startswith("/") or whole.partition("/")[0] == ".." or "::" in whole:
            raise UnusableError(Reason.UNSAFE_PATH, f"{path} leads out of {self._host}")
        whole = "" if whole == "." else whole
        return self._host + (quote(whole) if self._is_web else whole)


def local_file(path: Path) -> File:
    name = valid_utf8(str(path))
    if name != str(path):
        raise UnusableError(Reason.UNREADABLE_PHOTO, f"the name of {name} is not UTF-8; rename it")
    try:
        status = path.stat()
    except (OSError, ValueError) as error:
        raise UnusableError(Reason.MISSING_PHOTO, f"{name}: {cause_of(error)}") from error
    if not stat.S_ISREG(status.st_mode):
        raise UnusableError(Reason.MISSING_PHOTO, f"{name} is not a file")
    # Copying tools keep the modification time of a replaced file, but cannot keep its change time.
    return File(name, name, f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}", status.st_size)
