"""Finds a stored photo again: its bytes in the crawl, its size and its skeletons."""

from bisect import bisect_right
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from operator import itemgetter
from string import hexdigits

import numpy as np
import pyarrow.parquet as pq
from numpy.typing import NDArray

from wdw_core.errors import Reason, UnusableError, WdwError
from wdw_core.keys import KEY_DIGITS, key_of_bytes
from wdw_core.sources.files.photos import read_photo
from wdw_core.vision.turns import NO_TURN, TURNS, TurnedPhoto
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import BOX, Row, box_of, skeleton_in_pixels
from wdw_core.workspace.sql import Database, among, parquet

# Reading these leaves alone spares the descriptors, which are nine tenths of the table.
_LEAVES = [f"persons.list.element.{leaf}" for leaf in (*BOX, "skeleton")]
_MOST_LISTED = 5


@dataclass(frozen=True)
class Frame:
    """A photo's upright size, and the skeletons of its faces if they were asked for."""

    width: int
    height: int
    skeletons: dict[tuple[float, ...], NDArray[np.float32] | None] = field(default_factory=dict)
    turn: int = NO_TURN

    def skeleton_of(self, annotation: Row) -> NDArray[np.float32] | None:
        return self.skeletons.get(box_of(annotation))


class StoredPhotos:
    """Looks up photos by `photo_id`."""

    def __init__(self, workspace: Workspace, database: Database | None = None) -> None:
        self._workspace, self._database = workspace, database or Database()

    def read(self, photo_id: str) -> TurnedPhoto:
        """The photo, turned as its faces' boxes need. Raises `UnusableError` if it has changed or gone."""
        data, turn = self.read_as_listed(photo_id)
        return TurnedPhoto(data, self.turn_of(photo_id) or turn)

    def turn_of(self, photo_id: str) -> int | None:
        frame = self.frames([photo_id]).get(photo_id)
        return frame.turn if frame else None

    def read_as_listed(self, photo_id: str) -> TurnedPhoto:
        """The photo, turned only as its sidecar says."""
        rows = self._database.rows(
            f"SELECT DISTINCT location FROM {parquet(self._workspace.located_documents)}"
            " WHERE photo_id = $photo ORDER BY 1",
            photo=photo_id,
        )
        return read_known_photo(photo_id, [row["location"] for row in rows])

    def frames(self, photo_ids: Collection[str], with_skeletons: bool = False) -> dict[str, Frame]:
        """A photo is missing while a run with another face model has not come to it."""
        if not photo_ids or not (parts := self._workspace.photos.files()):
            return {}
        rows = self._database.rows(
            f"""SELECT COLUMNS('^(photo_id|width|height|turn)$'), filename, file_row_number
                FROM {parquet(parts, by_name=True)} WHERE {among("photo_id", "photos")} ORDER BY filename""",
            photos=list(photo_ids),
        )
        # The parts of format 1 have no turns.
        found = {r["photo_id"]: Frame(r["width"], r["height"], turn=r.get("turn") or NO_TURN) for r in rows}
        for part, here in groupby(rows if with_skeletons else (), itemgetter("filename")):
            _add_skeletons(part, {row["file_row_number"]: found[row["photo_id"]] for row in here})
        return found


def photo_id_of(photo: TurnedPhoto) -> str:
    """The hash of the bytes. A sidecar's turn changes its last digit, since all boxes then differ."""
    return f"{int(key_of_bytes(photo.data), 16) ^ (photo.turn - NO_TURN):0{KEY_DIGITS}x}"


def sidecar_turn(photo_id: str, file_hash: str) -> int | None:
    """The turn that gives this `photo_id` to bytes with this hash. None if it is of other bytes."""
    if photo_id[:-1] != file_hash[:-1] or photo_id[-1] not in hexdigits:
        return None
    turn = (int(photo_id[-1], 16) ^ int(file_hash[-1], 16)) + NO_TURN
    return turn if turn in TURNS else None


def read_known_photo(photo_id: str, locations: list[str]) -> TurnedPhoto:
    """The photo from the first place that still has it, turned as its sidecar says.

    To draw or crop by stored boxes, use `StoredPhotos.read`, which also knows the turn that the faces showed.
    """
    problem = UnusableError(Reason.MISSING_PHOTO, "the photo has changed or gone since it was listed")
    for location in locations:
        try:
            data = read_photo(location)
        except UnusableError as error:
            problem = error
        else:
            if turn := sidecar_turn(photo_id, key_of_bytes(data)):
                return TurnedPhoto(data, turn)
    raise problem


def _add_skeletons(part: str, wanted: dict[int, Frame]) -> None:
    with pq.ParquetFile(part) as file:
        sizes = (file.metadata.row_group(group).num_rows for group in range(file.num_row_groups))
        starts, loaded = [0, *accumulate(sizes)], None
        for number, frame in sorted(wanted.items()):
            if (group := bisect_right(starts, number) - 1) != loaded:
                persons, loaded = file.read_row_group(group, _LEAVES, use_threads=False)["persons"], group
            for person in persons[number - starts[group]].as_py():
                frame.skeletons[box_of(person)] = skeleton_in_pixels(person)


def check_one_photo(file_name: str, rows: Iterable[Row]) -> None:
    """Refuses a file name that fits the rows of several photos."""
    photos = {row["photo_id"]: f"{row['photo_id']} ({row['file_name']} in {row['source']})" for row in rows}
    if len(photos) > 1:
        listed = ", ".join(list(photos.values())[:_MOST_LISTED])
        raise WdwError(
            f"{file_name!r} is ambiguous: it fits {len(photos):,} photos. Give a photo_id: {listed}"
        )
