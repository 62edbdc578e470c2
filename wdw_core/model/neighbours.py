"""Finds the nearest vectors by dot product with Faiss, without comparing all pairs of a large set."""

from typing import Any

import numpy as np

from wdw_core.model.arrays import Floats, Ints

_MOST_EXACT = 20_000
_CELLS_PROBED = 32
_SHORTLISTED = 3  # for each neighbour that is asked for
_TRAINING_VECTORS_A_CELL = 40


class NeighbourIndex:
    """Exact for a small set. A large one is cut into k-means cells, of which a query visits a few (IVF).

    Within those, 4-bit codes (product quantisation) make a shortlist, whose dot products are then exact.
    """

    def __init__(self, vectors: Floats, is_exact: bool = False) -> None:
        faiss = _faiss()
        vectors, (count, size) = np.ascontiguousarray(vectors, np.float32), vectors.shape
        self._index: Any = faiss.IndexFlatIP(size)
        if not is_exact and count > _MOST_EXACT:
            layout = f"IVF{int(count**0.5)},PQ{size // 4}x4fs,RFlat"
            self._index = faiss.index_factory(size, layout, faiss.METRIC_INNER_PRODUCT)
            cells, self._index.k_factor = faiss.extract_index_ivf(self._index), _SHORTLISTED
            cells.nprobe, cells.cp.niter = _CELLS_PROBED, 4
            cells.cp.max_points_per_centroid = _TRAINING_VECTORS_A_CELL
            self._index.train(vectors)
        self._index.add(vectors)

    def search(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        """Returns rows and dot products (queries, count), the nearest first. A gap has -1 for both."""
        _faiss()
        products, rows = self._index.search(np.ascontiguousarray(queries, np.float32), count)
        return rows, np.where(rows < 0, -1, products)


def _faiss() -> Any:
    """Imports Faiss late, and keeps it to the calling thread, since each worker has one core."""
    import faiss

    faiss.omp_set_num_threads(1)
    return faiss
