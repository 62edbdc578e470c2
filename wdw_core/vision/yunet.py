"""OpenCV's YuNet: faces with five points."""

from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from wdw_core import weights
from wdw_core.vision.crops import Pixels, Pyramid, square_frame, to_photo
from wdw_core.vision.detection import Detector, Face, Proposals, merge
from wdw_core.vision.networks import Network, for_images
from wdw_core.vision.runtime import ov, read

_STRIDES = (8, 16, 32)
_HINT = 0.3
_NEEDS_NO_CHECK = 0.8
_CHECK_SIZE = 96
_MIN_MEAN_SCORE = 0.55
_COARSE = 1 / 16  # of the longer side; a scan saw a smaller face in few pixels


def _model() -> ov.Model:
    model = read(weights.YUNET)
    model.reshape([1, 3, -1, -1])
    return for_images(model, "NCHW")


@lru_cache(32)
def _cells(height: int, width: int) -> NDArray[np.int64]:
    """The column, row and stride of each of the network's candidates."""
    levels = []
    for stride in _STRIDES:
        rows, columns = np.indices((height // stride, width // stride)).reshape(2, -1)
        levels.append(np.column_stack([columns, rows, np.full_like(rows, stride)]))
    return np.concatenate(levels)


class YuNet(Detector):
    """A face's points are the eyes, the tip of the nose and the corners of the mouth."""

    overview, small_face = 256, 36
    findable = 23
    min_score, sure_score = 0.4, 0.85
    upright_score, turn_margin = 0.88, 0.05

    def __init__(self, precision: str) -> None:
        self._network = Network("yunet", weights.YUNET, precision, _model)

    def detect(self, image: Pixels) -> Proposals:
        outputs = self._network(np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2BGR)))
        kind, presence, boxes, points = (
            np.concatenate(outputs[first : first + len(_STRIDES)], axis=1)[0]
            for first in range(0, len(outputs), len(_STRIDES))
        )
        scores = np.sqrt(kind * presence).ravel()
        found = np.flatnonzero(scores >= _HINT)
        centres, halves = boxes[found, None, :2], np.exp(boxes[found, None, 2:]) / 2
        offsets = np.hstack([centres - halves, centres + halves, points[found].reshape(-1, 5, 2)])
        cells = _cells(*image.shape[:2])[found, None]
        return scores[found], (offsets + cells[..., :2]) * cells[..., 2:]

    def checked(self, photo: Pyramid, face: Face) -> Face | None:
        """A doubtful face must show again in a crop of its own, which also mends coarse points."""
        coarse = _CHECK_SIZE / 2 < face.height < _COARSE * photo.longest
        if face.score >= _NEEDS_NO_CHECK and not coarse:
            return face
        frame = square_frame(face.centre, 2 * face.height, _CHECK_SIZE)
        scores, places = self.detect(photo.crop(frame, _CHECK_SIZE))
        central = np.linalg.norm(places[:, :2].mean(axis=1) / _CHECK_SIZE - 0.5, axis=1) < 0.15
        again = scores[central].max(initial=0)
        if (face.score + again) / 2 < _MIN_MEAN_SCORE and face.score < _NEEDS_NO_CHECK:
            return None
        if coarse and again >= _NEEDS_NO_CHECK:
            return replace(face, points=to_photo(frame, merge(scores[central], places[central])[0].points))
        return face
