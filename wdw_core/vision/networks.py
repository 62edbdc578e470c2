"""Running a network on OpenVINO, on one thread."""

import platform
import sys
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wdw_core.weights import PublishedFile

# OpenVINO's import pulls in its model converter, which reports the import to Intel. We convert nothing.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino as ov  # noqa: E402
import openvino.opset13 as ops  # noqa: E402

__all__ = ["Network", "best_precision", "compiled", "nodes_of", "ops", "ov", "read", "sigmoid"]


@cache
def _core() -> ov.Core:
    return ov.Core()


def best_precision() -> str:
    """The fastest arithmetic that this CPU has: "bf16", "int8" or "f32".

    With "int8", only the layers that bear it are in integers, and the others in f32.
    """
    if "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
        return "bf16"
    return "int8" if platform.machine().lower() in ("x86_64", "amd64") else "f32"


def read(file: PublishedFile) -> ov.Model:
    return _core().read_model(file.fetch())


def nodes_of(model: ov.Model, kind: str) -> list[Any]:
    return [node for node in model.get_ordered_ops() if node.get_type_name() == kind]


def compiled(model: ov.Model, precision: str) -> ov.InferRequest:
    # Workers are processes, one a core. Pinned, they would all take the same core.
    settings = {
        "INFERENCE_NUM_THREADS": 1,
        "NUM_STREAMS": 1,
        "ENABLE_CPU_PINNING": False,
        "INFERENCE_PRECISION_HINT": "f32" if precision == "int8" else precision,
    }
    return _core().compile_model(model, "CPU", settings).create_infer_request()


class Network:
    """Takes one (height, width, 3) image of bytes, and gives the model's outputs in order."""

    def __init__(
        self,
        model: ov.Model,
        precision: str,
        *,
        layout: str,
        mean: Sequence[float] = (0, 0, 0),
        scale: float = 1,
    ) -> None:
        steps = ov.preprocess.PrePostProcessor(model)
        steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
        steps.input().model().set_layout(ov.Layout(layout))
        convert = steps.input().preprocess().convert_element_type(ov.Type.f32)
        if any(mean):
            convert.mean(list(map(float, mean)))
        if scale != 1:
            convert.scale(float(scale))
        self._request = compiled(steps.build(), precision)

    def __call__(self, image: NDArray[np.uint8]) -> tuple[NDArray[np.float32], ...]:
        return self._request.infer(image[None], share_inputs=True).to_tuple()


def sigmoid(logits: NDArray[np.floating]) -> NDArray[np.floating]:
    return (1 + np.tanh(logits / 2)) / 2  # this form cannot overflow
