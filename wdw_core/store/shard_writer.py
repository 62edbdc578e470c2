"""Writes one shard's parts of a draft."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.model.assignments import Assignments
from wdw_core.model.candidates import Scores, returned
from wdw_core.model.method import Belief, Method
from wdw_core.model.shard import Shard
from wdw_core.store import schemas
from wdw_core.store.annotations import annotate, carried_over, described_documents, skipped
from wdw_core.store.columns import numbers
from wdw_core.store.drafts import uncorrected
from wdw_core.store.parts import RESULT_ROW_GROUP, Span, write_table
from wdw_core.store.shards import Loaded
from wdw_core.store.verdicts import Rulings
from wdw_core.store.workspace import Workspace

_ORDER = [("photo_id", "ascending"), ("document_id", "ascending")]


@dataclass(frozen=True)
class ShardWriter:
    workspace: Workspace
    draft: Path
    applied: Path | None
    """The result whose rows stand for the documents that the shard left out."""
    number: int
    span: Span
    method: Method

    def write(
        self,
        rulings: Rulings,
        loaded: Loaded,
        shard: Shard,
        belief: Belief,
        found: Assignments,
        names: list[Scores],
    ) -> None:
        documents = described_documents(self.workspace, self.span)
        labels = returned(np.empty((len(loaded.pairs), 2), object), self.number, names)
        bound = free = annotate(documents, loaded, shard, found, labels)
        if rulings.by_photo:
            # Undoing a correction must bring back what the model thinks without it.
            unbound = _unbound(loaded, shard)
            free = annotate(documents, loaded, unbound, self.method.conclude(unbound, belief), labels)

        tables = {
            "annotations": free.annotations,
            "pairs": free.pairs,
            "bound": _bound(bound.annotations, rulings),
        }
        if self.applied:
            old = documents.filter(pc.invert(pc.is_in(documents["document_id"], loaded.document_ids)))
            for name, table in tables.items():
                rows = carried_over(uncorrected(self.applied, name), table.schema, self.span, old)
                tables[name] = pa.concat_tables([rows, table]).sort_by(_ORDER)
        part = f"{self.span.start}-{self.draft.name}.parquet"
        for name, table in tables.items():
            write_table(table, uncorrected(self.draft, name) / part, RESULT_ROW_GROUP)
        problems = skipped(self.workspace, self.span, documents, tables["annotations"])
        write_table(problems, self.draft / "skipped.parquet" / part)


def _unbound(loaded: Loaded, shard: Shard) -> Shard:
    """Tombstones and the experiments' restrictions still hold."""
    added = np.flatnonzero(~numbers(loaded.pairs["captioned"])[shard.links.pair])
    restricted = np.setdiff1d(shard.forbidden, loaded.shard.forbidden)
    return replace(
        shard, pinned=shard.pinned[:0], forbidden=np.concatenate([added, restricted, loaded.buried])
    )


def _bound(annotations: pa.Table, rulings: Rulings) -> pa.Table:
    """The corrected photos' rows, with the corrections that they rest on."""
    rows = annotations.filter(
        pc.is_in(annotations["photo_id"], pa.array(rulings.by_photo.keys(), pa.string()))
    )
    ids = [
        [entry.correction_id for entry in rulings.by_photo[photo]] for photo in rows["photo_id"].to_pylist()
    ]
    return pa.table([*rows.columns, ids], schema=schemas.BOUND)
