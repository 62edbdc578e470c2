"""Remembers which parts a step has been through, so that the next run gives it only the others."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.atomic import replacing
from wdw_core.keys import KEY_DIGITS
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.tables import StoredTable, dataset, stamp_of


@dataclass(frozen=True)
class Progress:
    workspace: Workspace
    step: str
    tables: Sequence[StoredTable]
    basis: str = ""
    """A key of all else that the step's work rests on. When it changes, every part is new again."""

    def new_parts(self, table: StoredTable) -> list[Path]:
        stored = recall(self.workspace, self.step)
        done = set(stored["parts"]) if stored.get("basis") == self.basis else set()
        return [part for part in table.files() if stamp_of(part) not in done]

    def new_photos(self) -> pa.Array:
        """The photos that have a row in a new part of any of the tables."""
        keys = [dataset(self.new_parts(table), table.schema).to_table([table.key]) for table in self.tables]
        chunks = [chunk for table in keys for chunk in table.column(0).chunks]
        return pc.unique(pc.utf8_slice_codeunits(pa.chunked_array(chunks, pa.string()), 0, KEY_DIGITS))

    def mark_done(self) -> None:
        parts = [stamp_of(part) for table in self.tables for part in table.files()]
        remember(self.workspace, self.step, {"basis": self.basis, "parts": parts})


def recall(workspace: Workspace, step: str) -> dict[str, Any]:
    try:
        return json.loads((workspace.progress / f"{step}.json").read_bytes())
    except (OSError, ValueError):
        return {}


def remember(workspace: Workspace, step: str, record: dict[str, Any]) -> None:
    """It is only a cache, so a read-only workspace does without."""
    with suppress(OSError), replacing(workspace.progress / f"{step}.json") as draft:
        draft.write_text(json.dumps(record))
