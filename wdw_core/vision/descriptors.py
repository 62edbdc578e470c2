"""The three face embeddings: SFace, dlib and SIFT. Their vectors are compared by cosine."""

import cv2
import numpy as np

from wdw_core import weights
from wdw_core.vision import dlib_resnet
from wdw_core.vision.blazeface import POINTS
from wdw_core.vision.crops import FloatArray, Pyramid, fitted_frame, inverted, to_crop
from wdw_core.vision.detection import Face
from wdw_core.vision.networks import Network, for_images
from wdw_core.vision.projection import random_projection
from wdw_core.vision.quantise import quantise
from wdw_core.vision.runtime import nodes_of, ov, read

# Where SFace was trained to see YuNet's five points, in its 112-pixel crop.
SFACE_SIZE = 112
_SFACE_PLACES = 0.5 + np.array(
    [[38.2946, 51.6963], [73.5318, 51.5014], [56.0252, 71.7366], [41.5493, 92.3655], [70.7299, 92.2041]]
)

# Where dlib puts five points in a unit square, which it then pads by a quarter on every side.
_DLIB_PLACES = {
    "left_eye_outer": (0.120575, 0.213727),
    "left_eye_inner": (0.334085, 0.229064),
    "right_eye_inner": (0.646060, 0.228967),
    "right_eye_outer": (0.859567, 0.213498),
    "nose_base": (0.490112, 0.627798),
}
# All of dlib's descriptors lie to one side of the origin, which would make every cosine high.
# This is their mean over some hundreds of people in news photos, in hundredths.
DLIB_MEAN = 0.01 * np.array([
    -10, 9, 5, -4, -10, -2, -1, -10, 14, -6, 19, -3, -24, -4, -3, 13, -15, -12, -12, -9, 2, 4, 2, 2, -14,
    -30, -7, -9, 5, -9, 1, 5, -18, -5, 3, 7, -5, -7, 20, 1, -17, 1, 5, 25, 21, 1, 2, -8, 12, -26, 5, 15, 10,
    8, 8, -14, 2, 14, -18, 7, 7, -10, -4, -4, 17, 9, -10, -14, 17, -15, -5, 8, -9, -16, -27, 4, 39, 13, -17,
    2, -8, -2, 4, 4, -8, -5, -9, 3, 20, -2, -2, 21, 2, -1, 4, 5, -11, -2, -11, -2, 5, -10, 1, 9, -17, 17,
    -2, -2, -1, -2, -8, 0, 17, -25, 21, 17, 0, 13, 6, 7, -1, -1, -13, -10, 3, -3, 3, 4,
])  # fmt: skip

# Both networks normalise every layer, so one range serves all their activations.
_SFACE_RANGE, _DLIB_RANGE = (-4, 10), (0, 12)

_SIFT_SIZE = 96
_SIFT_POINTS = [POINTS.index(name) for name in POINTS if name not in ("left_eye", "right_eye", "nose_base")]


def dlib_frame(face: Face, size: int) -> FloatArray:
    places = 0.5 + (np.array(list(_DLIB_PLACES.values())) + 0.25) / 1.5 * size
    return fitted_frame(places, face.points[[POINTS.index(name) for name in _DLIB_PLACES]])


def _quantise_after_the_first_layer(model: ov.Model, limits: tuple[float, float]) -> None:
    quantise(model, dict.fromkeys(nodes_of(model, "Convolution")[1:], limits))


def _sface(precision: str) -> ov.Model:
    model = read(weights.SFACE)
    # The file lists its weights among its inputs, unconnected.
    model = ov.Model(model.get_results(), model.get_parameters()[:1])
    if precision == "int8":
        _quantise_after_the_first_layer(model, _SFACE_RANGE)
    return for_images(model, "NCHW")


def _dlib(precision: str) -> ov.Model:
    model = dlib_resnet.build(weights.DLIB_RESNET.fetch().read_bytes())
    if precision == "int8":
        _quantise_after_the_first_layer(model, _DLIB_RANGE)
    return for_images(model, "NCHW", mean=dlib_resnet.MEAN_COLOUR, scale=256)


class SFace:
    def __init__(self, precision: str) -> None:
        # int8 takes a third off its time at no cost in accuracy. Pose would lose some, and dlib gain little.
        precision = "int8" if precision == "mixed" else precision
        self.network = Network("sface", weights.SFACE, precision, lambda: _sface(precision))

    def describe(self, photo: Pyramid, face: Face) -> FloatArray:
        # OpenCV fits from the photo to the crop and dlib the other way, which differs for turned faces.
        frame = inverted(fitted_frame(face.points, _SFACE_PLACES))
        return self.network(photo.crop(frame, SFACE_SIZE))[0][0]


class Dlib:
    def __init__(self, precision: str) -> None:
        self.network = Network("dlib", weights.DLIB_RESNET, precision, lambda: _dlib(precision))

    def describe(self, photo: Pyramid, face: Face) -> FloatArray:
        chip = photo.crop(dlib_frame(face, dlib_resnet.SIZE), dlib_resnet.SIZE)
        return self.network(chip)[0][0] - DLIB_MEAN


class Sift:
    """The paper's: SIFT at the corners of the eyes and mouth, the nostrils and the tip of the nose."""

    def __init__(self, precision: str) -> None:
        self._sift = cv2.SIFT.create()

    def describe(self, photo: Pyramid, face: Face) -> FloatArray:
        frame = dlib_frame(face, _SIFT_SIZE)
        grey = cv2.cvtColor(photo.crop(frame, _SIFT_SIZE), cv2.COLOR_RGB2GRAY)
        places = to_crop(frame, face.points[_SIFT_POINTS]).clip(0, _SIFT_SIZE - 1)
        histograms = self._sift.compute(grey, [cv2.KeyPoint(x, y, 4, 0) for x, y in places.tolist()])[1]
        joined = np.asarray(histograms, np.float32).ravel()
        return (joined - joined.mean()) @ random_projection(len(joined), 256)
