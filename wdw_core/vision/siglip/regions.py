"""Which of the image's patches belong to each person."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wdw_core.vision.persons import Box

GRID = 14
"""The image is cut into this many patches each way."""
# The upper body, in face sizes: how far its middle lies below the face's, and its reach across and down.
_DROP, _REACH = 1.0, (2.0, 2.5)
_RIVALRY = 4.0
_LEAST_WEIGHT = 1e-6


def patch_weights(faces: Sequence[Box], width: int, height: int) -> NDArray[np.float32]:
    """(1 + faces, 196): ones for the whole photo, then each person's weights, which are at most one.

    A patch counts for a person as far as it is near their body, and nearer to it than to anyone else's.
    """
    boxes = np.array(faces, float).reshape(-1, 2, 2)
    sizes = (boxes[:, 1] - boxes[:, 0]).max(axis=1, keepdims=True).clip(1)
    middles = boxes.mean(axis=1) + sizes * [0, _DROP]
    steps = (np.arange(GRID) + 0.5) / GRID
    places = np.stack(np.meshgrid(steps * width, steps * height), axis=-1).reshape(-1, 2)
    distances = (((places - middles[:, None]) / (sizes * _REACH)[:, None]) ** 2).sum(axis=-1)
    logits = -distances / 2 - _RIVALRY * (distances - distances.min(axis=0, initial=np.inf))
    weights = np.exp(logits - logits.max(axis=1, keepdims=True)).clip(_LEAST_WEIGHT)
    return np.vstack([np.ones(GRID**2), weights]).astype(np.float32)
