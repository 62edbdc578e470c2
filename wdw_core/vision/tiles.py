"""Choosing the parts of a picture that a detector is shown, along one side at a time."""

import math
from typing import NamedTuple

import numpy as np

from wdw_core.vision.crops import Floats

OVERLAP = 32
_SURROUNDINGS = 32
_GRID = 32  # both detectors halve their input five times
_PART_GRID = 64  # few sizes, since each is slow the first time


class Stretch(NamedTuple):
    """A tile's pixels along one side, and those of them that are not too near a cut to judge."""

    start: int
    length: int
    low: float
    high: float

    def holds(self, places: Floats) -> np.ndarray:
        return (places >= self.low) & (places <= self.high)


def key_ranges(side: int, tile: int | None, around: Floats | None = None) -> list[Stretch]:
    """Tiles that cover a side of this many pixels, or just the places `around`.

    They have the length `tile` and overlap. Without that there is one, as long as needed.
    """
    low, high = 0.0, float(side)
    length = math.ceil(side / _GRID) * _GRID
    if around is not None:
        low, high = max(low, around.min() - _SURROUNDINGS), min(high, around.max() + _SURROUNDINGS)
        length = min(length, math.ceil((high - low) / _PART_GRID) * _PART_GRID)
    length = tile or length
    if high - low <= length:
        starts = [(low + high - length) / 2]
    else:
        count = math.ceil((high - low - OVERLAP) / (length - OVERLAP))
        starts = np.linspace(low, high - length, count).tolist()
    return [_span(round(max(0, min(start, side - length))), length, side) for start in starts]


def _span(start: int, length: int, side: int) -> Stretch:
    end, edge = start + length, OVERLAP / 3  # under half, so that no face falls between two tiles
    return Stretch(start, length, start + edge if start else 0, end - edge if end < side else side)
