"""BlazePose's landmark network, on a crop placed by a face."""

from collections.abc import Sequence

import numpy as np

from wdw_core import weights
from wdw_core.vision.crops import Floats, Pyramid, square_frame, to_photo
from wdw_core.vision.detection import Face
from wdw_core.vision.networks import Network, nodes_of, ov, read, sigmoid
from wdw_core.vision.persons import JOINTS
from wdw_core.vision.projection import projection

SIZE = 256


class Pose:
    def __init__(self, precision: str) -> None:
        model = read(weights.BLAZEPOSE)
        features = [node for node in nodes_of(model, "Add") if list(node.shape) == [1, 144, 8, 8]][-1]
        model = ov.Model([model.output(0), features.output(0)], model.get_parameters())
        self.network = Network(model, precision, layout="NHWC", scale=255)

    def estimate(self, photo: Pyramid, face: Face, others: Sequence[Face]) -> tuple[Floats, Floats] | None:
        frame = square_frame(face.centre + np.array([0, 2.4 * face.height]), 7.5 * face.height, SIZE)
        landmarks, features = self.network(photo.crop(frame, SIZE))
        landmarks = landmarks.reshape(-1, 5)[: len(JOINTS)]
        places = to_photo(frame, landmarks[:, :2])
        if np.linalg.norm(places[0] - face.points[2]) > 0.5 * face.height:
            return None
        inside = ((places >= 0) & (places <= (photo.width, photo.height))).all(axis=1)
        skeleton = np.column_stack([places, sigmoid(landmarks[:, 3]) * inside])
        return skeleton.astype(np.float32), features.ravel() @ projection(features.size, 256)
