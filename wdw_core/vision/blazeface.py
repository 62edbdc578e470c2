"""MediaPipe's BlazeFace proposes faces; its face mesh checks each and places its points."""

import math

import numpy as np

from wdw_core import weights
from wdw_core.vision.crops import FloatArray, Pixels, Pyramid, square_frame, to_photo
from wdw_core.vision.detection import Detector, Face, Proposals
from wdw_core.vision.networks import Network, for_images, sigmoid
from wdw_core.vision.runtime import ov, read

MESH_SIZE = 192
_SIZE, _STRIDE = 192, 4
_FOREHEAD_TO_CHIN = np.array([-0.44, -0.62, 0.44, 0.52])  # YuNet's box, in sides of BlazeFace's square
_HINT = 0.12
_NEEDS_NO_MESH = 0.5  # the mesh doubts profiles, so it only judges weaker detections
_MIN_PRESENCE = 0.1

# The mesh's numbers for the points of a face, after the two eyes. Left and right are the picture's.
_MESH_POINTS = {
    "nose_tip": 4,
    "left_eye_outer": 33,
    "left_eye_inner": 133,
    "right_eye_inner": 362,
    "right_eye_outer": 263,
    "left_nostril": 98,
    "right_nostril": 327,
    "left_mouth": 61,
    "right_mouth": 291,
    "nose_base": 2,
}
POINTS = ("left_eye", "right_eye", *_MESH_POINTS)


def _detector() -> ov.Model:
    return for_images(read(weights.BLAZEFACE), "NHWC", mean=[127.5] * 3, scale=127.5)


def _mesh() -> ov.Model:
    return for_images(read(weights.FACE_MESH), "NHWC", scale=255)


class BlazeFace(Detector):
    """A face's points are those of POINTS."""

    # Its layers could take any size, but in a larger picture it misses the small faces far from an edge.
    tile = _SIZE
    overview, small_face = _SIZE, 22
    findable = 19
    min_score, sure_score = 0.2, 0.7
    upright_score, turn_margin = 0.8, 0.15

    def __init__(self, precision: str) -> None:
        self._detector = Network("blazeface", weights.BLAZEFACE, precision, _detector)
        self._mesh = Network("face-mesh", weights.FACE_MESH, precision, _mesh)

    def detect(self, image: Pixels) -> Proposals:
        shapes, logits = (output[0] for output in self._detector(image))
        scores = sigmoid(logits.ravel())
        cells = np.flatnonzero(scores >= _HINT)
        rows, columns = np.divmod(cells, _SIZE // _STRIDE)
        found = shapes[cells].reshape(-1, 8, 2)
        centres, halves = found[:, :1], found[:, 1:2] / 2
        offsets = np.hstack([centres - halves, centres + halves, found[:, 2:]])
        return scores[cells], offsets + (np.column_stack([columns, rows])[:, None] + 0.5) * _STRIDE

    def mesh(self, crop: Pixels) -> tuple[float, FloatArray]:
        """How surely the crop shows a face, and its (468, 2) mesh."""
        places, logit = self._mesh(crop)
        return sigmoid(logit).item(), places.reshape(-1, 3)[:, :2]

    def checked(self, photo: Pyramid, face: Face) -> Face | None:
        across, down = face.points[1] - face.points[0]
        frame = square_frame(face.centre, 1.5 * face.height, MESH_SIZE, math.atan2(down, across))
        presence, mesh = self.mesh(photo.crop(frame, MESH_SIZE))
        if presence < _MIN_PRESENCE and face.score < _NEEDS_NO_MESH:
            return None
        points = to_photo(frame, mesh[list(_MESH_POINTS.values())])
        eyes = points[1:5].reshape(2, 2, 2).mean(axis=1)
        box = np.tile(face.centre, 2) + face.height * _FOREHEAD_TO_CHIN
        return Face(box, face.score, np.vstack([eyes, points]))
