"""The geometry of face regions, which lie on a photo's pixels as stored, before EXIF turns them upright."""

import io
import warnings
from dataclasses import dataclass
from typing import Self

from PIL import Image

from wdw_core.ingest.photos import Frame
from wdw_core.vision.decode import FORMATS, orientation_of
from wdw_core.vision.persons import Box

Area = tuple[float, float, float, float]
"""A region's centre, width and height, as shares of the stored photo."""


@dataclass(frozen=True)
class PhotoHeader:
    """A photo's stored size, its EXIF orientation and the XMP that is embedded in it."""

    width: int
    height: int
    orientation: int
    xmp: bytes = b""

    @classmethod
    def of(cls, data: bytes, upright: Frame) -> Self:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=FORMATS) as image:
            orientation = int(found) if (found := orientation_of(image)) in range(1, 9) else 1
            xmp = image.info.get("xmp")
        size = upright.width, upright.height
        width, height = size[::-1] if orientation > 4 else size
        return cls(width, height, orientation, xmp.rstrip(b"\0 ") if isinstance(xmp, bytes) else b"")

    def area_of(self, box: Box) -> Area:
        """Converts a box in pixels of the upright photo."""
        x0, y0, x1, y1 = box
        is_turned = self.orientation > 4
        width, height = (self.height, self.width) if is_turned else (self.width, self.height)
        x, y, w, h = (x0 + x1) / 2 / width, (y0 + y1) / 2 / height, (x1 - x0) / width, (y1 - y0) / height
        if self.orientation in (2, 3, 6, 7):
            x = 1 - x
        if self.orientation in (3, 4, 7, 8):
            y = 1 - y
        return rounded((y, x, h, w) if is_turned else (x, y, w, h), 6)


def rounded(numbers: Box, digits: int) -> Box:
    a, b, c, d = (round(number, digits) for number in numbers)
    return a, b, c, d


def is_same_place(one: Area | None, other: Area | None) -> bool:
    """Whether each holds the other's centre. Programs draw boxes of very different sizes round one face."""
    if one is None or other is None:
        return False
    return all(abs(one[axis] - other[axis]) <= min(one[axis + 2], other[axis + 2]) / 2 for axis in (0, 1))
