"""Exports names into a folder of XMP sidecars, which may hold photos and other programs' sidecars.

It takes two passes. The first withdraws the earlier exports' names that no longer hold, and the second adds
the selection's names.
"""

import errno
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from wdw_core.errors import UnusableError
from wdw_core.keys import key_of_bytes
from wdw_core.sources.files.photos import read_photo
from wdw_core.store.exports.batches import PhotoFile, in_batches
from wdw_core.store.exports.regions import StoredShape, rounded
from wdw_core.store.exports.sidecar_folder import SidecarFolder
from wdw_core.store.exports.xmp import NamedRegion, Packet
from wdw_core.store.queries.files import Listing, all_files, listings
from wdw_core.store.queries.selection import Selection
from wdw_core.text.safe import one_line
from wdw_core.workspace.rows import Row, box_of, overlapping
from wdw_core.workspace.sql import among


@dataclass
class Report:
    changed: set[Path] = field(default_factory=set)
    withdrawn: int = 0
    disputed: int = 0
    gone: int = 0
    elsewhere: int = 0
    left_alone: dict[Path, str] = field(default_factory=dict)

    def notes(self) -> list[str]:
        counts = {
            "Earlier names that were withdrawn or corrected": self.withdrawn,
            "Names left out, as the sidecar has another name for the face": self.disputed,
            "Sidecars without new regions, as their photo has gone": self.gone,
            "Photos left out, as they are not in the folder or have changed since the run": self.elsewhere,
            "Sidecars that were left alone": len(self.left_alone),
        }
        notes = [f"{title}: {count:,}." for title, count in counts.items() if count]
        return [f"Sidecars written or changed: {len(self.changed):,}.", *notes]

    def problems(self) -> list[str]:
        return [f"Left {path} alone: {cause}." for path, cause in sorted(self.left_alone.items())]


def write_sidecars(root: Path, selection: Selection, photos: Iterable[PhotoFile], report: Report) -> None:
    is_new, folder = not root.exists(), SidecarFolder(root, selection.catalog.workspace.root)
    holds_photos = not is_new and any(
        location.startswith(f"{folder.root}/") or folder.files([file_name])
        for file_name, location in all_files(selection.catalog)
    )
    writer = _Writer(folder, selection, report, holds_photos)
    for sidecars in in_batches(writer.exported_sidecars()):
        writer.withdraw(dict(sidecars))
    for batch in in_batches(photo for photo in photos if any(row["name"] for row in photo.persons)):
        listed = listings(selection.catalog, {photo.first["photo_id"] for photo in batch})
        for photo in batch:
            writer.add(photo, listed.get(photo.first["photo_id"], {}))


@dataclass(frozen=True)
class _Writer:
    folder: SidecarFolder
    selection: Selection
    report: Report
    holds_photos: bool
    """If so, a sidecar goes only beside its photo. A stray one would pass to the next such file."""

    def exported_sidecars(self) -> Iterator[tuple[Path, str]]:
        """The sidecars that an export has added to, each with its photo's id."""
        for path in self.folder.all_sidecars():
            with suppress(OSError, ValueError):  # It is reported if there is something to write to it.
                if photo_id := self.folder.read(path).photo_id:
                    yield path, photo_id

    def withdraw(self, photo_ids: dict[Path, str]) -> None:
        listed = listings(self.selection.catalog, set(photo_ids.values()))
        standing = _standing_names(self.selection, list(listed))
        for path, photo_id in photo_ids.items():
            with self._reporting(path), self._editing(path) as packet:
                faces = earlier = packet.exported_faces
                if self._is_misplaced(path, photo_id, listed.get(photo_id, {})):
                    faces = []
                elif photo_id in listed:  # Another workspace may have exported the others.
                    faces = [kept for face in earlier if (kept := _still_true(face, standing[photo_id]))]
                packet.set_faces(photo_id, faces)
                self.report.withdrawn += len({f.name for f in earlier} - {f.name for f in faces})

    def add(self, photo: PhotoFile, listed: dict[str, Listing]) -> None:
        photo_id, file_name = photo.first["photo_id"], photo.first["file_name"]
        listing = listed.get(file_name, Listing([], is_name_shared=True))
        if self.holds_photos:
            files = self.folder.files([file_name, *listing.locations])
            found = {file: data for file in files if (data := _bytes_of(photo_id, [str(file)]))}
            paths = [
                path for file in found for path in self.folder.sidecars_of(file) or [Path(f"{file}.xmp")]
            ]
            data = next(iter(found.values()), None)
            self.report.elsewhere += not found
        else:
            data = _bytes_of(photo_id, listing.locations)
            paths = self._sidecars_without_photo(photo.first, not data and _has_successor(listing))
            data = data or _bytes_of(
                photo_id, [place for each in listed.values() for place in each.locations]
            )
            self.report.gone += not data
        layout = StoredShape.of(data, photo.frame) if data else None
        faces = [_face(row, layout) for row in photo.persons if row["name"]]
        for path in paths:
            with self._reporting(path), self._editing(path) as packet:
                earlier = packet.exported_faces if packet.photo_id == photo_id else []
                self.report.disputed += len(packet.set_faces(photo_id, _updated(earlier, faces), layout))

    def _sidecars_without_photo(self, row: Row, has_successor: bool) -> list[Path]:
        """Named after the file. If that name is another photo's, the document's id is added to it."""
        place = self.folder.place_of(row["file_name"])
        plain, apart = Path(f"{place}.xmp"), Path(f"{place}.{row['document_id']}.xmp")
        if (
            has_successor
            or apart.exists()
            or (place.is_file() and not _bytes_of(row["photo_id"], [str(place)]))
        ):
            return [apart]
        free = [
            path for path in self.folder.sidecars_of(place) if self._owner(path) in (None, row["photo_id"])
        ]
        return free or [apart if plain.exists() else plain]

    def _owner(self, path: Path) -> str | None:
        try:
            return self.folder.read(path).photo_id
        except (OSError, ValueError):
            return None

    def _is_misplaced(self, path: Path, photo_id: str, listed: dict[str, Listing]) -> bool:
        """Whether the sidecar would now be read for another photo."""
        if pictures := self.folder.pictures_of(path):
            return not all(_bytes_of(photo_id, [str(picture)]) for picture in pictures)
        return any(
            not _bytes_of(photo_id, listing.locations) and _has_successor(listing)
            for file_name, listing in listed.items()
            if path in self.folder.sidecars_of(self.folder.place_of(file_name))
        )

    @contextmanager
    def _editing(self, path: Path) -> Iterator[Packet]:
        """Writes the packet back if it has changed."""
        packet = self.folder.read(path)
        before = bytes(packet)
        yield packet
        if bytes(packet) != before:
            self.folder.write(path, packet)
            self.report.changed.add(path)

    @contextmanager
    def _reporting(self, path: Path) -> Iterator[None]:
        """A problem with one sidecar does not stop the others."""
        try:
            yield
        except ValueError as error:
            self.report.left_alone[path] = str(error)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            self.report.left_alone[path] = error.strerror or str(error)


def _standing_names(selection: Selection, photo_ids: list[str]) -> dict[str, list[Row]]:
    """The photos' names, less those that match the filter but are not sure enough for it."""
    anyone, by_photo = selection.at_confidence(None), defaultdict(list)
    for row in anyone.stream(
        f"""SELECT photo_id, name, verb, x0, y0, x1, y1 FROM annotations seen
            WHERE {among("photo_id", "photos")} AND name IS NOT NULL
                AND (confidence >= $least::FLOAT OR NOT coalesce({anyone.condition}, false))""",
        photos=photo_ids,
        least=selection.filter.min_confidence or 0,
    ):
        by_photo[row["photo_id"]].append(row)
    return by_photo


def _still_true(face: NamedRegion, rows: Sequence[Row]) -> NamedRegion | None:
    """The face if the result still gives it this name, and without its verb if that has changed."""
    current = [_face(row, None) for row in rows]
    verbs = {each.verb for each in current if each.name == face.name and _is_same_face(each, face)}
    return (face if face.verb in verbs else replace(face, verb=None)) if verbs else None


def _updated(earlier: list[NamedRegion], faces: list[NamedRegion]) -> list[NamedRegion]:
    """The new faces, and the earlier ones that they do not replace."""
    updated = []
    for face in faces:
        # A photo that has gone gives no area, so the earlier one is kept.
        areas = (old.area for old in earlier if _is_same_face(old, face))
        updated.append(replace(face, area=face.area or next(areas, None)))
    return updated + [old for old in earlier if not any(_is_same_face(old, face) for face in faces)]


def _is_same_face(one: NamedRegion, other: NamedRegion) -> bool:
    return overlapping(one.box, [other.box]) is not None


def _face(row: Row, layout: StoredShape | None) -> NamedRegion:
    verb, box = one_line(row["verb"] or "") or None, box_of(row)
    return NamedRegion(one_line(row["name"]), verb, rounded(box, 1), layout.area_of(box) if layout else None)


def _contents(locations: Iterable[str]) -> Iterator[bytes]:
    for location in locations:
        with suppress(UnusableError):
            yield read_photo(location)


def _bytes_of(photo_id: str, locations: Iterable[str]) -> bytes | None:
    """None if no location holds this very photo."""
    return next((data for data in _contents(locations) if key_of_bytes(data) == photo_id), None)


def _has_successor(gone: Listing) -> bool:
    """Whether another photo has taken the file name or the place of one that has gone."""
    return gone.is_name_shared or any(_contents(gone.locations))
