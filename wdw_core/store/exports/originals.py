"""Finds the files of an exported photo. Any file that shows the same picture counts as that photo."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from wdw_core.corrections.picture_index import PictureIndex
from wdw_core.errors import UnusableError
from wdw_core.ingest.photos import sidecar_turn
from wdw_core.keys import key_of_bytes
from wdw_core.sources.files.photos import read_photo
from wdw_core.store.queries.catalog import Catalog
from wdw_core.vision.decode import decode_at_least
from wdw_core.vision.turns import NO_TURN, TurnedPhoto
from wdw_core.workspace.pictures import pictures_of, shows_picture, turns_of
from wdw_core.workspace.sql import among, parquet

_STEM = r"regexp_replace(file_name, '\.[^./\\]*$', '')"


@dataclass(frozen=True)
class PhotoKey:
    """Identifies a photo by its bytes, and its picture by size and perceptual hash."""

    photo_id: str
    picture: str | None
    turn: int = field(default=NO_TURN, compare=False)
    """What made the photo upright."""

    def is_in(self, data: bytes) -> bool:
        """Whether the bytes are this photo, perhaps rated, recaptioned or saved again."""
        return self.turn_in(data) is not None

    def turn_in(self, data: bytes) -> int | None:
        """The turn under which the bytes show this picture. A file that has been set upright needs none."""
        if sidecar_turn(self.photo_id, key_of_bytes(data)):
            return self.turn
        return next(
            (turn for turn in {self.turn, NO_TURN} if self._is_shown_by(TurnedPhoto(data, turn))), None
        )

    def _is_shown_by(self, file: TurnedPhoto) -> bool:
        from wdw_core.vision.look import fingerprint_of  # It is slow to import, and seldom needed.

        try:
            small, fingerprint = decode_at_least(file, 1), fingerprint_of(file)
        except UnusableError:
            return False
        photo = {"width": small.width, "height": small.height, "fingerprint": fingerprint, "persons": []}
        return shows_picture(photo, self.picture, [])

    def read(self, locations: Iterable[object]) -> bytes | None:
        """The bytes at the first location that holds this photo."""
        return next(filter(self.is_in, _contents(locations)), None)


@dataclass(frozen=True)
class Original:
    """A photo under one of its file names."""

    photo: PhotoKey
    file_name: str
    document_id: str
    locations: list[str]
    is_name_shared: bool
    is_stem_shared: bool
    """Whether another file's name differs only in its extension."""

    def has_lost_its_name(self) -> bool:
        """Whether the photo has gone and another has its file name or its place, as in a feed."""
        return not self.photo.read(self.locations) and (self.is_name_shared or any(_contents(self.locations)))


def originals(catalog: Catalog, photo_ids: Collection[str]) -> dict[str, list[Original]]:
    """By photo_id. The list is empty for a photo that the workspace does not have."""
    found = defaultdict(list)
    documents = parquet(catalog.workspace.documents.files())
    pictures, turns = pictures_of(catalog.workspace, photo_ids), turns_of(catalog.workspace, photo_ids)
    reused = f"SELECT file_name FROM {documents} GROUP BY 1 HAVING min(photo_id) <> max(photo_id)"
    shared = catalog.kept("shared_file_names", reused)
    twins = f"SELECT {_STEM} FROM {documents} GROUP BY 1 HAVING min(file_name) <> max(file_name)"
    stems = catalog.kept("shared_stems", twins)
    for row in catalog.stream(
        f"""SELECT photo_id, file_name, min(document_id) AS document_id,
                list_sort(list_distinct(list(located.location))) AS locations,
                file_name IN (FROM {shared}) AS is_name_shared, {_STEM} IN (FROM {stems}) AS is_stem_shared
            FROM {documents} LEFT JOIN (
                SELECT photo_id, file_name, location FROM {parquet(catalog.workspace.located_documents)}
            ) located USING (photo_id, file_name)
            WHERE {among("photo_id", "photos")} GROUP BY photo_id, file_name ORDER BY ALL""",
        photos=list(photo_ids),
    ):
        photo_id = row.pop("photo_id")
        photo = PhotoKey(photo_id, pictures.get(photo_id), turns.get(photo_id, NO_TURN))
        found[photo_id].append(Original(photo, **row))
    return found


def originals_or_versions(catalog: Catalog, photos: set[PhotoKey]) -> dict[str, list[Original]]:
    """Like `originals`, but a photo that the workspace lacks gets the files that show its picture."""
    found = originals(catalog, {photo.photo_id for photo in photos})
    lacking = [vars(photo) | {"box": None} for photo in photos if photo.photo_id not in found]
    if versions := PictureIndex(lacking).versions_in(catalog.workspace, "exported-pictures"):
        for version, files in originals(catalog, versions).items():
            for photo_id in versions[version]:
                found[photo_id] += files
    return found


def _contents(locations: Iterable[object]) -> Iterator[bytes]:
    for location in locations:
        with suppress(UnusableError):
            yield read_photo(str(location))
