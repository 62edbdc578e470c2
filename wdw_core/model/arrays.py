"""Helpers for arrays. Many work on ragged arrays: rows of unequal length, laid end to end."""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

# These aliases only inform the reader, since NumPy's annotations lose track of element types.
Floats = NDArray[Any]
Ints = NDArray[Any]
Texts = NDArray[Any]
Bools = NDArray[np.bool_]

_MOST_SAMPLED = 3000
_WORTH_CONVERTING = 10_000


class Columns:
    """A dataclass whose fields are arrays of one length, like the columns of a table."""

    def take(self, rows: Ints | Bools | slice) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @classmethod
    def concatenate(cls, parts: list[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


Keyed = TypeVar("Keyed", bound=Columns)


def widened(vectors: Floats) -> Floats:
    """The vectors (n, d) in float32. Faiss converts float16 several times as fast as NumPy does."""
    if vectors.dtype != np.float16 or vectors.size < _WORTH_CONVERTING:
        return vectors.astype(np.float32, copy=False)
    return _half_codec(vectors).decode(np.ascontiguousarray(vectors).view(np.uint8))


def halved(vectors: Floats) -> Floats:
    """The vectors (n, d) in float16."""
    if vectors.dtype != np.float32 or vectors.size < _WORTH_CONVERTING:
        return vectors.astype(np.float16, copy=False)
    return _half_codec(vectors).compute_codes(np.ascontiguousarray(vectors)).view(np.float16)


def _half_codec(vectors: Floats) -> Any:
    quantiser = load_faiss().ScalarQuantizer
    return quantiser(vectors.shape[1], quantiser.QT_fp16)


def load_faiss() -> Any:
    """Imports Faiss late, and keeps it to the calling thread, since each worker has one core."""
    import faiss

    faiss.omp_set_num_threads(1)
    return faiss


def starts_of(counts: Ints) -> Ints:
    """[2, 0, 3] -> [0, 2, 2]"""
    return np.cumsum(counts) - counts


def owners_of(counts: Ints) -> Ints:
    """[2, 0, 3] -> [0, 0, 2, 2, 2]"""
    return np.repeat(np.arange(len(counts)), counts)


def ranks_of(counts: Ints) -> Ints:
    """[2, 0, 3] -> [0, 1, 0, 1, 2]"""
    return np.arange(counts.sum()) - np.repeat(starts_of(counts), counts)


def runs_of(starts: Ints, counts: Ints) -> Ints:
    """[7, 1], [2, 3] -> [7, 8, 1, 2, 3]"""
    return np.repeat(starts, counts) + ranks_of(counts)


def sums_by(groups: Ints, count: int, vectors: Floats, weights: Floats) -> Floats:
    """The weighted sum of the vectors (n, d) in each of `count` groups: (count, d)."""
    from scipy import sparse  # slow to import

    members = weights.astype(np.float32), groups, np.arange(len(groups) + 1)
    return sparse.csc_array(members, shape=(count, len(groups))) @ widened(vectors)


def unit(vectors: Floats) -> Floats:
    """Scales each vector (..., d) to length one. Zeros stay zeros."""
    return vectors * (
        1 / np.maximum(np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None], 1e-12)
    )


def in_bytes(vectors: Floats) -> tuple[Ints, Floats]:
    """Quantises vectors (n, d) to int8. Also returns the step that one unit of each stands for: (n,)."""
    quantised, steps = np.empty(vectors.shape, np.int8), np.empty(len(vectors), np.float32)
    for rows in blocks(len(vectors), 512):
        block = widened(vectors[rows])
        steps[rows] = np.abs(block).max(axis=1, initial=1e-6) / 127
        quantised[rows] = np.rint(block / steps[rows, None])
    return quantised, steps


def blocks(count: int, size: int) -> Iterator[slice]:
    """Cuts rows into blocks, which bound the memory or stay in the processor's cache."""
    return (slice(start, start + size) for start in range(0, count, size))


def row_dots(a: Floats, b: Floats) -> Floats:
    return np.einsum("ij,ij->i", a, b)


def paired_dots(a: Floats, a_rows: Ints, b: Floats, b_rows: Ints) -> Floats:
    """`row_dots(a[a_rows], b[b_rows])`, in blocks that stay in the processor's cache."""
    dots = np.empty(len(a_rows), np.float32)
    for block in blocks(len(dots), 512):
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


def sample_of(parts: Iterable[Keyed]) -> Keyed:
    """The `sampled_rows` of all the parts' `key`, with one part in memory at a time."""

    def sampled(rows: Any) -> Any:
        return rows.take(sampled_rows(rows.key))

    return reduce(lambda sample, part: sampled(part.concatenate([sample, part])), map(sampled, parts))


def distinct(values: Ints) -> Ints:
    """As `np.unique`, which hashes, and is several times as slow for many distinct numbers."""
    values = np.sort(values)
    return values[np.flatnonzero(np.diff(values, prepend=values[:1] - 1))]


def is_in_sorted(values: Ints, others: Ints) -> Bools:
    """Like `np.isin`, without a pass over the sorted `others`."""
    return np.searchsorted(others, values, "right") > np.searchsorted(others, values)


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


def pair_numbers(first: Ints, second: Ints) -> Ints:
    """Numbers the distinct pairs in their sorted order: [5, 2, 5], [1, 9, 1] -> [1, 0, 1]."""
    order = np.lexsort((second, first))
    numbers = np.empty(len(order), np.int64)
    numbers[order] = run_numbers(first[order], second[order])
    return numbers


def most_alike(vectors: Floats, others: Floats) -> tuple[Ints, Floats]:
    """For each vector (n, d), finds the row of `others` (m, d) with the largest dot product, and that."""
    nearest, product = np.zeros(len(vectors), int), np.zeros(len(vectors))
    for rows in blocks(len(vectors), max(1, 1_000_000 // len(others))):
        products = vectors[rows] @ others.T
        nearest[rows] = best = products.argmax(axis=1)
        product[rows] = products[np.arange(len(best)), best]
    return nearest, product
