"""Finds the stored photos that show a picture which a correction or a tombstone is about."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.vision.persons import Box
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.pictures import HASH_BYTES, HASH_COLUMNS, picture_of, shows_picture
from wdw_core.workspace.rows import Row
from wdw_core.workspace.tables import is_among

# Two hashes that differ in three bits agree in one of four quarters.
_QUARTERS = [slice(start, start + 8) for start in range(0, HASH_BYTES, 8)]


class PictureIndex:
    """The pictures that corrections or tombstones are about. Each record has a photo_id, picture and box."""

    def __init__(self, records: Iterable[Row]) -> None:
        self._boxes: dict[str, list[Box]] = defaultdict(list)
        self._by_quarter: dict[bytes, set[tuple[str, str]]] = defaultdict(set)
        for record in records:
            if record["box"]:
                self._boxes[record["photo_id"]].append(record["box"])
            if record["picture"]:
                fingerprint = bytes.fromhex(record["picture"].partition(":")[2])
                for quarter in _QUARTERS:
                    self._by_quarter[fingerprint[quarter]].add((record["photo_id"], record["picture"]))

    def versions_of(self, photo: Row) -> set[str]:
        """The recorded photos, other than itself, that show the picture of this row of the photos table."""
        near = self._near(photo)
        return {other for other, picture in near if shows_picture(photo, picture, self._boxes.get(other, []))}

    def versions_in(self, workspace: Workspace) -> dict[str, set[str]]:
        """`versions_of` for each stored photo that has any."""
        found: dict[str, set[str]] = defaultdict(set)
        if not self._by_quarter:
            return found
        with workspace.publishing:  # A run must not compact the parts meanwhile.
            stored, quarters = workspace.pictures(), pa.array(self._by_quarter.keys(), pa.binary())
            hashes = stored.to_table(HASH_COLUMNS)
            parts = (pc.binary_slice(hashes["fingerprint"], part.start, part.stop) for part in _QUARTERS)
            hashes = hashes.filter(reduce(pc.or_, (pc.is_in(part, quarters) for part in parts)))
            # Nearly always a recorded photo finds only itself, and no boxes need to be read.
            if near := [photo["photo_id"] for photo in hashes.to_pylist() if self._near(photo)]:
                for photo in stored.to_table(filter=is_among("photo_id", near)).to_pylist():
                    found[photo["photo_id"]] |= self.versions_of(photo)
        return found

    def _near(self, photo: Row) -> set[tuple[str, str]]:
        """The other recorded photos, each with its picture, whose hash shares a quarter with this one's."""
        quarters = [photo["fingerprint"][part] for part in _QUARTERS] if picture_of(photo) else []
        near = (record for quarter in quarters for record in self._by_quarter.get(quarter, ()))
        return {record for record in near if record[0] != photo["photo_id"]}
