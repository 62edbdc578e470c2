"""Convolutions in 8-bit integers, which take about half the time of f32 on a CPU without bf16."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wdw_core.vision.networks import nodes_of, ops, ov

_STEPS = 255
_LARGEST_WEIGHT = 63  # AVX2 adds two products in 16 bits, which weights up to 127 could overflow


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


def _value(output: Any) -> NDArray[Any]:
    """Evaluates a node's output that depends on constants alone."""
    node = output.get_node()
    if node.get_type_name() == "Constant":
        return np.array(node.get_data())
    results = [ov.Tensor(result.element_type, result.shape) for result in node.outputs()]
    if not node.evaluate(results, [ov.Tensor(_value(source)) for source in node.input_values()]):
        raise ValueError(f"OpenVINO cannot evaluate {node}")
    return np.array(results[output.get_index()].data)
