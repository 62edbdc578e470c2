"""Estimates a person's pose with BlazePose, in a crop placed around their face."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from wdw_core.vision.blazepose import CELLS, SIZE, BlazePose
from wdw_core.vision.crops import FloatArray, Pixels, Pyramid, square_frame, to_crop, to_photo
from wdw_core.vision.detection import Face
from wdw_core.vision.persons import JOINTS

# In heights of the face. Tighter crops lose outstretched arms, and tell actions apart less well.
_SIDE, _DROP = 8.0, 2.3
_ROOM_FOR_A_BODY = 0.5  # below the chin
_MAX_NOSE_GAP = 0.35

# What the two tries see of the crop, as x0, y0, x1, y1.
_UPPER_BODY = (0, 0, SIZE, 184)  # down to the hips
_OWN_COLUMN = (86, 25, SIZE - 86, 184)  # from just above the head, and a little wider than shoulders

_CLEAR_FACE = 0.8  # the detector's score
_SMALLEST_FACE = 24  # pixels
_BACKGROUND = 0.3  # a face below this share of the largest

_CELL_CENTRES = np.arange(CELLS) + 0.5
_NOSE = JOINTS.index("nose")
_HANDS = [JOINTS.index(f"{side}_{part}") for side in ("left", "right") for part in ("wrist", "index")]


def in_background(face: Face, faces: Sequence[Face]) -> bool:
    return face.height < max(_SMALLEST_FACE, _BACKGROUND * max(other.height for other in faces))


def body_frame(face: Face) -> FloatArray:
    return square_frame(face.centre + np.array([0, _DROP * face.height]), _SIDE * face.height, SIZE)


class Pose:
    def __init__(self, precision: str) -> None:
        self.network = BlazePose(precision)

    def estimate(
        self, photo: Pyramid, face: Face, faces: Sequence[Face]
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]] | None:
        """The skeleton and pose features of one of the photo's `faces`, or None if they are unknown."""
        if in_background(face, faces) or photo.height - face.box[3] < _ROOM_FOR_A_BODY * face.height:
            return None
        frame = body_frame(face)
        crop = _with_others_hidden(photo.crop(frame, SIZE), frame, face, faces)
        # A narrower second try hides the neighbours. Under a doubtful face it would invent a body.
        in_crop = to_crop(frame, np.array([[0, 0], [photo.width, photo.height]]))
        for view in (_UPPER_BODY, _OWN_COLUMN) if face.score >= _CLEAR_FACE else (_UPPER_BODY,):
            shown = in_crop.clip(view[:2], view[2:]).ravel()
            landmarks, features = self.network(_black_outside(crop, view), shown)
            places = to_photo(frame, landmarks[:, :2])
            if belongs_to(face, places):
                break
        else:
            return None
        inside = ((places >= 0) & (places <= (photo.width, photo.height))).all(axis=1)
        skeleton = np.column_stack([places, landmarks[:, 2] * inside])
        return skeleton.astype(np.float32), pooled(features, landmarks[_HANDS, :2])


def belongs_to(face: Face, places: FloatArray) -> bool:
    """Whether the skeleton's nose is on this face."""
    return bool(np.linalg.norm(places[_NOSE] - face.points[2]) < _MAX_NOSE_GAP * face.height)


def pooled(features: FloatArray, hands: FloatArray) -> NDArray[np.float32]:
    """A (channels, 8, 8) map -> its channels at the hands, around the chin, and beside the body.

    Each region treats left and right alike, so that an action looks much the same with either hand.
    `hands` is (n, 2), in pixels of the crop.
    """
    places = (hands * CELLS / SIZE).clip(_CELL_CENTRES[0], _CELL_CENTRES[-1])
    nearness = np.maximum(0, 1 - np.abs(places[..., None] - _CELL_CENTRES))
    at_hands = 2 * nearness[:, 1].T @ nearness[:, 0] / len(hands)
    regions = [at_hands, _bump(2.4, 0.8, 0.0, 0.7), _bump(3.3, 1.3, 2.0, 0.7)]
    joined = np.reshape(regions, (len(regions), -1)) @ features.reshape(len(features), -1).T
    return (joined.ravel() / 16).astype(np.float32)  # to about unit size


@cache
def _bump(down: float, tall: float, aside: float, wide: float) -> FloatArray:
    """Gaussian weights of the cells, `down` from the top and `aside` from the middle on either side."""
    rows, columns = (_CELL_CENTRES - down) / tall, (np.abs(_CELL_CENTRES - CELLS / 2) - aside) / wide
    bump = np.exp(-np.add.outer(rows**2, columns**2) / 2)
    return bump / np.linalg.norm(bump)


def _black_outside(crop: Pixels, view: tuple[int, int, int, int]) -> Pixels:
    x0, y0, x1, y1 = view
    kept = np.zeros_like(crop)
    kept[y0:y1, x0:x1] = crop[y0:y1, x0:x1]
    return kept


def _with_others_hidden(crop: Pixels, frame: FloatArray, face: Face, faces: Sequence[Face]) -> Pixels:
    """Paints over the other faces, since the network may follow any face in the crop."""
    hidden = crop.copy()
    for other in faces:
        if other is not face:
            start, end = to_crop(frame, other.box.reshape(2, 2))
            oval = ((start + end) / 2).tolist(), (1.3 * (end - start)).tolist(), 0
            cv2.ellipse(hidden, oval, (128, 128, 128), cv2.FILLED)
    x0, y0, x1, y1 = to_crop(frame, face.box.reshape(2, 2)).round().clip(0).astype(int).ravel()
    hidden[y0:y1, x0:x1] = crop[y0:y1, x0:x1]
    return hidden
