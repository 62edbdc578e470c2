"""A folder that sidecars go into: which sidecar belongs to which file, and what may be touched."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from wdw_core.atomic import replacing
from wdw_core.sources.files.limits import MOST_XMP_BYTES
from wdw_core.store.exports.originals import Original, PhotoKey
from wdw_core.store.exports.xmp import XmpPacket
from wdw_core.store.queries.catalog import Catalog
from wdw_core.text.safe import one_line
from wdw_core.workspace.sql import parquet

_SUFFIXES = (".xmp", ".XMP")
# Files that are named after a photo and are no picture. Any other file may be one, such as a raw file.
_COMPANIONS = {".xmp", ".txt", ".json", ".xml", ".aae", ".dop", ".pp3"}
_LONGEST_PART_BYTES = 200
_DEEPEST = 12


class SidecarFolder:
    def __init__(self, root: Path, catalog: Catalog, prefers_short_names: bool) -> None:
        self._is_draft, self._prefers_short_names = not root.exists(), prefers_short_names
        root.mkdir(exist_ok=True)
        self.root, self._workspace = root.resolve(), catalog.workspace.live.root
        self._pictures_by_stem: dict[Path, dict[str, list[Path]]] = {}
        documents = f"SELECT file_name, location FROM {parquet(catalog.workspace.located_documents)}"
        self._has_photos = not self._is_draft and any(
            (row["location"] or "").startswith(f"{self.root}/") or self._files(row["file_name"])
            for row in catalog.stream(documents)
        )

    def targets(self, original: Original) -> dict[Path, bytes | None]:
        """The sidecars that this export writes for the file, each with the photo's bytes if it has them."""
        photo = original.photo
        if self._has_photos:  # A sidecar without its photo would pass to the next file of that name.
            return {
                path: data
                for file in self._files(original.file_name, original.locations)
                if (data := photo.read([file]))
                for path in self._sidecars_of(file) or [self._new_sidecar(file)]
            }
        # The sidecar is named after the file. If that name is another photo's, the document's id is added.
        data, place = photo.read(original.locations), self._place_of(original.file_name)
        long, apart = Path(f"{place}.xmp"), Path(f"{place}.{original.document_id}.xmp")
        is_another_photo = place.is_file() and not photo.read([place])
        if apart.exists() or is_another_photo or (not data and original.has_lost_its_name()):
            return {apart: data}
        free = [
            path
            for path in self._sidecars_of(place)
            if not (owner := self._photo_of(path)) or owner == photo or (data and owner.is_in(data))
        ]
        new = long if original.is_stem_shared else self._new_sidecar(place)
        return dict.fromkeys(free or [apart if long.exists() or new.exists() else new], data)

    def is_misplaced(self, path: Path, photo: PhotoKey, known: list[Original]) -> bool:
        """Whether other programs would now read the sidecar for another photo."""
        if pictures := self._pictures_of(path):
            return not all(photo.read([picture]) for picture in pictures)
        theirs = (each for each in known if path in self._sidecars_of(self._place_of(each.file_name)))
        return any(each.has_lost_its_name() for each in theirs)

    def exported_sidecars(self) -> Iterator[tuple[Path, PhotoKey]]:
        """The sidecars that an export has added to, each with its photo. Links are not followed."""
        for parent, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if Path(parent, name) != self._workspace]
            for name in sorted(names):
                if name.endswith(_SUFFIXES) and (photo := self._photo_of(path := Path(parent, name))):
                    yield path, photo

    def read(self, sidecar: Path) -> XmpPacket:
        """Returns a new packet if there is no file. Raises ValueError if the path must be left alone."""
        parent = Path(os.path.realpath(sidecar.parent))
        if not parent.is_relative_to(self.root) or parent.is_relative_to(self._workspace):
            raise ValueError("its path leads out of the folder, or into the workspace")
        if not os.path.lexists(sidecar):
            return XmpPacket()
        if sidecar.is_symlink() or not sidecar.is_file():
            raise ValueError("it is a link, or no ordinary file")
        if sidecar.stat().st_size > MOST_XMP_BYTES:
            raise ValueError(f"it has more than {MOST_XMP_BYTES:,} bytes")
        return XmpPacket(sidecar.read_bytes())

    def write(self, sidecar: Path, packet: XmpPacket) -> None:
        """Replaces the file in one step, and keeps its permissions. An empty packet removes it."""
        earlier = sidecar.stat() if sidecar.exists() else None
        if earlier and not (earlier.st_mode & 0o222 and os.access(sidecar, os.W_OK)):
            raise ValueError("it is read-only")
        if packet.is_empty:
            sidecar.unlink(missing_ok=True)
        elif self._is_draft:  # The whole folder appears in one step, which spares a sync for each file.
            sidecar.parent.mkdir(parents=True, exist_ok=True)
            sidecar.write_bytes(bytes(packet))
        else:
            with replacing(sidecar) as draft:
                draft.write_bytes(bytes(packet))
                if earlier:
                    shutil.copymode(sidecar, draft)
                    for owner, group in ((-1, earlier.st_gid), (earlier.st_uid, -1)):
                        with suppress(PermissionError):  # Only root may give a file away.
                            os.chown(draft, owner, group)

    def _files(self, file_name: str, locations: Iterable[str] = ()) -> list[Path]:
        """The folder's files that are at one of the locations, or have the file name or its last parts."""
        parts = re.split(r"[/\\]", file_name)[-_DEEPEST:]
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        places = (Path(os.path.normpath(self.root / path)) for path in (file_name, *locations, *endings))
        inside = dict.fromkeys(path for path in places if path.is_relative_to(self.root))
        return list(filter(os.path.isfile, inside))  # Unlike Path.is_file, this accepts any text.

    def _photo_of(self, sidecar: Path) -> PhotoKey | None:
        try:
            return self.read(sidecar).photo
        except (OSError, ValueError):  # The problem is reported if there is something to write.
            return None

    def _place_of(self, file_name: str) -> Path:
        """Where a file of this name would lie, kept inside the folder and apart from the sidecars."""
        parts = [
            one_line(part).replace(":", "_").encode()[:_LONGEST_PART_BYTES].decode(errors="ignore")
            for part in re.split(r"[/\\]", file_name)
        ]
        *folders, name = [part for part in parts if part.strip(".")][-_DEEPEST:] or ["photo"]
        return self.root.joinpath(*(re.sub(r"(?i)\.xmp$", "_xmp", part) for part in folders), name)

    def _new_sidecar(self, photo: Path) -> Path:
        """`a.xmp` if that is asked for and can be no other picture's, else `a.jpg.xmp`."""
        short = photo.with_name(f"{photo.stem}.xmp")
        is_short = self._prefers_short_names and short != photo and set(self._pictures_of(short)) <= {photo}
        return short if is_short else Path(f"{photo}.xmp")

    def _sidecars_of(self, photo: Path) -> list[Path]:
        """The photo's sidecars: `a.jpg.xmp`, and `a.xmp` unless that may be another picture's."""
        long, short = (
            [path for suffix in _SUFFIXES if os.path.lexists(path := photo.with_name(name + suffix))]
            for name in (photo.name, photo.stem)
        )
        return list(dict.fromkeys(long + [path for path in short if set(self._pictures_of(path)) <= {photo}]))

    def _pictures_of(self, sidecar: Path) -> list[Path]:
        """The files that other programs would read this sidecar for."""
        if (named := sidecar.with_suffix("")).is_file():
            return [named]
        if sidecar.parent not in self._pictures_by_stem:
            by_stem = self._pictures_by_stem[sidecar.parent] = defaultdict(list)
            for path in sidecar.parent.iterdir() if sidecar.parent.is_dir() else ():
                if path.suffix.lower() not in _COMPANIONS and path.is_file():
                    by_stem[path.stem].append(path)
        return self._pictures_by_stem[sidecar.parent].get(sidecar.stem, [])
