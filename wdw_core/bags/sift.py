"""Describes a photo by SIFT descriptors on a dense grid.

Neighbouring patches share their cells, so one filtering of the photo serves all patches of a size.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from wdw_core.model.arrays import Floats, unit

DECODED_SIDE = 400
"""A photo reduced to this still has the pixels that are needed."""

_AREA = 160 * 160  # Every photo is resized to this, so that its size has no effect.
_MOST_ELONGATED = 8
_CELL_SIDES = (6, 10, 14)
_CELLS, _DIRECTIONS = 4, 8
_STEP = 6
_LEAST_CONTRAST = 0.02
_CLIP = 0.2
_PLACE_WEIGHT = 0.9

WIDTH = _CELLS * _CELLS * _DIRECTIONS + 2


@dataclass(frozen=True)
class Patches:
    descriptors: Floats
    """(n, WIDTH): RootSIFT, and roughly where the patch is. Sky above is not the same word as wall below."""
    places: Floats
    """(n, 2): x and y of the centres, as shares of the photo's width and height."""


def describe(image: Image.Image) -> Patches:
    """Flat patches are left out, so a blank photo has none."""
    shape = min(max(image.width / image.height, 1 / _MOST_ELONGATED), _MOST_ELONGATED)
    size = round(math.sqrt(_AREA * shape)), round(math.sqrt(_AREA / shape))
    grey = np.asarray(image.convert("L").resize(size, Image.Resampling.LANCZOS), np.float32) / 255
    descriptors, places = zip(*(_patches(grey, cell) for cell in _CELL_SIDES), strict=True)
    return Patches(np.vstack(descriptors, dtype=np.float32), np.vstack(places, dtype=np.float32))


def _patches(grey: Floats, cell: int) -> tuple[Floats, Floats]:
    height, width = grey.shape
    span = (_CELLS - 1) * cell
    tops, lefts = (np.arange((side - span - 1) % _STEP // 2, side - span, _STEP) for side in grey.shape)
    rows, columns = (starts[:, None] + np.arange(_CELLS) * cell for starts in (tops, lefts))
    histograms = _cell_histograms(grey, cell)[rows[:, None, :, None], columns[None, :, None, :]]
    histograms = histograms.reshape(len(tops) * len(lefts), -1)
    has_edges = histograms.sum(axis=1) * cell / _CELLS**2 > _LEAST_CONTRAST

    sift = np.minimum(unit(histograms[has_edges]), _CLIP)
    root_sift = np.sqrt(sift / sift.sum(axis=1, keepdims=True))
    # From 0 to 1 over the grid and not over the photo, whose margins would give its shape away.
    in_grid = _grid((np.arange(len(lefts)) + 0.5) / len(lefts), (np.arange(len(tops)) + 0.5) / len(tops))
    in_photo = _grid((lefts + span / 2 + 0.5) / width, (tops + span / 2 + 0.5) / height)
    return np.hstack([root_sift, _PLACE_WEIGHT * in_grid[has_edges]]), in_photo[has_edges]


def _cell_histograms(grey: Floats, cell: int) -> Floats:
    """(height, width, directions): the gradients in the cell around each pixel."""
    smooth = cv2.GaussianBlur(grey, (0, 0), cell / 6)
    across, down = (cv2.Sobel(smooth, -1, dx, 1 - dx, ksize=1).ravel() for dx in (1, 0))
    strength, direction = np.hypot(across, down), np.arctan2(down, across) * (_DIRECTIONS / 2 / np.pi)
    lower = np.floor(direction)
    votes, pixels = np.zeros((grey.size, _DIRECTIONS), np.float32), np.arange(grey.size)
    votes[pixels, lower.astype(int) % _DIRECTIONS] = strength * (1 - direction + lower)
    votes[pixels, (lower.astype(int) + 1) % _DIRECTIONS] = strength * (direction - lower)
    triangle = (cell - np.abs(np.arange(1 - cell, cell))) / cell**2
    votes_by_pixel = votes.reshape(*grey.shape, _DIRECTIONS)
    return cv2.sepFilter2D(votes_by_pixel, -1, triangle, triangle, borderType=cv2.BORDER_CONSTANT).clip(0)


def _grid(xs: Floats, ys: Floats) -> Floats:
    return np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2).astype(np.float32)
