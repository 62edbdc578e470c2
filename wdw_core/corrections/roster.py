"""The user's roster: people with their spellings, an outside id, and columns of the user's own."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.model.shard import is_one_word
from wdw_core.workspace.columns import numbers
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import Row


@dataclass(frozen=True)
class Roster:
    table: pa.Table
    """`keys` has the mention key of the name, and then those of the aliases that stand for it."""
    matched_before: frozenset[str] = frozenset()
    """The ids that have a row in the current result."""

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        table = workspace.roster.read()
        has_matches = len(table) and workspace.has_result
        return cls(table, frozenset(workspace.result.roster.distinct("name_id") if has_matches else ()))

    def without_text(self) -> pa.Table:
        """What a model must keep to be applied again: which keys and ids belong to one row."""
        blank = pa.repeat("", len(self))
        kept = {"name": blank, "name_id": self.table["name_id"], "keys": self.table["keys"]}
        columns = (kept.get(field.name, pa.nulls(len(self), field.type)) for field in self.table.schema)
        return pa.table(list(columns), schema=self.table.schema)

    def __len__(self) -> int:
        return len(self.table)

    def row(self, number: int) -> Row:
        return self.table.slice(number, 1).to_pylist()[0]

    @cached_property
    def rows_of_key(self) -> dict[int, list[int]]:
        lists, rows = self.table["keys"].combine_chunks(), defaultdict(list)
        for key, row in zip(
            *(numbers(each(lists)).tolist() for each in (pc.list_flatten, pc.list_parent_indices)),
            strict=True,
        ):
            rows[key].append(row)
        return dict(rows)

    @cached_property
    def row_of_key(self) -> dict[int, int]:
        """The row that lists each key. A spelling that two rows share is left out, as it tells nothing."""
        return {key: rows[0] for key, rows in self.rows_of_key.items() if len(rows) == 1}

    @cached_property
    def pooled_keys(self) -> dict[int, int]:
        """For each alias of several words, the key under which EM pools its row's faces."""
        first: dict[int, int] = {}
        keys = np.array(list(self.row_of_key), np.int64)
        full = keys[~is_one_word(keys)].tolist()
        return {key: into for key in full if (into := first.setdefault(self.row_of_key[key], key)) != key}
