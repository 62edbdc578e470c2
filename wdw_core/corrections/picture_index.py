"""Finds the stored photos that show a picture which a correction or a tombstone is about."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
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
        if not picture_of(photo):
            return set()
        near = set().union(*(self._by_quarter.get(photo["fingerprint"][part], ()) for part in _QUARTERS))
        return {
            photo_id
            for photo_id, picture in near
            if shows_picture(photo, picture, self._boxes.get(photo_id, []))
        } - {photo["photo_id"]}

    def versions_in(self, workspace: Workspace) -> dict[str, set[str]]:
        """`versions_of` for each stored photo that has any."""
        if not self._by_quarter:
            return {}
        stored, quarters = workspace.pictures(), pa.array(self._by_quarter.keys(), pa.binary())
        hashes = stored.to_table(HASH_COLUMNS)
        is_near = np.any(
            [
                pc.is_in(pc.binary_slice(hashes["fingerprint"], part.start, part.stop), quarters)
                for part in _QUARTERS
            ],
            axis=0,
        )
        # Nearly always a recorded photo finds only itself, and no boxes need to be read.
        near = [photo["photo_id"] for photo in hashes.filter(is_near).to_pylist() if self._has_others(photo)]
        if not near:
            return {}
        found: dict[str, set[str]] = defaultdict(set)
        for photo in stored.to_table(filter=is_among("photo_id", near)).to_pylist():
            found[photo["photo_id"]] |= self.versions_of(photo)
        return found

    def _has_others(self, photo: Row) -> bool:
        return any(
            photo_id != photo["photo_id"]
            for quarter in _QUARTERS
            for photo_id, _ in self._by_quarter.get(photo["fingerprint"][quarter], ())
        )
