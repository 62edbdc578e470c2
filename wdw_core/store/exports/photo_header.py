"""What an export needs to know of a photo's file to place regions on it."""

import warnings
from dataclasses import dataclass
from typing import Self

from wdw_core.ingest.photos import Frame
from wdw_core.sources.xmp.regions import Area, as_stored, upright_area
from wdw_core.vision.formats import open_photo, orientation_of
from wdw_core.vision.persons import Box
from wdw_core.vision.turns import TurnedPhoto, combined, turned_size


@dataclass(frozen=True)
class PhotoHeader:
    """A photo's stored size, and the orientation that makes it upright."""

    width: int
    height: int
    orientation: int

    @classmethod
    def of(cls, photo: TurnedPhoto, upright: Frame) -> Self:
        with warnings.catch_warnings(action="ignore"), open_photo(photo.data) as image:
            orientation = combined(orientation_of(image), photo.turn)
        size = turned_size(upright.width, upright.height, orientation)
        return cls(*size, orientation)

    def area_of(self, box: Box) -> Area:
        """Converts a box in pixels of the upright photo."""
        size = turned_size(self.width, self.height, self.orientation)
        return rounded(as_stored(upright_area(box, *size), self.orientation), 6)


def rounded(numbers: Box, digits: int) -> Box:
    a, b, c, d = (round(number, digits) for number in numbers)
    return a, b, c, d
