"""OpenVINO, on one thread and without its reports of usage."""

import sys
from functools import cache
from typing import Any

from wdw_core.weights import PublishedFile

# OpenVINO's import pulls in its model converter, which reports the import to Intel. We convert nothing.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino as ov  # noqa: E402
import openvino.opset13 as ops  # noqa: E402

__all__ = ["compiled", "core", "nodes_of", "ops", "ov", "read", "settings"]


@cache
def core() -> ov.Core:
    return ov.Core()


def read(file: PublishedFile) -> ov.Model:
    return core().read_model(file.fetch())


def nodes_of(model: ov.Model, kind: str) -> list[Any]:
    return [node for node in model.get_ordered_ops() if node.get_type_name() == kind]


def settings(precision: str) -> dict[str, Any]:
    """With "int8", only the quantised layers are in integers, and the others in f32."""
    # Workers are processes, one a core. Pinned, they would all take the same core.
    return {
        "INFERENCE_NUM_THREADS": 1,
        "NUM_STREAMS": 1,
        "ENABLE_CPU_PINNING": False,
        "INFERENCE_PRECISION_HINT": {"int8": "f32", "mixed": "bf16"}.get(precision, precision),
    }


def compiled(model: ov.Model, precision: str) -> ov.CompiledModel:
    return core().compile_model(model, "CPU", settings(precision))
