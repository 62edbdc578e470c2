"""Tells whether two photos show one picture: a file, and the same file rated, recaptioned or saved again."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from wdw_core.vision.persons import Box
from wdw_core.vision.turns import NO_TURN
from wdw_core.workspace import schemas
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import Row, box_of, overlap
from wdw_core.workspace.tables import Parts

if TYPE_CHECKING:
    import pyarrow.dataset as ds

MOST_DIFFERENT_BITS = 3
"""Saving a JPEG again changes this many bits of its perceptual hash. Another face in it changes about 15."""
HASH_BYTES = 32
_SAME_BOX, _IDENTICAL_BOX = 0.9, 0.999
HASH_COLUMNS = ["photo_id", "width", "height", "fingerprint"]


def picture_of(photo: Row) -> str | None:
    """The picture of a row of the photos table, as its size and perceptual hash."""
    if len(photo["fingerprint"] or b"") != HASH_BYTES:
        return None
    return f"{photo['width']}x{photo['height']}:{photo['fingerprint'].hex()}"


def pictures_of(workspace: Workspace, photo_ids: Collection[str]) -> dict[str, str | None]:
    found = (
        table.rows("photo_id", photo_ids, HASH_COLUMNS) for table in workspace.photos_by_model().values()
    )
    return {photo["photo_id"]: picture_of(photo) for photos in found for photo in photos}


def boxes_around(table: Parts, photo_ids: pa.Array) -> "ds.Dataset":
    """The row groups of the photos or vectors that hold these photos, without their descriptors."""
    return Parts(table.path, schemas.PICTURES).around(photo_ids)


def turns_of(workspace: Workspace, photo_ids: Collection[str]) -> dict[str, int]:
    """The turn that makes each photo upright. A photo that has not been looked at is missing."""
    photos = workspace.photos.rows("photo_id", photo_ids, ["photo_id", "turn"])
    return {photo["photo_id"]: photo["turn"] or NO_TURN for photo in photos}  # Format 1 stored no turns.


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
