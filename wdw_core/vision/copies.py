"""Finding the near-copies of a picture: resized, recompressed or lightly altered."""

import numpy as np
from numpy.typing import NDArray

THUMBNAIL = 64


def fingerprint(thumbnail: NDArray[np.uint8]) -> bytes:
    waves = np.cos(np.outer(np.arange(1, 17), np.arange(THUMBNAIL) + 0.5) * np.pi / THUMBNAIL)
    return np.packbits(waves @ thumbnail.mean(axis=2) @ waves.T > 0).tobytes()


def copy_groups(fingerprints: NDArray[np.uint8]) -> NDArray[np.int64]:
    _, first, group = np.unique(fingerprints, axis=0, return_index=True, return_inverse=True)
    return first[group].astype(np.int64)
