"""Finds the photo that a manifest's row names, with its XMP sidecars."""

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources import archived
from wdw_core.sources.files.scratch import scratch_database
from wdw_core.sources.files.spellings import Respeller, listing_or_none
from wdw_core.sources.files.trees import Tree
from wdw_core.sources.sidecars.names import SidecarIndex
from wdw_core.sources.sidecars.xmp import FoundPhoto, with_xmp_sidecars

_XMP = (".xmp",)


class PhotoFinder:
    """Lists each folder and archive at most once, however many rows and manifests point into it."""

    def __init__(self, tree: Tree, in_archives: archived.ArchivedPhotos) -> None:
        self.tree, self._in_archives, self._respeller = tree, in_archives, Respeller(tree)
        self._sidecars: dict[str, SidecarIndex] = {}

    def find(self, paths: Sequence[str], beside: str) -> FoundPhoto:
        """The photo at the first of the paths that has one. `beside` is the manifest's folder.

        Another spelling of a path, and then an archive, are tried only if no path leads to a file.
        """
        problems = []
        for path in paths:
            try:
                return self._at(path)
            except UnusableError as error:
                problems.append(error)
        if problems[0].reason == Reason.MISSING_PHOTO:
            for path in paths:
                if (respelled := self._respeller.respelled(path)) != path:
                    with suppress(UnusableError):
                        return self._at(respelled)
            for path in paths:
                if photo := self._in_archives.find(path, beside):
                    return photo
        raise problems[0]

    def _at(self, path: str) -> FoundPhoto:
        folder, name = posixpath.split(path)
        # On S3 this request also gives the photo's stamp, so it comes first.
        namesakes = self.tree.names_starting(f"{posixpath.splitext(path)[0]}.")
        file = self.tree.file(path)
        if namesakes is not None:
            return with_xmp_sidecars(self.tree, file, SidecarIndex(folder, namesakes, _XMP).of(name))
        if folder not in self._sidecars:
            self._sidecars[folder] = SidecarIndex(folder, listing_or_none(self.tree, folder)[1], _XMP)
        return with_xmp_sidecars(self.tree, file, self._sidecars[folder].of(name))


@contextmanager
def photo_finder(tree: Tree) -> Iterator[PhotoFinder]:
    with scratch_database(archived.TABLES) as index:
        yield PhotoFinder(tree, archived.ArchivedPhotos(tree, index))
