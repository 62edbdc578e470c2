"""A fixed random projection of vectors."""

import hashlib
from functools import cache

import numpy as np
from numpy.typing import NDArray


@cache
def random_projection(inputs: int, outputs: int) -> NDArray[np.float32]:
    """Returns an (inputs, outputs) matrix that is the same with every release of NumPy."""
    noise = np.frombuffer(hashlib.shake_128(b"projection").digest(inputs * outputs), np.uint8)
    signs = np.where(noise & 1, 1, -1).reshape(inputs, outputs)
    return (signs / outputs**0.5).astype(np.float32)
