"""One-to-one assignments of pairs to persons (section 2.4), where any person or pair may stay single.

A link's score is its log-odds against leaving both single, so an assignment's score is the sum over its
links, and the empty assignment scores zero.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from math import comb, factorial, log
from typing import Self

import numpy as np

from wdw_core.model.arrays import Floats, Ints, distinct, starts_of, totals_by
from wdw_core.model.shard import Links, Shard

MOST_EXACT = 10
"""Sums over assignments are exact while persons or pairs number no more than this."""
_LARGEST_SCORE = 30.0
_PINNED_SCORE = 60.0  # exp(MOST_EXACT * this) still fits a float64
_MOST_STATES = 2_000_000
_MOST_LISTED = 250
_MOST_MESSAGES = 200


@dataclass(frozen=True)
class Assignments:
    best: Ints
    """The links of each document's best assignment."""
    marginals: Floats
    """(links,): the probability of each link, over all assignments."""
    best_score: Floats
    """(documents,)"""
    log_total: Floats
    """(documents,): the log of the sum of exp(score) over all assignments."""

    def limited(self, links: Links, limits: Floats) -> Self:
        """Lowers the probability of each best link to its limit (links,). The links stay.

        The doubt is about who is who, so what a pair loses goes to the document's other named persons.
        """
        best, marginals = self.best, self.marginals.copy()
        marginals[best] = np.minimum(marginals, limits)[best]
        is_swap = np.isin(links.person, links.person[best]) & np.isin(links.pair, links.pair[best])
        is_swap[best] = False
        lost, swaps = totals_by(links.pair, self.marginals - marginals), totals_by(links.pair, is_swap)
        marginals[is_swap] += lost[is_swap] / swaps[is_swap]
        return replace(self, marginals=marginals)

    @property
    def best_probability(self) -> Floats:
        """(documents,): the weight of equation 11."""
        return np.exp(np.minimum(self.best_score - self.log_total, 0))


def assign(shard: Shard, scores: Floats, with_best: bool = True) -> Assignments:
    """Finds the best assignments and the marginals for the scores (links,), where -inf rules a link out.

    All documents with the same numbers of persons and pairs are solved together.
    """
    scores = _constrained(shard, scores)
    persons, pairs = shard.documents.person_count, shard.documents.pair_count
    first_link = starts_of(persons * pairs)
    is_best, marginals, log_total = np.zeros(len(scores), bool), np.zeros(len(scores)), np.zeros(len(persons))
    shapes = persons.astype(np.int64) << 32 | pairs
    for shape in distinct(shapes[persons * pairs > 0]).tolist():
        rows, columns = divmod(shape, 1 << 32)
        grid = np.arange(rows * columns).reshape(rows, columns)
        grid = grid if columns <= rows else grid.T
        solve = _summed if grid.shape[1] <= MOST_EXACT else _propagated
        alike = np.flatnonzero(shapes == shape)
        step = max(1, _MOST_STATES // (len(grid) << min(grid.shape[1], MOST_EXACT)))
        for start in range(0, len(alike), step):
            documents = alike[start : start + step]
            links = first_link[documents, None, None] + grid
            is_best[links] = with_best and _best(scores[links])
            marginals[links], log_total[documents] = solve(np.exp(scores[links]))
    best = np.flatnonzero(is_best)
    best_score = np.bincount(shard.links.document[best], scores[best], len(persons))
    return Assignments(best, marginals, best_score, log_total)


def log_count(persons: int, pairs: int) -> float:
    """The log of the number of assignments. The paper's formula lacks the factor j!."""
    return log(sum(comb(persons, j) * comb(pairs, j) * factorial(j) for j in range(min(persons, pairs) + 1)))


def _constrained(shard: Shard, scores: Floats) -> Floats:
    links, pinned = shard.links, shard.pinned
    scores = np.minimum(scores, _LARGEST_SCORE, dtype=np.float64)
    scores[shard.forbidden] = -np.inf
    scores[np.isin(links.person, links.person[pinned]) | np.isin(links.pair, links.pair[pinned])] = -np.inf
    scores[pinned] = _PINNED_SCORE
    return scores


def _best(scores: Floats) -> Floats:
    """(documents, long, short) -> the same shape, true on the best assignment's links."""
    documents, rows, columns = scores.shape
    if (rows + 1) ** columns <= _MOST_LISTED:
        every = _every_assignment(rows, columns)
        # A link that gains nothing must lose to leaving both single.
        totals = np.where(scores > 0, scores, -_PINNED_SCORE).reshape(documents, -1) @ every.T
        return every[totals.argmax(axis=1)].reshape(scores.shape) > 0
    favourite = scores.argmax(axis=1)[:, None, :] == np.arange(scores.shape[1])[:, None]
    chosen = favourite & (scores > 0)
    # Each column's favourite row is the answer, unless two columns want the same one.
    for document in np.flatnonzero((chosen.sum(axis=2) > 1).any(axis=1)):
        from scipy.optimize import linear_sum_assignment  # slow to import

        rows, columns = linear_sum_assignment(np.maximum(scores[document], 0), maximize=True)
        chosen[document] = False
        chosen[document, rows, columns] = scores[document, rows, columns] > 0
    return chosen


@cache
def _every_assignment(rows: int, columns: int) -> Floats:
    """(assignments, rows * columns) of ones and zeros. Those that use earlier rows come first."""
    choices = np.array(list(product(range(rows + 1), repeat=columns)))
    chosen = choices[:, None, :] == np.arange(rows)[:, None]
    return chosen[(chosen.sum(axis=2) <= 1).all(axis=1)].reshape(-1, rows * columns).astype(float)


def _summed(odds: Floats) -> tuple[Floats, Floats]:
    """Exact marginals and log totals of odds (documents, long, short), by dynamic programming on subsets."""
    documents, rows, columns = odds.shape
    subsets = np.arange(1 << columns)
    free = [subsets[subsets >> column & 1 == 0] for column in range(columns)]
    odds = np.ascontiguousarray(odds.transpose(1, 2, 0))

    # before[row, subset]: the ways in which the earlier rows take exactly this subset.
    before = np.zeros((rows + 1, len(subsets), documents))
    before[0, 0] = 1
    for row in range(rows):
        before[row + 1] = before[row]
        for column in range(columns):
            before[row + 1, free[column] | 1 << column] += before[row, free[column]] * odds[row, column]
    total = before[rows].sum(axis=0)

    # after[subset]: the ways in which the later rows avoid this subset.
    after, marginals = np.ones((len(subsets), documents)), np.empty_like(odds)
    for row in reversed(range(rows)):
        later = after.copy()
        for column in range(columns):
            taking = later[free[column] | 1 << column] * odds[row, column]
            marginals[row, column] = (before[row, free[column]] * taking).sum(axis=0) / total
            after[free[column]] += taking
    return marginals.transpose(2, 0, 1), np.log(total)


def _propagated(odds: Floats) -> tuple[Floats, Floats]:
    """Approximates `_summed` for crowds, by belief propagation and the Bethe free energy."""
    to_row = np.ones_like(odds)
    for _ in range(_MOST_MESSAGES):
        to_column = odds / (1 + _sum_of_others(odds * to_row))
        previous, to_row = to_row, 1 / (1 + _sum_of_others(to_column.swapaxes(1, 2)).swapaxes(1, 2))
        if np.allclose(to_row, previous, rtol=1e-6, atol=0):
            break
    row_totals = 1 + (odds * to_row).sum(axis=2)
    log_total = (
        np.log(row_totals).sum(axis=1)
        + np.log1p(to_column.sum(axis=1)).sum(axis=1)
        - np.log1p(to_column * to_row).sum(axis=(1, 2))
    )
    marginals = odds * to_row / row_totals[:, :, None]
    return marginals / np.maximum(marginals.sum(axis=1, keepdims=True), 1), log_total


def _sum_of_others(values: Floats) -> Floats:
    """Sums along the last axis. Subtracting each from the total would lose small values beside huge."""
    others = np.zeros_like(values)
    others[..., 1:] += np.cumsum(values[..., :-1], axis=-1)
    others[..., :-1] += np.cumsum(values[..., :0:-1], axis=-1)[..., ::-1]
    return others
