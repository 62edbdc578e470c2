"""The mentions that are known to be different people, however alike their spellings and faces."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import permutations, product

import numpy as np

from wdw_core.model.arrays import Ints, run_numbers, totals_by
from wdw_core.model.shard import first_word, is_one_word, last_word

KeyPairs = set[tuple[int, int]]


@dataclass(frozen=True)
class Apart:
    pairs: KeyPairs = field(default_factory=set)
    """The keys of mentions that share a caption, or that a split has parted."""
    roster_rows: dict[int, int] = field(default_factory=dict)
    """The roster's row for each key that it lists. Two rows are two people."""
    own_ids: dict[int, str] = field(default_factory=dict)
    """The id that a split has given to each mention that it parted."""

    def holds(self, keys: Iterable[int], others: Iterable[int]) -> bool:
        """Whether any of the mentions is somebody else than any of the others."""
        return any(
            (a, b) in self.pairs
            or (b, a) in self.pairs
            or len({self.roster_rows.get(a), self.roster_rows.get(b)} - {None}) > 1
            for a, b in product(keys, others)
        )


def captioned_together(keys: Ints, document: Ints) -> KeyPairs:
    """The full names that share a caption, and a first or last word. No others could be joined."""
    together: KeyPairs = set()
    is_full = ~is_one_word(keys)
    keys, document = keys[is_full], document[is_full]
    for word in (first_word(keys), last_word(keys)):
        order = np.lexsort((word, document))
        family = run_numbers(document[order], word[order])
        is_shared = totals_by(family, np.ones(len(family))) > 1
        for run in np.split(keys[order][is_shared], np.flatnonzero(np.diff(family[is_shared])) + 1):
            together.update(permutations(set(run.tolist()), 2))
    return together
