"""Exports names into a folder of XMP sidecars, which may hold photos and other programs' sidecars.

It takes two passes. The first withdraws the earlier exports' names that no longer hold, and the second adds
the selection's names.
"""

import errno
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from wdw_core.corrections.decisions import Decision, Decisions
from wdw_core.corrections.log import history
from wdw_core.store.exports.batches import PhotoFile, in_batches
from wdw_core.store.exports.embedded_labels import EmbeddedLabels
from wdw_core.store.exports.originals import PhotoKey, originals, originals_or_versions
from wdw_core.store.exports.photo_header import PhotoHeader, rounded
from wdw_core.store.exports.sidecar_folder import SidecarFolder
from wdw_core.store.exports.xmp import ExportedFace, XmpPacket, as_keyword
from wdw_core.store.queries.selection import Selection
from wdw_core.text.safe import one_line
from wdw_core.vision.persons import Box
from wdw_core.vision.turns import TurnedPhoto
from wdw_core.workspace.rows import Row, box_of
from wdw_core.workspace.sql import among


@dataclass
class SidecarReport:
    changed: set[Path] = field(default_factory=set)
    """Within the folder, as it may yet be renamed."""
    removed: set[Path] = field(default_factory=set)
    withdrawn: int = 0
    disputed: int = 0
    gone: int = 0
    elsewhere: int = 0
    left_alone: dict[Path, str] = field(default_factory=dict)

    def record(self, sidecar: Path, is_removed: bool) -> None:
        (self.changed if is_removed else self.removed).discard(sidecar)
        (self.removed if is_removed else self.changed).add(sidecar)

    def notes(self) -> list[str]:
        counts = {
            "Sidecars that were removed, as they held nothing else": len(self.removed),
            "Earlier names that were withdrawn or corrected": self.withdrawn,
            "Names left out, as the photo or its sidecar has another name for the face": self.disputed,
            "Sidecars without new regions, as their photo has gone": self.gone,
            "Photos left out, as they are not in the folder or have changed since the run": self.elsewhere,
            "Sidecars that were left alone": len(self.left_alone),
        }
        notes = [f"{title}: {count:,}." for title, count in counts.items() if count]
        return [f"Sidecars written or changed: {len(self.changed):,}.", *notes]

    def problems(self) -> list[str]:
        return [f"Left {path} alone: {cause}." for path, cause in sorted(self.left_alone.items())]


def write_sidecars(
    folder: SidecarFolder, selection: Selection, photos: Iterable[PhotoFile], report: SidecarReport
) -> None:
    """Keeps the report up to date, so that it also tells what was done before a failure."""
    writer = _SidecarWriter(folder, selection, report)
    for sidecars in in_batches(folder.exported_sidecars()):
        writer.withdraw(dict(sidecars))
    for batch in in_batches(photo for photo in photos if any(row["name"] for row in photo.persons)):
        writer.add(batch)


class _SidecarWriter:
    def __init__(self, folder: SidecarFolder, selection: Selection, report: SidecarReport) -> None:
        self._selection, self._catalog, workspace = selection, selection.catalog, selection.catalog.workspace
        self.folder, self.report = folder, report
        self._decisions = Decisions.read(workspace.live)
        self._own_corrections = {None, *(entry.correction_id for entry in history(workspace.live))}

    def withdraw(self, sidecars: dict[Path, PhotoKey]) -> None:
        """Takes out of each sidecar the names that no longer hold for the photo that it records."""
        listed = originals_or_versions(self._catalog, set(sidecars.values()))
        names = _names_by_photo(self._selection, {each.photo for known in listed.values() for each in known})
        for path, photo in sidecars.items():
            with self._reporting(path), self._editing(path) as packet:
                known, earlier = listed[photo.photo_id], packet.exported_faces
                targets = ((each, self.folder.targets(each)) for each in known)
                target_of, data = next(((each, to[path]) for each, to in targets if path in to), (None, None))
                photo, faces = target_of.photo if target_of else photo, earlier
                if not target_of and self.folder.is_misplaced(path, photo, known):
                    faces = []
                elif any(each.photo.photo_id == photo.photo_id for each in known):
                    # The limit on confidence holds only for the sidecars that this export writes.
                    rows = [row for row in names[photo.photo_id] if not (target_of and row["is_unsure"])]
                    faces = [kept for face in earlier if (kept := self._still_true(photo, face, rows))]
                packet.set_faces(photo, faces, embedded=EmbeddedLabels.of(data) if data else None)
                self.report.withdrawn += len({f.name for f in earlier} - {f.name for f in faces})

    def add(self, batch: list[PhotoFile]) -> None:
        listed = originals(self._catalog, {photo.first["photo_id"] for photo in batch})
        for photo in batch:
            known = listed[photo.first["photo_id"]]
            original = next((each for each in known if each.file_name == photo.first["file_name"]), None)
            targets = self.folder.targets(original) if original else {}
            self.report.elsewhere += not targets
            for path, data in targets.items():
                key = known[0].photo
                data = data or key.read(location for each in known for location in each.locations)
                self.report.gone += not data
                turn = key.turn_in(data) if data else None
                header = PhotoHeader.of(TurnedPhoto(data, turn), photo.frame) if data and turn else None
                embedded = EmbeddedLabels.of(data) if data else None
                faces = [self._face(row, header) for row in photo.persons if row["name"]]
                with self._reporting(path), self._editing(path) as packet:
                    self._add_faces(packet, key, faces, header, embedded)

    def _add_faces(
        self,
        packet: XmpPacket,
        photo: PhotoKey,
        faces: list[ExportedFace],
        header: PhotoHeader | None,
        embedded: EmbeddedLabels | None,
    ) -> None:
        """The faces replace the earlier ones at their places, unless those are protected."""
        earlier = packet.exported_faces
        if (recorded := packet.photo) and recorded.turn != photo.turn and recorded.picture != photo.picture:
            earlier = []  # Their boxes lie on the photo as it was turned before.
        protected = [old for old in earlier if self._is_protected(photo, old)]
        new = []
        for face in faces:
            if rivals := [old for old in protected if old.is_at(face.box) or old.name == face.name]:
                self.report.disputed += face.name not in [old.name for old in rivals if old.is_at(face.box)]
            else:
                # A photo that has gone gives no area, so the earlier one is kept.
                areas = (old.area for old in earlier if old.is_at(face.box))
                new.append(replace(face, area=face.area or next(areas, None)))
        others = [old for old in earlier if not any(old.is_at(face.box) for face in new)]
        self.report.disputed += len(packet.set_faces(photo, new + others, header, embedded))

    def _still_true(self, photo: PhotoKey, face: ExportedFace, rows: list[Row]) -> ExportedFace | None:
        """The face if the rows still give it this name, without a verb or an action that has changed."""
        if self._is_protected(photo, face):
            return face
        current = [self._face(row, None) for row in rows]
        if not (same := [each for each in current if each.name == face.name and each.is_at(face.box)]):
            return None
        verb = face.verb if any(each.verb == face.verb for each in same) else None
        actions = tuple(action for action in face.actions if any(action in each.actions for each in same))
        return replace(face, verb=verb, actions=actions)

    def _is_protected(self, photo: PhotoKey, face: ExportedFace) -> bool:
        """Another workspace's correction yields only to a correction or a tombstone, never to the model."""
        is_foreign = face.correction_id not in self._own_corrections
        return is_foreign and self._decision(photo.photo_id, face.box).allows(face.name)

    def _decision(self, photo_id: str, box: Box) -> Decision:
        return self._decisions.of_faces(photo_id, [box]).get(0, Decision())

    def _face(self, row: Row, header: PhotoHeader | None) -> ExportedFace:
        decision = self._decision(row["photo_id"], box := box_of(row))
        # A snapshot's row must not pass for corrected because the workspace has corrected that face since.
        is_corrected = row.get("labelled_by") == "correction"
        correction = (decision.naming or decision.verb_correction) if is_corrected else None
        actions = (as_keyword(text or "") for text in (row["verb_class"] or row["verb"], row["action"]))
        return ExportedFace(
            name=one_line(row["name"]),
            verb=one_line(row["verb"] or "") or None,
            box=rounded(box, 1),
            area=header.area_of(box) if header else None,
            correction_id=correction.correction_id if correction else None,
            actions=tuple(dict.fromkeys(filter(None, actions))),
        )

    @contextmanager
    def _editing(self, path: Path) -> Iterator[XmpPacket]:
        """Writes the packet back if it has changed."""
        packet = self.folder.read(path)
        before = bytes(packet)
        yield packet
        if bytes(packet) != before:
            self.folder.write(path, packet)
            self.report.record(path.relative_to(self.folder.root), is_removed=packet.is_empty)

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


def _names_by_photo(selection: Selection, photos: set[PhotoKey]) -> dict[str, list[Row]]:
    """The photos' named faces. Those that match the filter but are not sure enough have `is_unsure`."""
    anyone, by_photo = selection.at_confidence(None), defaultdict(list)
    for row in anyone.stream(
        f"""SELECT photo_id, name, verb, verb_class, action, x0, y0, x1, y1,
                confidence < $least::FLOAT AND coalesce({anyone.condition}, false) AS is_unsure
            FROM annotations seen WHERE {among("photo_id", "photos")} AND name IS NOT NULL""",
        photos=[photo.photo_id for photo in photos],
        least=selection.filter.min_confidence or 0,
    ):
        by_photo[row["photo_id"]].append(row)
    return by_photo
