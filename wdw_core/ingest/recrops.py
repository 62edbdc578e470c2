"""Finds the photos that are crops of one exposure, from their stored faces and perceptual hashes.

Two such photos have a face with nearly the same descriptor. That face tells how they lie over each other, and
the rest of their overlap must then agree too. It does not in another shot of the same moment.
"""

from dataclasses import dataclass

import numpy as np

from wdw_core.model.arrays import (
    Bools,
    Columns,
    Floats,
    Ints,
    blocks,
    in_bytes,
    ranks_of,
    unit,
)
from wdw_core.vision.overlaps import overlap_correlation, overlap_share
from wdw_core.vision.projection import random_projection

_CODE_BITS, NEAR_CODE_BITS = 256, 50
MOST_PARTNERS = 4
"""A face is compared with this many others at most, which bounds the cost of an often pictured person."""
_LEAST_COSINE, _LEAST_OVERLAP = 0.8, 0.2
_LEAST_MATCH = 1.48
"""The sum of the faces' cosine and the overlap's correlation. A typical crop has 0.95 and 0.62."""
_WIDE_OVERLAP, _WIDE_SLOPE = 0.6, 0.1
"""Crops that have most of their area in common correlate better, so they must reach more."""
_ZOOMS, _MOST_GAINED_BY_ZOOM = (0.92, 0.96, 1.04, 1.08), 0.25
"""A face's box gives the scale only to within a few percent, so these corrections are tried too."""
_LEAST_GAIN_BY_MOVING = 0.05
_CODE_ERROR = 0.1
"""Well over the error of a cosine that is estimated from codes."""
_BATCH = 512


@dataclass(frozen=True)
class PlacedFaces(Columns):
    """One row for each face that has a descriptor."""

    photo: Ints
    frame: Floats
    """(faces, 2, 2): the photo's top left and bottom right, in face sizes from the face's centre."""
    descriptor: Ints
    """(faces, d), quantised to int8."""
    code: Ints
    """(faces, 32): the signs of a random projection of the descriptor (SimHash)."""

    @classmethod
    def of(cls, photo: Ints, photo_size: Floats, box: Floats, descriptor: Floats) -> "PlacedFaces":
        """Takes each face's photo (faces,), that photo's size (faces, 2), its box and its descriptor."""
        corners = box.reshape(-1, 2, 2)
        size = np.sqrt(np.ptp(corners, axis=1).prod(axis=1).clip(1))
        frame = (np.stack([0 * photo_size, photo_size], axis=1) - corners.mean(axis=1, keepdims=True)) / size[
            :, None, None
        ]
        quantised = in_bytes(descriptor)[0]
        projection = random_projection(quantised.shape[1], _CODE_BITS)
        code = np.empty((len(quantised), _CODE_BITS // 8), np.uint8)
        for rows in blocks(len(code), _BATCH):
            code[rows] = np.packbits(quantised[rows].astype(np.float32) @ projection > 0, axis=1)
        return cls(photo, frame.astype(np.float32), quantised, code)


def nearest_partners(pairs: Ints, photo: Ints, codes: Ints) -> Ints:
    """Of the (2, pairs) faces whose codes are near, keeps the nearest few that are in different photos."""
    pairs = np.sort(pairs[:, photo[pairs[0]] != photo[pairs[1]]], axis=0)
    pairs = np.array(np.divmod(np.unique(pairs[0] * len(photo) + pairs[1]), max(len(photo), 1)))
    words = codes.view(np.uint64)
    bits = np.bitwise_count(words[pairs[0]] ^ words[pairs[1]]).sum(axis=1)
    # Each pair is listed under both of its faces, and stays if it is among the nearest of either.
    order = np.lexsort((np.tile(bits, 2), pairs.ravel()))
    nearest = order[ranks_of(np.bincount(pairs.ravel())) < MOST_PARTNERS]
    return pairs[:, np.unique(nearest % max(len(bits), 1))]


def recrop_pairs(faces: PlacedFaces, fingerprints: Ints, pairs: Ints) -> Ints:
    """Keeps the (2, pairs) faces whose photos are crops of one exposure. `fingerprints` is (faces, 32)."""
    is_recrop = np.zeros(pairs.shape[1], bool)
    for block in blocks(len(is_recrop), _BATCH):
        cosine = np.einsum("ij,ij->i", *unit(faces.descriptor[pairs[:, block]].astype(np.float32)))
        rows = np.flatnonzero(cosine > _LEAST_COSINE)
        batch = pairs[:, block][:, rows]
        is_recrop[block.start + rows] = _is_one_exposure(
            fingerprints[batch], faces.frame[batch], cosine[rows]
        )
    return pairs[:, is_recrop]


def may_be_recrops(fingerprints: Ints, frames: Floats, bits: Ints) -> Bools:
    """Like `recrop_pairs`, but lenient, since it has only how many bits the faces' codes differ in.

    Takes the hashes (2, pairs, 32) and frames (2, pairs, 2, 2).
    """
    cosine = np.cos(np.pi * bits / _CODE_BITS) + _CODE_ERROR
    each = (_is_one_exposure(fingerprints[:, b], frames[:, b], cosine[b]) for b in blocks(len(bits), _BATCH))
    return np.concatenate([np.zeros(0, bool), *each])


def _is_one_exposure(fingerprints: Ints, frames: Floats, cosine: Floats) -> Bools:
    """Judges pairs of photos by their hashes (2, pairs, 32), frames (2, pairs, 2, 2) and faces' cosine."""
    overlap = overlap_share(frames)
    needed = _LEAST_MATCH - cosine + _WIDE_SLOPE * np.maximum(overlap - _WIDE_OVERLAP, 0)
    # Two frames from a fixed camera agree best as they are, without being moved. They are no crops.
    unmoved = 1 - np.bitwise_count(fingerprints[0] ^ fingerprints[1]).mean(axis=1) / 4
    needed = np.maximum(needed, unmoved + _LEAST_GAIN_BY_MOVING)
    best = overlap_correlation(fingerprints, frames)
    for zoom in _ZOOMS:
        rows = np.flatnonzero((best <= needed) & (best > needed - _MOST_GAINED_BY_ZOOM))
        zoomed = frames[:, rows] * np.array([1, zoom], np.float32)[:, None, None, None]
        best[rows] = np.maximum(best[rows], overlap_correlation(fingerprints[:, rows], zoomed))
    return (best > needed) & (overlap >= _LEAST_OVERLAP) & fingerprints.any(axis=2).all(axis=0)
