"""Compares two photos where they overlap, from their perceptual hashes alone.

A hash holds the signs of a photo's lowest DCT coefficients. The same sum with sines for the cosines is a
coarse sketch of the photo's corners (its mixed derivative). A crop has the same corners as its original, so
the two sketches correlate once they are laid over each other.

A frame is (2, 2): a photo's top left and bottom right, in coordinates that both photos share.
"""

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]
_FREQUENCIES = np.arange(1, 17, dtype=np.float32)
_SAMPLES = (np.arange(20, dtype=np.float32) + 0.5) / 20  # across the overlap


def overlap_share(frames: _Floats) -> _Floats:
    """(2, pairs, 2, 2) -> the area that each pair has in common, as a share of its larger photo."""
    common = frames[:, :, 1].min(axis=0) - frames[:, :, 0].max(axis=0)
    return common.clip(0).prod(axis=1) / np.ptp(frames, axis=2).prod(axis=2).max(axis=0)


def overlap_correlation(fingerprints: NDArray[np.uint8], frames: _Floats) -> _Floats:
    """Correlates the sketches of hashes (2, pairs, 32) where their frames (2, pairs, 2, 2) overlap.

    It gives about 0.6 for a crop and its original, and about 0 for unrelated photos.
    """
    signs = np.unpackbits(fingerprints, axis=2).reshape(2, -1, 16, 16) * np.float32(2) - 1
    starts, sides = frames[:, :, 0], np.ptp(frames, axis=2)
    first, last = starts.max(axis=0), frames[:, :, 1].min(axis=0)
    places = ((first - starts)[..., None] + (last - first)[..., None] * _SAMPLES) / sides[..., None]
    # The smaller photo's hash holds finer detail than the other's, which is left out.
    is_shared = _FREQUENCIES * (sides.max(axis=0) / sides)[..., None] < _FREQUENCIES[-1] + 0.5
    waves = np.sin(np.pi * places[..., None] * _FREQUENCIES) * is_shared[..., None, :]
    sketches = waves[:, :, 1] @ signs @ waves[:, :, 0].swapaxes(2, 3)
    energies = np.einsum("spij,spij->sp", sketches, sketches)
    return np.einsum("pij,pij->p", *sketches) / np.sqrt(energies.prod(axis=0) + 1e-9)
