"""Finds the photos that show one picture: a file, and the same file rated, recaptioned or saved again."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.store.rows import Row, box_of, overlap
from wdw_core.store.workspace import Workspace
from wdw_core.vision.persons import Box

MOST_DIFFERENT_BITS = 3
"""Saving a JPEG again changes this many bits of its perceptual hash. Another face in it changes about 15."""
_HASH_BYTES = 32
# Two hashes that differ in three bits agree in one of four quarters.
_QUARTERS = [slice(start, start + 8) for start in range(0, _HASH_BYTES, 8)]
_SAME_BOX, _IDENTICAL_BOX = 0.9, 0.999
_COLUMNS = ["photo_id", "width", "height", "fingerprint"]


def picture_of(photo: Row) -> str | None:
    """The picture of a row of the photos table, as its size and perceptual hash."""
    if len(photo["fingerprint"] or b"") != _HASH_BYTES:
        return None
    return f"{photo['width']}x{photo['height']}:{photo['fingerprint'].hex()}"


def pictures_of(workspace: Workspace, photo_ids: Collection[str]) -> dict[str, str | None]:
    wanted = pc.field("photo_id").isin(pa.array(photo_ids, pa.string()))
    photos = workspace.pictures().to_table(_COLUMNS, filter=wanted)
    return {photo["photo_id"]: picture_of(photo) for photo in photos.to_pylist()}


def bits_apart(first: bytes, second: bytes) -> int:
    return (int.from_bytes(first) ^ int.from_bytes(second)).bit_count()


def shows_picture(photo: Row, picture: str | None, boxes: Sequence[Box]) -> bool:
    """Whether a row of the photos table shows the picture, which has faces at least at these boxes."""
    size, _, digits = (picture or "").partition(":")
    if size != f"{photo['width']}x{photo['height']}":
        return False
    different = bits_apart(bytes.fromhex(digits), photo["fingerprint"])
    best = max((overlap(box, box_of(face)) for box in boxes for face in photo["persons"]), default=0)
    if not any(photo["fingerprint"]):  # A picture with little detail has no hash, so only its faces can tell.
        return not different and best >= _IDENTICAL_BOX
    return not different or (different <= MOST_DIFFERENT_BITS and (not boxes or best >= _SAME_BOX))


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
        hashes = stored.to_table(_COLUMNS)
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
        for photo in stored.to_table(filter=pc.field("photo_id").isin(near)).to_pylist():
            found[photo["photo_id"]] |= self.versions_of(photo)
        return found

    def _has_others(self, photo: Row) -> bool:
        return any(
            photo_id != photo["photo_id"]
            for quarter in _QUARTERS
            for photo_id, _ in self._by_quarter.get(photo["fingerprint"][quarter], ())
        )
