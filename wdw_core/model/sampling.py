"""A bounded sample of the corpus, the same however it is sharded."""

import numpy as np

from wdw_core.model.arrays import Ints, scrambled

MOST_SAMPLED = 3000


def chosen_rows(keys: Ints) -> Ints:
    """The first row of each of some keys, chosen by chance. Shards may choose first, to no effect."""
    return np.unique(scrambled(keys), return_index=True)[1][:MOST_SAMPLED]
