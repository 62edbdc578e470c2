"""Finds the persons in a photo: their faces, embeddings and poses."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from wdw_core.vision.blazeface import BlazeFace
from wdw_core.vision.copies import THUMBNAIL, fingerprint
from wdw_core.vision.crops import Pyramid, square_frame
from wdw_core.vision.decode import decode_at_least
from wdw_core.vision.descriptors import Dlib, SFace, Sift
from wdw_core.vision.detection import Face
from wdw_core.vision.persons import Person, SeenPhoto
from wdw_core.vision.pose import Pose, in_background
from wdw_core.vision.sideways import turn_needed
from wdw_core.vision.turns import NO_TURN, TurnedPhoto, as_turned, combined
from wdw_core.vision.yunet import YuNet

_OPTIONS: dict[str, tuple[type[YuNet | BlazeFace], type[SFace | Dlib | Sift]]] = {
    "sface": (YuNet, SFace),
    "dlib": (BlazeFace, Dlib),
    "sift": (BlazeFace, Sift),
}
_WORKING_SIZE = 720  # a large photo is first decoded at no less than this
_SMALLEST_DESCRIBED, _ALWAYS_DESCRIBED = 28, 56  # the height of a face, in pixels of the photo
_ENOUGH_FACE = 56  # the same, in pixels as decoded
_BYSTANDER = 0.4  # a share of the photo's largest product of height and score
_SHARPNESS_SIZE = 64


def fingerprint_of(data: bytes | TurnedPhoto) -> bytes:
    """The perceptual hash that `Vision.look` would give, with no network."""
    return fingerprint(Pyramid(decode_at_least(data, _WORKING_SIZE)).resized(THUMBNAIL, THUMBNAIL))


class Vision:
    """The networks of one face option. Build it once in a process, and use it from one thread at a time."""

    def __init__(self, faces: str, precision: str) -> None:
        cv2.setNumThreads(1)
        finder, describer = _OPTIONS[faces]
        self._finder, self._describer = finder(precision), describer(precision)
        self._pose = Pose(precision)

    def look(self, data: bytes | TurnedPhoto) -> SeenPhoto:
        """Raises UnusableError if the bytes are no photo, or too large a one."""
        data = as_turned(data)
        photo = Pyramid(picture := decode_at_least(data, _WORKING_SIZE))
        faces = self._finder.find(photo)
        if (turn := turn_needed(self._finder, picture, photo, faces)) != NO_TURN:
            data, photo = data._replace(turn=combined(data.turn, turn)), Pyramid(picture.turned(turn))
            faces = self._finder.find(photo)
        faces.sort(key=lambda face: face.centre[0])
        mark = fingerprint(photo.resized(THUMBNAIL, THUMBNAIL))
        heights = [face.height for face in faces if not in_background(face, faces)]
        if heights and photo.scale < (needed := min(1, _ENOUGH_FACE / min(heights))):
            photo = Pyramid(decode_at_least(data, math.ceil(needed * photo.longest)))
        persons = [self._person(photo, face, faces) for face in faces]
        return SeenPhoto(photo.width, photo.height, mark, persons, data.turn)

    def _person(self, photo: Pyramid, face: Face, faces: list[Face]) -> Person:
        skeleton, pose = self._pose.estimate(photo, face, faces) or (None, None)
        x0, y0, x1, y1 = face.box.clip(0, [photo.width, photo.height] * 2).tolist()
        return Person(
            box=(x0, y0, x1, y1),
            score=face.score,
            sharpness=_sharpness(photo, face),
            yaw=_yaw(face),
            face=self._descriptor(photo, face) if _worth_describing(face, faces) else None,
            skeleton=skeleton,
            pose=pose,
        )

    def _descriptor(self, photo: Pyramid, face: Face) -> NDArray[np.float32]:
        vector = self._describer.describe(photo, face)
        return (vector / (np.linalg.norm(vector) or 1)).astype(np.float32)


def _worth_describing(face: Face, faces: list[Face]) -> bool:
    """Captions hardly ever name a small or doubtful face behind a much larger one."""
    if face.height >= _ALWAYS_DESCRIBED:
        return True
    largest = max(other.score * other.height for other in faces)
    return face.height >= _SMALLEST_DESCRIBED and face.score * face.height >= _BYSTANDER * largest


def _sharpness(photo: Pyramid, face: Face) -> float:
    """The log of the fine detail in the middle of the face, as a share of its contrast."""
    crop = photo.crop(square_frame(face.centre, 0.7 * face.height, _SHARPNESS_SIZE), _SHARPNESS_SIZE)
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
    detail = cv2.meanStdDev(cv2.Laplacian(grey, cv2.CV_16S))[1].item()
    return math.log((detail + 0.1) / (cv2.meanStdDev(grey)[1].item() + 10))


def _yaw(face: Face) -> float:
    """How far the nose stands to one side of the eyes."""
    left_eye, right_eye, nose = face.points[:3]
    across = right_eye - left_eye
    return math.tanh(2 * (nose - (left_eye + right_eye) / 2) @ across / (across @ across + 1e-6))
