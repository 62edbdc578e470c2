"""What an export needs to know of a photo's file to place regions on it."""

import io
import warnings
from dataclasses import dataclass
from typing import Self

from PIL import Image

from wdw_core.ingest.photos import Frame
from wdw_core.sources.xmp.regions import Area, as_stored, upright_area
from wdw_core.vision.decode import FORMATS, orientation_of
from wdw_core.vision.persons import Box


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
        size = (self.height, self.width) if self.orientation > 4 else (self.width, self.height)
        return rounded(as_stored(upright_area(box, *size), self.orientation), 6)


def rounded(numbers: Box, digits: int) -> Box:
    a, b, c, d = (round(number, digits) for number in numbers)
    return a, b, c, d
