"""Helpers for arrays. Many work on ragged arrays: rows of unequal length, laid end to end."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wdw_core.pool import ArrayRecord

# These aliases only inform the reader, since NumPy's annotations lose track of element types.
Floats = NDArray[Any]
Ints = NDArray[Any]
Bools = NDArray[np.bool_]

_MOST_SAMPLED = 3000


class Columns(ArrayRecord):
    """A dataclass whose fields are arrays of one length, like the columns of a table."""

    def take(self, rows: Ints | Bools) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @classmethod
    def concatenate(cls, parts: list[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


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
    """Scales each vector (..., d) to length one. Zeros stay zeros."""
    return vectors / np.maximum(np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None], 1e-12)


def in_bytes(vectors: Floats) -> tuple[Ints, Floats]:
    """Quantises vectors (n, d) to int8. Also returns the step that one unit of each stands for: (n,)."""
    vectors = vectors.astype(np.float32)
    steps = np.maximum(vectors.max(axis=1, initial=1e-6), -vectors.min(axis=1, initial=0)) / 127
    vectors /= steps[:, None]
    return np.rint(vectors, out=vectors).astype(np.int8), steps


def row_dots(a: Floats, b: Floats) -> Floats:
    return np.einsum("ij,ij->i", a, b)


def paired_dots(a: Floats, a_rows: Ints, b: Floats, b_rows: Ints) -> Floats:
    """`row_dots(a[a_rows], b[b_rows])`, in blocks that stay in the processor's cache."""
    dots = np.empty(len(a_rows), np.float32)
    for start in range(0, len(dots), 512):
        block = slice(start, start + 512)
        dots[block] = row_dots(a.take(a_rows[block], axis=0), b.take(b_rows[block], axis=0))
    return dots


def scrambled(numbers: Ints) -> Floats:
    """A random-looking number in [0, 1) for each integer, always the same one (SplitMix64)."""
    mixed = numbers.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return (mixed >> np.uint64(11)) / 2.0**53


def sampled_rows(keys: Ints) -> Ints:
    """Samples a bounded number of keys, and returns the first row of each. Sharding does not change it."""
    return np.unique(scrambled(keys), return_index=True)[1][:_MOST_SAMPLED]


def totals_by(groups: Ints, values: Floats) -> Floats:
    """For each row, the sum over its group."""
    return np.bincount(groups, values)[groups]


def largest_by(groups: Ints, values: Floats) -> Floats:
    """For each row, the largest value of its group."""
    largest = np.full(groups.max(initial=-1) + 1, -np.inf)
    np.maximum.at(largest, groups, values)
    return largest[groups]


def best_rows(groups: Ints, values: Floats) -> Ints:
    """Each group's first row with its largest value, in the order of the groups."""
    tops = np.flatnonzero(values == largest_by(groups, values))
    return tops[np.unique(groups[tops], return_index=True)[1]]


def run_numbers(*columns: Ints) -> Ints:
    """Numbers the runs of equal rows: [7, 7, 3, 9] -> [0, 0, 1, 2]."""
    changes = np.zeros(len(columns[0]), bool)
    for column in columns:
        changes[1:] |= column[1:] != column[:-1]
    return np.cumsum(changes)


def most_alike(vectors: Floats, others: Floats) -> tuple[Ints, Floats]:
    """For each vector (n, d), finds the row of `others` (m, d) with the largest dot product, and that."""
    nearest, product = np.zeros(len(vectors), int), np.zeros(len(vectors))
    step = max(1, 4_000_000 // len(others))  # Blocks bound the memory.
    for start in range(0, len(vectors), step):
        products = vectors[start : start + step] @ others.T
        nearest[start : start + step] = best = products.argmax(axis=1)
        product[start : start + step] = products[np.arange(len(best)), best]
    return nearest, product
