"""Operations on ragged arrays: rows of unequal length, laid end to end."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def starts_of(counts: Ints) -> Ints:
    """[2, 0, 3] -> [0, 2, 2]"""
    return np.cumsum(counts) - counts


def owners_of(counts: Ints) -> Ints:
    """[2, 0, 3] -> [0, 0, 2, 2, 2]"""
    return np.repeat(np.arange(len(counts)), counts)


def ranks_of(counts: Ints) -> Ints:
    """[2, 0, 3] -> [0, 1, 0, 1, 2]"""
    return np.arange(counts.sum()) - np.repeat(starts_of(counts), counts)


def sums_by(groups: Ints, count: int, vectors: Floats, weights: Floats) -> Floats:
    """The weighted sum of the vectors (n, d) in each of `count` groups: (count, d)."""
    members = (weights.astype(np.float32), (groups, np.arange(len(groups))))
    return sparse.csr_array(members, shape=(count, len(groups))) @ vectors.astype(np.float32, copy=False)


def unit(vectors: Floats) -> Floats:
    """Each vector at length one. Zeros stay zeros."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def row_dots(a: Floats, b: Floats) -> Floats:
    return np.einsum("ij,ij->i", a, b)


def scrambled(numbers: Ints) -> Floats:
    """A random-looking number in [0, 1) for each integer, always the same one (SplitMix64)."""
    mixed = numbers.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return (mixed >> np.uint64(11)) / 2.0**53
