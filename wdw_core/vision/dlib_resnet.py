"""dlib's face ResNet, read from its own file format and rebuilt as an OpenVINO model."""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wdw_core.vision.runtime import ops, ov

SIZE = 150
MEAN_COLOUR = (122.782, 117.001, 104.298)
_BLOCKS = 14
_LAYER = re.compile(rb"\x01\x05con_4|\x01\x07affine_|\x01\x04fc_2")


class _Reader:
    """Steps through the layers that have weights, from the input on."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._at = 0

    def next_layer(self) -> None:
        found = _LAYER.search(self._data, self._at)
        if not found:
            raise ValueError("the file ends before dlib's face ResNet does")
        self._at = found.end()

    def integers(self, count: int) -> Iterator[int]:
        for _ in range(count):
            start = self._at + 1
            self._at = start + (self._data[self._at] & 0x0F)  # the first byte gives the length
            yield int.from_bytes(self._data[start : self._at], "little")

    def tensor(self) -> NDArray[np.float32]:
        _version, *shape = self.integers(5)
        values = np.frombuffer(self._data, "<f4", math.prod(shape), self._at)
        self._at += values.nbytes
        return values


def build(data: bytes) -> ov.Model:
    """(1, 3, 150, 150) of (RGB - MEAN_COLOUR) / 256 -> (1, 128)."""
    reader = _Reader(data)
    image = ops.parameter([1, 3, SIZE, SIZE], np.float32)
    flow = ops.relu(_convolve(reader, image))
    flow = ops.max_pool(flow, [2, 2], [1, 1], [0, 0], [0, 0], [3, 3]).output(0)
    for _ in range(_BLOCKS):
        branch = _convolve(reader, ops.relu(_convolve(reader, flow)))
        if branch.shape != flow.shape:
            flow = ops.avg_pool(flow, [2, 2], [0, 0], [0, 0], [2, 2], True)
        # dlib adds tensors of unequal shape as if padded with zeros.
        shape = np.maximum(list(flow.shape), list(branch.shape))
        flow = ops.relu(ops.add(_pad(branch, shape), _pad(flow, shape)))
    reader.next_layer()
    outputs, inputs = reader.integers(2)
    matrix = reader.tensor().reshape(inputs, outputs).copy()
    return ov.Model([ops.matmul(ops.reduce_mean(flow, [2, 3]), matrix, False, False)], [image])


def _convolve(reader: _Reader, flow: Any) -> Any:
    """A convolution, with the affine layer after it folded in."""
    reader.next_layer()
    values = reader.tensor()
    count, rows, columns, down, across, *padding = reader.integers(7)
    reader.next_layer()
    gain, shift = reader.tensor().reshape(2, count)
    filters = values[:-count].reshape(count, -1, rows, columns) * gain[:, None, None, None]
    bias = (values[-count:] * gain + shift).reshape(1, count, 1, 1)
    return ops.add(ops.convolution(flow, filters, [down, across], padding, padding, [1, 1]), bias)


def _pad(flow: Any, shape: NDArray[np.int64]) -> Any:
    missing = shape - list(flow.shape)
    return ops.pad(flow, np.zeros_like(missing), missing, "constant") if missing.any() else flow
