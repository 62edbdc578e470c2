"""Says which of a folder's files are a photo's sidecars."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from wdw_core.sources.files.suffixes import RAW_SUFFIXES, is_photo, suffix_of
from wdw_core.sources.sidecars import takeout

SIDECAR_SUFFIXES = (".txt", ".json", ".xmp")
_SUFFIXES = re.compile(r"(\.\w{1,4}){1,2}$")


@dataclass(frozen=True)
class Sidecars:
    """The paths of one photo's sidecars."""

    text: str | None = None
    json: str | None = None
    xmp: tuple[str, ...] = ()
    shared_xmp: str | None = None
    """Set if `a.xmp` may describe another picture, such as the raw file that `a.jpg` was made from."""

    @property
    def paths(self) -> list[str]:
        return [path for path in (self.text, self.json, *self.xmp) if path]


class SidecarIndex:
    """The sidecars of one folder."""

    def __init__(
        self, folder: str, names: Collection[str], suffixes: tuple[str, ...] = SIDECAR_SUFFIXES
    ) -> None:
        self._paths = {
            _key(name): posixpath.join(folder, name) for name in names if name.lower().endswith(suffixes)
        }
        self._suffixes = {suffix_of(key) for key in self._paths}
        stems = {key.removesuffix(".xmp") for key in self._paths if key.endswith(".xmp")}
        pictures = (name for name in names if stems and (is_photo(name) or suffix_of(name) in RAW_SUFFIXES))
        self._pictures = Counter(stem for name in pictures if (stem := _key(_stem(name))) in stems)

    def of(self, photo: str) -> Sidecars:
        """`photo` is a file's name in the folder."""
        if not self._paths:
            return Sidecars()
        text, json = (next(self._found(photo, suffix), None) for suffix in (".txt", ".json"))
        xmp = tuple(dict.fromkeys(self._found(photo, ".xmp")))
        is_shared = xmp and self._pictures[_key(_stem(photo))] > 1
        return Sidecars(text, json, xmp, self._paths.get(_key(f"{_stem(photo)}.xmp")) if is_shared else None)

    def _found(self, photo: str, suffix: str) -> Iterator[str]:
        for name in _names(photo, suffix) if suffix in self._suffixes else ():
            if path := self._paths.get(_key(name)):
                yield path


def possible_names(photo: str) -> list[str]:
    """The names to ask for, where the folder is not listed."""
    names = [name for suffix in SIDECAR_SUFFIXES for name in _names(photo, suffix)]
    return list(dict.fromkeys([*names, *(_stem(name) + suffix_of(name).upper() for name in names)]))


def _names(photo: str, suffix: str) -> Iterator[str]:
    """`a.jpg.txt` comes before `a.txt`."""
    yield photo + suffix
    yield _stem(photo) + suffix
    if suffix == ".json":
        yield from takeout.sidecar_names(photo)


def _stem(name: str) -> str:
    return posixpath.splitext(name)[0]


def _key(name: str) -> str:
    """Neither the Unicode form of a name nor the case of its suffixes matters."""
    name = takeout.with_whole_ending(unicodedata.normalize("NFC", name))
    return _SUFFIXES.sub(lambda found: found[0].lower(), name)
