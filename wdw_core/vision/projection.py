"""Random projections that are the same on every machine and with every release of NumPy."""

import hashlib
from functools import cache

import numpy as np
from numpy.typing import NDArray


@cache
def projection(inputs: int, outputs: int) -> NDArray[np.float32]:
    """An (inputs, outputs) matrix of random signs, scaled to keep lengths on average."""
    noise = np.frombuffer(hashlib.shake_128(b"projection").digest(inputs * outputs), np.uint8)
    signs = np.where(noise & 1, 1, -1).reshape(inputs, outputs)
    return (signs / outputs**0.5).astype(np.float32)
