"""Cuts a picture into overlapping tiles for a detector, one axis at a time."""

import math
from typing import NamedTuple

import numpy as np

from wdw_core.vision.crops import FloatArray

OVERLAP = 32
_SURROUNDINGS = 32
_GRID = 32  # both detectors halve their input five times
_PART_GRID = 64  # keeps input sizes few, as each new one is slow once


class TileRange(NamedTuple):
    """A tile's extent on one axis. Detections count from `low` to `high`, away from its cut edges."""

    start: int
    length: int
    low: float
    high: float

    def holds(self, places: FloatArray) -> np.ndarray:
        return (places >= self.low) & (places <= self.high)


def tile_ranges(side: int, tile: int | None, around: FloatArray | None = None) -> list[TileRange]:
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
    return [_tile_range(round(max(0, min(start, side - length))), length, side) for start in starts]


def _tile_range(start: int, length: int, side: int) -> TileRange:
    end, edge = start + length, OVERLAP / 3  # under half, so that no face falls between two tiles
    return TileRange(start, length, start + edge if start else 0, end - edge if end < side else side)
