"""Finds the file that a path means, where its name differs only in letter case or Unicode form."""

import posixpath
import unicodedata
from collections import defaultdict

from cachetools import LRUCache

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.files.trees import Tree
from wdw_core.text.safe import valid_utf8

_MOST_CACHED_NAMES = 500_000


class Respeller:
    """Windows and macOS take such names for one file, so manifests that were made there mix them."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._listings: LRUCache[str, dict[str, list[str]]] = LRUCache(
            _MOST_CACHED_NAMES, getsizeof=lambda names: min(len(names) + 1, _MOST_CACHED_NAMES // 2)
        )

    def respelled(self, path: str) -> str:
        """The path as the tree spells it, as far as it exists. Raises `UnusableError` if two files fit."""
        found, parts = "/" if path.startswith("/") else "", [part for part in path.split("/") if part]
        for rank, part in enumerate(parts):
            names = [part] if part in (".", "..") else self._listing(found).get(loose_key(part), [])
            if not names:
                return posixpath.join(found, *parts[rank:])
            names = [name for name in names if _composed(name) == _composed(part)] or names
            if len(names) > 1 and part not in names:
                fits = " and ".join(sorted(names))
                raise UnusableError(
                    Reason.MISSING_PHOTO, valid_utf8(f"{part} is absent, and may mean {fits}")
                )
            found = posixpath.join(found, part if part in names else names[0])
        return found

    def _listing(self, folder: str) -> dict[str, list[str]]:
        if folder not in self._listings:
            by_key = defaultdict(list)
            for name in (name for names in listing_or_none(self._tree, folder) for name in names):
                by_key[loose_key(name)].append(name)
            self._listings[folder] = by_key
        return self._listings[folder]


def listing_or_none(tree: Tree, folder: str) -> tuple[list[str], list[str]]:
    """The subfolders and the files; none if the folder cannot be listed, as on many web servers."""
    try:
        folder = posixpath.normpath(folder)
        return tree.listing("" if folder == "." else folder)
    except (OSError, ValueError, UnusableError):
        return [], []


def loose_key(name: str) -> str:
    return _composed(name).lower()


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)
