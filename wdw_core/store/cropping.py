"""Where a crop of a person's face or upper body lies in their upright photo."""

import numpy as np
from numpy.typing import NDArray

from wdw_core.store.queries.poses import SEEN
from wdw_core.vision.persons import Box

PixelBox = tuple[int, int, int, int]

MARGINS = {"face": 0.3, "body": 0.0}
"""The kinds of crop, each with what it adds on every side by default, in widths and heights of the face."""
_UPPER_BODY = (-1, -0.6, 1, 2.5)  # Left, top, right and bottom, in the same units.


def crop_box(
    kind: str,
    face: Box,
    skeleton: NDArray[np.float32] | None,
    photo_size: tuple[int, int],
    margin: float | None = None,
) -> PixelBox:
    """The box is clipped to the photo, and holds at least one pixel."""
    corners = np.reshape(face, (2, 2)).astype(float)
    extent = corners[1] - corners[0]
    if kind == "body":
        corners += np.reshape(_UPPER_BODY, (2, 2)) * extent
        if skeleton is not None:  # A raised or outstretched arm belongs in the crop.
            joints = skeleton[skeleton[:, 2] >= SEEN, :2]
            corners = np.vstack([corners, joints - extent / 2, joints + extent / 2])
    around = extent * (MARGINS[kind] if margin is None else margin)
    start = np.clip((corners.min(axis=0) - around).round(), 0, np.subtract(photo_size, 1))
    x0, y0, x1, y1 = map(
        int, (*start, *np.clip((corners.max(axis=0) + around).round(), start + 1, photo_size))
    )
    return x0, y0, x1, y1


def squared(box: PixelBox, photo_size: tuple[int, int]) -> PixelBox:
    """The smallest square around the box. It juts out only where the photo is too narrow or too low."""
    side = max(box[2] - box[0], box[3] - box[1])

    def start(axis: int) -> int:
        room = photo_size[axis] - side
        return room // 2 if room < 0 else min(max((box[axis] + box[axis + 2] - side) // 2, 0), room)

    return start(0), start(1), start(0) + side, start(1) + side
