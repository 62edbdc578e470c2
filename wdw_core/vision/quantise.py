"""Convolutions and matrix products in 8-bit integers, for speed."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wdw_core.vision.runtime import nodes_of, ops, ov

_STEPS = 255
_LARGEST_WEIGHT = 63  # AVX2 adds two products in 16 bits, which weights up to 127 could overflow
_ROTATION = (reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 5) / 32**0.5).astype(np.float32)


def quantise(model: ov.Model, ranges: Mapping[Any, tuple[float, float]]) -> None:
    """Puts some of the model's convolutions in int8, each given with the range of its input."""
    # OpenVINO's int8 passes stumble over weights that are themselves stored compressed.
    for node in nodes_of(model, "GroupConvolution"):
        node.input(1).replace_source_output(ops.constant(_value(node.input_value(1))).output(0))
    for node, (low, high) in ranges.items():
        step = (high - low) / _STEPS
        limits = np.float32(step) * (round(low / step) + np.array([0, _STEPS] * 2, np.float32))  # 0 is a step
        rounded = ops.fake_quantize(node.input_value(0), *limits, _STEPS + 1)
        node.input(0).replace_source_output(rounded.output(0))

        filters = _value(node.input_value(1))
        scales = np.abs(filters).max(axis=(1, 2, 3), keepdims=True).clip(1e-9) / _LARGEST_WEIGHT
        whole = ops.constant(np.round(filters / scales).astype(np.int8))
        node.input(1).replace_source_output(ops.multiply(ops.convert(whole, "f32"), scales).output(0))


def int8_product(rows: Any, weight: NDArray[np.float32], has_outliers: bool = False) -> Any:
    """The node for `rows @ weight.T`. Each row is scaled to its own range as it comes.

    In a transformer a few tokens are hundreds of times larger than the rest, so no fixed range would do.
    Where a few channels are, a Hadamard rotation of both factors spreads them out (Ashkboos et al., 2024).
    """
    if has_outliers:
        rotated = ops.matmul(ops.reshape(rows, [-1, len(_ROTATION)], False), _ROTATION, False, False)
        rows = ops.reshape(rotated, [-1, weight.shape[1]], False)
        weight = (weight.reshape(-1, len(_ROTATION)) @ _ROTATION).reshape(weight.shape)
    low, high = ops.reduce_min(rows, [1], True), ops.reduce_max(rows, [1], True)
    step = ops.maximum(ops.divide(high - low, np.float32(_STEPS)), np.float32(1e-9))
    rounded = ops.fake_quantize((rows - low) / step, *np.array([0, _STEPS] * 2, np.float32), _STEPS + 1)
    scales = np.abs(weight).max(axis=1, keepdims=True).clip(1e-9) / _LARGEST_WEIGHT
    whole = np.round(weight / scales).astype(np.int8)
    filters = ops.multiply(ops.convert(ops.constant(whole[..., None, None]), "f32"), scales[..., None, None])
    # With AVX2, a 1 x 1 convolution is much faster than the same product as a MatMul.
    image = ops.transpose(ops.reshape(rounded, [1, 1, -1, weight.shape[1]], False), [0, 3, 1, 2])
    product = ops.convolution(image, filters, [1, 1], [0, 0], [0, 0], [1, 1])
    product = ops.reshape(ops.transpose(product, [0, 2, 3, 1]), [-1, len(weight)], False)
    return product * step + low * ops.constant(whole.sum(axis=1, dtype=np.float32) * scales[:, 0])


def _value(output: Any) -> NDArray[Any]:
    """Evaluates a node's output that depends on constants alone."""
    node = output.get_node()
    if node.get_type_name() == "Constant":
        return np.array(node.get_data())
    results = [ov.Tensor(result.element_type, result.shape) for result in node.outputs()]
    if not node.evaluate(results, [ov.Tensor(_value(source)) for source in node.input_values()]):
        raise ValueError(f"OpenVINO cannot evaluate {node}")
    return np.array(results[output.get_index()].data)
