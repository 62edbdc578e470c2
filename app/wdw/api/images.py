"""The photo of a row, whole or cropped."""

from typing import Literal

import numpy as np
from PIL import Image

from wdw.api.rows import changes_to, has_box, title_of
from wdw_core.errors import UnusableError, WdwError
from wdw_core.ingest.networks import vision_for
from wdw_core.ingest.photos import read_known_photo
from wdw_core.sources.crawls import read_crawl
from wdw_core.sources.entries import Entry
from wdw_core.store.cropping import PixelBox, crop_box
from wdw_core.store.queries import Catalog
from wdw_core.store.review.requests import Request
from wdw_core.vision.decode import decode
from wdw_core.vision.turns import TurnedPhoto
from wdw_core.workspace.rows import BOX, Row, box_of

Crop = Literal["face", "body", "upper_body", "person"] | bool | None


def image_of(catalog: Catalog, row: Row, crop: Crop, size: int | None) -> Image.Image:
    if crop and crop not in ("face", "body", "upper_body", "person", True):
        raise WdwError(f"The crop is 'face' or 'body', not {crop!r}.")
    if size is not None and not (isinstance(size, int | np.integer) and size > 0):
        raise WdwError(f"The size is a whole number of pixels, 1 or more, not {size!r}.")
    if not row.get("photo_id") or (crop and not has_box(row)):
        # A correction that is never stored finds the face just as `wdw correct` does.
        [face] = changes_to(catalog, row if crop else row | {"person": 0}, Request("", 0, nobody=True))
        row = row | {"photo_id": face.photo_id} | dict(zip(BOX, face.box or (), strict=True))
    try:
        image = decode(_photo(catalog, row), None if crop else size).image
    except UnusableError as error:
        raise WdwError(f"{title_of(row)} cannot be shown: {error}") from error
    if crop:
        image = image.crop(_crop_box(catalog, row, "face" if crop == "face" else "body", image.size))
    if size:
        image.thumbnail((size, size))
    image.info.clear()  # With its EXIF orientation, the upright image could be turned again.
    return image


def _photo(catalog: Catalog, row: Row) -> TurnedPhoto:
    try:
        return catalog.photos.read(row["photo_id"])
    except UnusableError:
        if not row.get("source") or catalog.photos.frames([row["photo_id"]]):
            raise
    # The row is one of `recognize`, whose photos are not stored.
    entries = (entry for entry in read_crawl(row["source"]) if isinstance(entry, Entry))
    locations = [entry.location for entry in entries if entry.file_name == row.get("file_name")]
    photo = read_known_photo(row["photo_id"], locations)
    return photo._replace(turn=vision_for(catalog.workspace.settings).look(photo).turn)


def _crop_box(catalog: Catalog, row: Row, kind: str, size: tuple[int, int]) -> PixelBox:
    frames = catalog.photos.frames([row["photo_id"]], with_skeletons=True) if kind == "body" else {}
    return crop_box(kind, box_of(row), frames[row["photo_id"]].skeleton_of(row) if frames else None, size)
