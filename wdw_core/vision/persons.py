"""The records that looking at a photo gives."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

# BlazePose's landmarks down to the hips, in its order. Left and right are the person's own.
JOINTS: tuple[str, ...] = (
    "nose",
    *(f"{side}_{part}" for side in ("left", "right") for part in ("eye_inner", "eye", "eye_outer")),
    *(
        f"{side}_{part}"
        for part in ("ear", "mouth", "shoulder", "elbow", "wrist", "pinky", "index", "thumb", "hip")
        for side in ("left", "right")
    ),
)
_BONES_OF_A_SIDE = [("shoulder", "hip"), *pairwise(("shoulder", "elbow", "wrist", "index"))]
_BONES = [("left_shoulder", "right_shoulder"), ("left_hip", "right_hip")]
_BONES += [(f"{side}_{a}", f"{side}_{b}") for side in ("left", "right") for a, b in _BONES_OF_A_SIDE]
BONES = tuple((JOINTS.index(start), JOINTS.index(end)) for start, end in _BONES)

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Person:
    """A face with its upper body. Places are in pixels of the upright, full-size photo."""

    box: Box
    """x0, y0, x1, y1 of the face, clipped to the photo."""
    score: float
    """The detector's confidence, from 0 to 1."""
    sharpness: float
    """The face's sharpness at a fixed size, on a log scale. It is low for blurred and tiny faces."""
    yaw: float
    """From -1 (faces the picture's left) to 1 (faces its right)."""
    face: NDArray[np.float32] | None
    """The embedding, of unit length. None if the face is too small, or far in the background."""
    skeleton: NDArray[np.float32] | None
    """(25, 3): x, y and how surely each of JOINTS is seen, 0 outside the frame. None if unknown."""
    pose: NDArray[np.float32] | None
    """The pose network's own features. None if the skeleton is None."""


@dataclass(frozen=True)
class SeenPhoto:
    """One photo: its upright size, the fingerprint that finds its copies, and its persons from the left."""

    width: int
    height: int
    fingerprint: bytes
    persons: list[Person]
    turn: int = 1
    """What made the photo upright, after the orientation that its file states. See `turns`."""
