"""A network for faces or poses, which is compiled once on each machine."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wdw_core.vision.machine_cache import cached
from wdw_core.vision.runtime import compiled, core, ov, settings
from wdw_core.weights import PublishedFile

_USES_TO_EARN_A_COPY, _MOST_COPIES = 16, 5
_LARGEST_COPY = 256  # pixels on a side, as each copy keeps the memory for its layers


class Network:
    """Takes one input, such as a (height, width, 3) image of bytes, and gives the model's outputs in order.

    `build` makes the model from `file`. It is called only if the cache lacks the network.
    """

    def __init__(self, name: str, file: PublishedFile, precision: str, build: Callable[[], ov.Model]) -> None:
        def exported() -> bytes:
            return compiled(build(), precision).export_model().getvalue()

        self._precision = precision
        self._exported = cached(f"{name}-{precision}", file, exported)
        self._request = self._loaded()
        self._takes_any_size = self._request.model_inputs[0].partial_shape.is_dynamic
        if not self._takes_any_size:
            self._exported = b""  # Only copies need it.
        self._uses: Counter[tuple[int, ...]] = Counter()
        self._copies: dict[tuple[int, ...], ov.InferRequest] = {}

    def __call__(self, given: NDArray[Any]) -> tuple[NDArray[np.float32], ...]:
        tensor = ov.Tensor(np.require(given[None], requirements=["C", "W"]), shared_memory=True)
        return self._request_for(given.shape).infer(tensor).to_tuple()

    def _request_for(self, shape: tuple[int, ...]) -> ov.InferRequest:
        """A change of size can take longer than the network itself, so a common size gets its own copy."""
        has_room = len(self._copies) < _MOST_COPIES and max(shape) <= _LARGEST_COPY
        if self._takes_any_size and has_room:
            self._uses[shape] += 1
            if self._uses[shape] == _USES_TO_EARN_A_COPY:
                self._copies[shape] = self._loaded()
        return self._copies.get(shape, self._request)

    def _loaded(self) -> ov.InferRequest:
        return core().import_model(self._exported, "CPU", settings(self._precision)).create_infer_request()


def for_images(model: ov.Model, layout: str, mean: Sequence[float] = (0, 0, 0), scale: float = 1) -> ov.Model:
    """Makes a model that takes `(pixels - mean) / scale` in `layout` take (1, height, width, 3) bytes."""
    steps = ov.preprocess.PrePostProcessor(model)
    steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    steps.input().model().set_layout(ov.Layout(layout))
    convert = steps.input().preprocess().convert_element_type(ov.Type.f32)
    if any(mean):
        convert.mean(list(map(float, mean)))
    if scale != 1:
        convert.scale(float(scale))
    return steps.build()


def sigmoid(logits: NDArray[np.floating]) -> NDArray[np.floating]:
    return (1 + np.tanh(logits / 2)) / 2  # this form cannot overflow
