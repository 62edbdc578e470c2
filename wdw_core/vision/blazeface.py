"""MediaPipe's BlazeFace proposes faces; its face mesh checks each and places its points."""

import math

import numpy as np

from wdw_core import weights
from wdw_core.vision.crops import Floats, Pixels, Pyramid, square_frame, to_photo
from wdw_core.vision.detection import Face, merge, scan
from wdw_core.vision.networks import Network, nodes_of, ops, ov, read, sigmoid

MESH_SIZE = 192
_STRIDE = 4
_MIN_SCORE = 0.4
_SURE_SCORE = 0.6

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


class BlazeFace:
    """A face's points are those of POINTS."""

    def __init__(self, precision: str) -> None:
        self._detector = Network(_of_any_size(), precision, layout="NHWC", mean=[127.5] * 3, scale=127.5)
        self._mesh = Network(read(weights.FACE_MESH), precision, layout="NHWC", scale=255)

    def find(self, photo: Pyramid, longest: float) -> list[Face]:
        proposals = merge(scan(photo, self.detect, longest), scan(photo, self.detect, 64, margin=16))
        return [face for proposal in proposals if (face := self._checked(photo, proposal))]

    def detect(self, image: Pixels) -> tuple[Floats, Floats]:
        shapes, logits = (output[0] for output in self._detector(image))
        scores = sigmoid(logits[0])
        rows, columns = np.nonzero(scores >= _MIN_SCORE)
        found = shapes[:, rows, columns].T.reshape(-1, 8, 2)
        centres, halves = found[:, :1], found[:, 1:2] / 2
        offsets = np.hstack([centres - halves, centres + halves, found[:, 2:]])
        return scores[rows, columns], offsets + (np.column_stack([columns, rows])[:, None] + 0.5) * _STRIDE

    def mesh(self, photo: Pyramid, proposal: Face) -> tuple[float, Floats]:
        """How surely the proposal is a face, and its (468, 2) mesh."""
        across, down = proposal.points[1] - proposal.points[0]
        frame = square_frame(proposal.centre, 1.5 * proposal.height, MESH_SIZE, math.atan2(down, across))
        places, logit = self._mesh(photo.crop(frame, MESH_SIZE))
        return sigmoid(logit).item(), to_photo(frame, places.reshape(-1, 3)[:, :2])

    def _checked(self, photo: Pyramid, proposal: Face) -> Face | None:
        presence, mesh = self.mesh(photo, proposal)
        if presence < 0.5 and proposal.score < _SURE_SCORE:
            return None
        points = mesh[list(_MESH_POINTS.values())]
        eyes = points[1:5].reshape(2, 2, 2).mean(axis=1)
        return Face(proposal.box, proposal.score, np.vstack([eyes, points]))


def _of_any_size() -> ov.Model:
    """The file fixes a 192-pixel input, but its layers are all convolutions. One pass beats many tiles."""
    model = read(weights.BLAZEFACE)
    for fixed in nodes_of(model, "Interpolate"):
        doubled = ops.interpolate(
            fixed.input_value(0), np.full(2, 2, np.float32), "linear_onnx", "scales", axes=[2, 3]
        )
        fixed.output(0).replace(doubled.output(0))
    maps = sorted(nodes_of(model, "DepthToSpace"), key=lambda node: -node.shape[1])
    model = ov.Model(maps, model.get_parameters())
    model.reshape([1, -1, -1, 3])
    return model
