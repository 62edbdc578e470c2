"""OpenCV's YuNet: faces with five points."""

import numpy as np

from wdw_core import weights
from wdw_core.vision.crops import Floats, Pixels, Pyramid
from wdw_core.vision.detection import Face, merge, scan
from wdw_core.vision.networks import Network, read

_STRIDES = (8, 16, 32)
_MIN_SCORE = 0.8


class YuNet:
    """A face's points are the eyes, the tip of the nose and the corners of the mouth."""

    def __init__(self, precision: str) -> None:
        model = read(weights.YUNET)
        model.reshape([1, 3, -1, -1])
        self._network = Network(model, precision, layout="NCHW")

    def find(self, photo: Pyramid, longest: float) -> list[Face]:
        return merge(scan(photo, self.detect, longest), scan(photo, self.detect, 96, margin=16))

    def detect(self, image: Pixels) -> tuple[Floats, Floats]:
        outputs = self._network(np.ascontiguousarray(image[..., ::-1]))
        all_scores, all_places = [], []
        for level, stride in enumerate(_STRIDES):
            kind, presence, boxes, points = (output[0] for output in outputs[level :: len(_STRIDES)])
            scores = np.sqrt(kind * presence).ravel()
            found = np.flatnonzero(scores >= _MIN_SCORE)
            rows, columns = np.divmod(found, image.shape[1] // stride)
            centres, halves = boxes[found, None, :2], np.exp(boxes[found, None, 2:]) / 2
            offsets = np.hstack([centres - halves, centres + halves, points[found].reshape(-1, 5, 2)])
            all_scores.append(scores[found])
            all_places.append((offsets + np.column_stack([columns, rows])[:, None]) * stride)
        return np.concatenate(all_scores), np.concatenate(all_places)
