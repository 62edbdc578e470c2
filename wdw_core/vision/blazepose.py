"""BlazePose's landmark network, split in two so that its first layers can skip a crop's black border."""

from typing import Any

import numpy as np

from wdw_core import weights
from wdw_core.vision.crops import FloatArray, Pixels
from wdw_core.vision.networks import Network, for_images, sigmoid
from wdw_core.vision.persons import JOINTS
from wdw_core.vision.quantise import quantise
from wdw_core.vision.runtime import nodes_of, ops, ov, read

SIZE = 256
CELLS = 8  # on each side of the feature map

_FEATURES = [1, 144, CELLS, CELLS]
# The network is cut at the first feature map of this shape. Up to there, receptive fields are small.
_CUT, _STRIDE = [1, 64, 16, 16], 16
_MARGIN = 8

# The largest absolute input of each block after the cut, for int8. Within a block, values are 0 to 6.
_REACH = (50, 60, 75, 60, 110, 190, 45, 65, 110, 170)


class BlazePose:
    def __init__(self, precision: str) -> None:
        self._start = Network("pose-start", weights.BLAZEPOSE, precision, _start)
        self._rest = Network("pose-rest", weights.BLAZEPOSE, precision, lambda: _rest(precision))
        self._black = self._start(np.zeros((SIZE, SIZE, 3), np.uint8))[0][0]

    def __call__(self, crop: Pixels, shown: FloatArray | None = None) -> tuple[FloatArray, FloatArray]:
        """The (25, 3) x, y and visibility of the joints in a crop, and the (144, 8, 8) feature map.

        The crop counts as black outside `shown`, which is x0, y0, x1, y1.
        """
        x0, y0, x1, y1 = (0, 0, SIZE, SIZE) if shown is None else shown
        (top, bottom), (left, right) = _cells(y0, y1), _cells(x0, x1)
        window = crop[top * _STRIDE : bottom * _STRIDE, left * _STRIDE : right * _STRIDE]
        maps = self._black.copy()
        maps[..., top:bottom, left:right] = self._start(window)[0][0]
        outputs, features = self._rest(maps)
        x, y, _depth, visibility, _presence = outputs.reshape(-1, 5)[: len(JOINTS)].T
        return np.column_stack([x, y, sigmoid(visibility)]), features[0]


def _start() -> ov.Model:
    model = read(weights.BLAZEPOSE)
    start = ov.Model([_first_map(model, _CUT)], model.get_parameters())
    start.reshape([1, -1, -1, 3])
    return for_images(start, "NHWC", scale=255)


def _rest(precision: str) -> ov.Model:
    model, given = read(weights.BLAZEPOSE), ops.parameter(_CUT, np.float32)
    # The first of these maps still shows what the hands hold; later ones keep mostly where joints are.
    features = _first_map(model, _FEATURES)
    _first_map(model, _CUT).replace(given.output(0))
    # Without the mask and the heat maps, the whole decoder drops out.
    rest = ov.Model([model.output(0), features], [given])
    if precision == "int8":  # the layers before the cut would lose too much, and gain little
        ranges = [limits for reach in _REACH for limits in ((-reach, reach), (0, 6))]
        quantise(rest, dict(zip(nodes_of(rest, "Convolution"), ranges, strict=False)))
    return rest


def _first_map(model: ov.Model, shape: list[int]) -> Any:
    return next(node for node in nodes_of(model, "Add") if list(node.shape) == shape).output(0)


def _cells(start: float, end: float) -> tuple[int, int]:
    """Returns the cells that cover these pixels: an even number, as each new input size is slow once."""
    cells = SIZE // _STRIDE
    first = max(0, round((start - _MARGIN) / _STRIDE))
    count = min(cells, round((end + _MARGIN) / _STRIDE)) - first
    count += count % 2
    first = min(first, cells - count)
    return first, first + count
