"""Cutting squares out of a photo, at any angle and scale.

A place is an (x, y) coordinate, where the first pixel covers 0 to 1. A frame is a (2, 3) affine matrix
that maps places in a crop to places in the full-size photo.
"""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from wdw_core.vision.decode import Picture

FloatArray = NDArray[np.floating]
Pixels = NDArray[np.uint8]


def square_frame(centre: ArrayLike, side: float, size: int, angle: float = 0) -> FloatArray:
    """The frame of a `size`-pixel crop that shows `side` pixels of the photo, its rows along `angle`."""
    cos, sin = math.cos(angle) * side / size, math.sin(angle) * side / size
    turn = np.array([[cos, -sin], [sin, cos]])
    return np.column_stack([turn, np.asarray(centre) - turn.sum(axis=1) * size / 2])


def fitted_frame(in_crop: FloatArray, in_photo: FloatArray) -> FloatArray:
    """Returns the least-squares similarity transform from (n, 2) places `in_crop` to those `in_photo`."""
    source, target = in_crop @ [1, 1j], in_photo @ [1, 1j]
    centred = source - source.mean()
    turn = np.vdot(centred, target) / np.vdot(centred, centred)
    shift = target.mean() - turn * source.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def to_photo(frame: FloatArray, places: FloatArray) -> FloatArray:
    return places @ frame[:, :2].T + frame[:, 2]


def to_crop(frame: FloatArray, places: FloatArray) -> FloatArray:
    return to_photo(inverted(frame), places)


def inverted(frame: FloatArray) -> FloatArray:
    return np.asarray(cv2.invertAffineTransform(frame))


class Pyramid:
    """An image pyramid, built on demand, so that downscaling is quick and does not alias."""

    def __init__(self, picture: Picture) -> None:
        self.width, self.height = picture.width, picture.height
        self.longest = max(self.width, self.height)
        self._levels = [picture.pixels]
        self.scale = max(picture.image.size) / self.longest

    def resized(self, width: int, height: int) -> Pixels:
        level = self._level(max(width / self.width, height / self.height))
        return np.asarray(cv2.resize(level, (width, height), interpolation=cv2.INTER_LINEAR))

    def crop(self, frame: FloatArray, size: int) -> Pixels:
        """(size, size, 3), black outside the photo."""
        level = self._level(1 / max(math.hypot(*frame[0, :2]), 1e-6))
        matrix = frame * [[level.shape[1] / self.width], [level.shape[0] / self.height]]
        matrix[:, 2] += (matrix[:, :2].sum(axis=1) - 1) / 2  # OpenCV counts from the centres of pixels
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(level, matrix, (size, size), flags=flags))

    def _level(self, scale: float) -> Pixels:
        """The smallest level that has at least this share of the full size."""
        index = max(0, math.floor(math.log2(self.scale / scale)))
        while len(self._levels) <= index:
            last = self._levels[-1]
            half = (max(1, last.shape[1] // 2), max(1, last.shape[0] // 2))
            self._levels.append(np.asarray(cv2.resize(last, half, interpolation=cv2.INTER_LINEAR)))
        return self._levels[index]
