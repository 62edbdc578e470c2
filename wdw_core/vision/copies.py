"""Finds the near-copies of a picture: resized, recompressed or lightly altered."""

import numpy as np
from numpy.typing import NDArray

THUMBNAIL = 64
FINGERPRINT_BYTES = 32

_DCT = np.cos(np.outer(np.arange(1, 17), np.arange(THUMBNAIL) + 0.5) * np.pi / THUMBNAIL)
NEAR_COPY_BITS = 36  # of 256; two frames from one fixed camera differ in about 50
BANDS = 16
# The even bytes of a perceptual hash hold the lower horizontal frequencies, which copies change least.
_STEADIEST_FIRST = np.r_[0:FINGERPRINT_BYTES:2, 1:FINGERPRINT_BYTES:2, 0:2]
_NEIGHBOURS, _BLOCK = 3, 16_384
_PATCH = 8
_MIN_DETAIL, _MIN_DETAILED_PATCHES = 1.0, 12


def fingerprint(thumbnail: NDArray[np.uint8]) -> bytes:
    """Returns a 256-bit perceptual hash (DCT) of a (64, 64, 3) thumbnail, or zeros if it has little detail.

    Pictures that are mostly flat or dark look alike without being copies.
    """
    grey = thumbnail @ np.array([0.299, 0.587, 0.114])
    patches = grey.reshape(-1, _PATCH, THUMBNAIL // _PATCH, _PATCH)
    detail = np.abs(np.diff(np.diff(patches, axis=1), axis=3)).mean(axis=(1, 3))  # none in a gradient
    if np.count_nonzero(detail > _MIN_DETAIL) < _MIN_DETAILED_PATCHES:
        return bytes(FINGERPRINT_BYTES)
    return np.packbits(_DCT @ grey @ _DCT.T > 0).tobytes()


def copy_groups(fingerprints: NDArray[np.uint8]) -> NDArray[np.int64]:
    """(photos, 32) -> for each photo, the smallest index among it and its near-copies."""
    distinct, which = distinct_fingerprints(fingerprints)
    return groups_by(which, near_pairs(distinct, NEAR_COPY_BITS, range(BANDS)))


def distinct_fingerprints(fingerprints: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Sorts them by content, so that the photos' order cannot matter. Also returns each photo's row.

    A photo without a fingerprint gets a number of its own, after those rows.
    """
    is_usable, which = fingerprints.any(axis=1), np.arange(len(fingerprints))
    whole = np.ascontiguousarray(fingerprints[is_usable]).view(f"S{FINGERPRINT_BYTES}").ravel()
    distinct, which[is_usable] = np.unique(whole, return_inverse=True)
    which[~is_usable] = len(distinct) + np.arange(np.count_nonzero(~is_usable))
    return distinct.view(np.uint8).reshape(-1, FINGERPRINT_BYTES), which


def groups_by(which: NDArray[np.int64], links: NDArray[np.int64]) -> NDArray[np.int64]:
    """The first photo of each one's group, from its distinct fingerprint and their (2, n) links."""
    return _first_of_each(joined_groups(len(which), links)[which])


def joined_groups(count: int, links: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each of `count` items, the smallest index that a chain of the (2, n) links joins it to."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(links.shape[1], bool), tuple(links)), shape=(count, count))
    return _first_of_each(connected_components(graph, directed=False)[1])


def _first_of_each(labels: NDArray[np.int64]) -> NDArray[np.int64]:
    """[5, 2, 5] -> [0, 1, 0]"""
    _, first, which = np.unique(labels, return_index=True, return_inverse=True)
    return first[which]


def near_pairs(prints: NDArray[np.uint8], most_bits: int, bands: range) -> NDArray[np.int64]:
    """Returns the (2, pairs) indices of 256-bit hashes within `most_bits` of each other. A pair may repeat.

    Such hashes most likely agree on some band of a few bytes. Sorting by each band brings them together,
    and only neighbours in a sorted order are compared.
    """
    words, indices = prints.view(np.uint64), np.arange(len(prints), dtype=np.uint64)
    pairs = [np.zeros((2, 0), np.int64)]
    for band in bands:
        keys = prints.take(_STEADIEST_FIRST[2 * band : 2 * band + 4], axis=1).view(">u4").ravel()
        order = (np.sort(keys.astype(np.uint64) << 32 | indices) & 0xFFFFFFFF).astype(np.int64)
        for start in range(0, len(order), _BLOCK):
            rows = order[start : start + _BLOCK + _NEIGHBOURS]
            in_order = words.take(rows, axis=0)
            for step in range(1, _NEIGHBOURS + 1):
                bits = np.bitwise_count(in_order[step:] ^ in_order[:-step])[:_BLOCK]
                near = np.flatnonzero(np.einsum("ij->i", bits, dtype=np.uint16) <= most_bits)
                pairs.append(np.stack([rows[near], rows[near + step]]))
    return np.hstack(pairs)
