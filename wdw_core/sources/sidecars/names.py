"""Says which of a folder's files are a photo's sidecars."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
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
        stems = {key.removesuffix(".xmp") for key in self._paths if key.endswith(".xmp")}
        pictures = (name for name in names if stems and (is_photo(name) or suffix_of(name) in RAW_SUFFIXES))
        self._pictures = Counter(stem for name in pictures if (stem := _key(_stem(name))) in stems)

    def of(self, photo: str) -> Sidecars:
        """`photo` is a file's name in the folder."""
        if not self._paths:
            return Sidecars()
        text, json, xmp = (
            [*dict.fromkeys(path for name in names if (path := self._paths.get(_key(name))))]
            for names in _names_by_kind(photo)
        )
        is_shared = self._pictures[_key(_stem(photo))] > 1
        shared = self._paths.get(_key(f"{_stem(photo)}.xmp")) if is_shared else None
        return Sidecars(next(iter(text), None), next(iter(json), None), tuple(xmp), shared)


def possible_names(photo: str) -> list[str]:
    """The names to ask for, where the folder is not listed."""
    names = [name for kind in _names_by_kind(photo) for name in kind]
    return list(dict.fromkeys([*names, *(_stem(name) + suffix_of(name).upper() for name in names)]))


def _names_by_kind(photo: str) -> tuple[list[str], list[str], list[str]]:
    """`a.jpg.txt` comes before `a.txt`."""
    text, json, xmp = ([photo + suffix, _stem(photo) + suffix] for suffix in SIDECAR_SUFFIXES)
    return text, json + takeout.sidecar_names(photo), xmp


def _stem(name: str) -> str:
    return posixpath.splitext(name)[0]


def _key(name: str) -> str:
    """Neither the Unicode form of a name nor the case of its suffixes matters."""
    name = takeout.with_whole_ending(unicodedata.normalize("NFC", name))
    return _SUFFIXES.sub(lambda found: found[0].lower(), name)
