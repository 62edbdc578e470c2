"""Finds the nearest vectors by dot product with Faiss, without comparing all pairs of a large set."""

from typing import Any

import numpy as np

from wdw_core.model.arrays import Bools, Floats, Ints, blocks, load_faiss, widened

_MOST_EXACT = 20_000
"""A search is exact while the pairs to compare are no more than those of so many vectors."""
_FEWEST_CODED = 1000
_CELLS_PROBED = 32
_SHORTLISTED = 2  # for each neighbour that is asked for
_TRAINING_VECTORS_A_CELL, _TRAINING_ROUNDS = 40, 4
_BLOCK = 65_536


class NeighbourIndex:
    """Exact for a small job. A large set is cut into k-means cells, of which a query visits a few (IVF).

    Within those, 4-bit codes (product quantisation) make a shortlist, whose dot products are then exact.
    """

    def __init__(self, vectors: Floats, queries: int) -> None:
        """`queries` is about how many it will be asked. The vectors (n, d) may be float16."""
        self.vectors, (count, size) = vectors, vectors.shape
        self._codes: Any = None
        if count <= _FEWEST_CODED or count * queries <= _MOST_EXACT**2:
            return
        faiss, cells = load_faiss(), int(count**0.5)
        # Up to that size, scanning all the codes is quicker than choosing cells.
        layout = f"IVF{cells}," * (count > _MOST_EXACT) + f"PQ{size // 4}x4fs"
        self._codes = faiss.index_factory(size, layout, faiss.METRIC_INNER_PRODUCT)
        self._codes.pq.cp.niter = _TRAINING_ROUNDS
        if count > _MOST_EXACT:
            self._codes.cp.niter = _TRAINING_ROUNDS
        self._codes.train(widened(vectors[:: max(1, count // (cells * _TRAINING_VECTORS_A_CELL))]))
        for rows in blocks(count, _BLOCK):
            self._codes.add(widened(vectors[rows]))

    def search(self, queries: Floats, count: int, among: Bools | None = None) -> tuple[Ints, Floats]:
        """Returns rows and dot products (queries, count), the nearest first. A gap has -1 for both.

        `among` (n,) marks the only vectors that may be found.
        """
        found = (self._by_codes if self._codes else self._exactly)(widened(queries), count, among)
        return found[0], np.where(found[0] < 0, -1, found[1])

    def _exactly(self, queries: Floats, count: int, among: Bools | None) -> tuple[Ints, Floats]:
        faiss, vectors = load_faiss(), self.vectors if among is None else self.vectors[among]
        products, rows = faiss.knn(queries, widened(vectors), count, faiss.METRIC_INNER_PRODUCT)
        return rows if among is None else np.append(np.flatnonzero(among), -1)[rows], products

    def _by_codes(self, queries: Floats, count: int, among: Bools | None) -> tuple[Ints, Floats]:
        faiss = load_faiss()
        allowed = None if among is None else faiss.IDSelectorBitmap(np.packbits(among, bitorder="little"))
        options = faiss.SearchParametersIVF(sel=allowed, nprobe=_CELLS_PROBED)
        rows = self._codes.search(queries, _SHORTLISTED * count + 1, params=options)[1]
        products = np.empty(rows.shape, np.float32)
        for block in blocks(len(rows), 256):
            shortlist = widened(self.vectors[rows[block].ravel()]).reshape(*rows[block].shape, -1)
            products[block] = np.einsum("nkd,nd->nk", shortlist, queries[block])
        nearest = np.argsort(np.where(rows < 0, np.inf, -products), axis=1, kind="stable")[:, :count]
        return np.take_along_axis(rows, nearest, 1), np.take_along_axis(products, nearest, 1)
