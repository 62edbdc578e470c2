"""Writes one shard's parts of a draft."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from wdw_core.corrections.decisions import Decisions
from wdw_core.learning.annotations import annotate, carried_over, described_documents, skipped
from wdw_core.learning.doubts import Doubts
from wdw_core.learning.shards import LoadedShard
from wdw_core.learning.unnamed_faces import Uncaptioned
from wdw_core.model.assignments import Assignments
from wdw_core.model.identities import NameArray
from wdw_core.model.method import Method, Posterior
from wdw_core.model.shard import Shard
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import numbers, without
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.results import Result
from wdw_core.workspace.tables import RESULT_ROW_GROUP, KeyRange, is_among, write_table

_ORDER = [("photo_id", "ascending"), ("document_id", "ascending")]


@dataclass(frozen=True)
class ShardWriter:
    workspace: Workspace
    draft: Result
    applied: Result | None
    """With --no-learn, the earlier result. Its rows are kept for the documents that the shard left out."""
    key_range: KeyRange
    method: Method

    def write(
        self,
        decisions: Decisions,
        loaded: LoadedShard,
        shard: Shard,
        posterior: Posterior,
        found: Assignments,
        labels: NameArray,
        others: Uncaptioned,
        doubts: Doubts,
    ) -> None:
        documents = described_documents(self.workspace, self.key_range)
        free = constrained = annotate(documents, loaded, shard, found, labels, others, doubts)
        if decisions.by_photo:
            # Undoing a correction must bring back what the model thinks without it.
            plain = _unconstrained(loaded, shard)
            free = annotate(
                documents, loaded, plain, self.method.calibrated(plain, posterior), labels, others, doubts
            )
        tables = [*free, _with_correction_ids(constrained[0], decisions)]
        if self.applied:
            old = without(documents, "document_id", loaded.document_ids)
            kept = (carried_over(table, self.key_range, old) for table in self.applied.model_rows)
            tables = [pa.concat_tables(both).sort_by(_ORDER) for both in zip(kept, tables, strict=True)]
        part = f"{self.key_range.start}-{self.draft.folder.name}.parquet"
        for table, stored in zip(tables, self.draft.model_rows, strict=True):
            write_table(table, stored.path / part, RESULT_ROW_GROUP)
        write_table(
            skipped(self.workspace, self.key_range, documents, tables[0]), self.draft.skipped.path / part
        )


def _unconstrained(loaded: LoadedShard, shard: Shard) -> Shard:
    """The shard without its corrections. Tombstones, face regions and restrictions still hold."""
    added = np.flatnonzero(~numbers(loaded.pairs["captioned"])[shard.links.pair])
    restricted = np.setdiff1d(shard.forbidden, loaded.shard.forbidden)
    return replace(
        shard, pinned=loaded.tagged, forbidden=np.concatenate([added, restricted, loaded.always_forbidden])
    )


def _with_correction_ids(annotations: pa.Table, decisions: Decisions) -> pa.Table:
    """The corrected photos' rows, with the corrections that they rest on."""
    rows = annotations.filter(is_among("photo_id", decisions.by_photo))
    ids = [
        [entry.correction_id for entry in decisions.by_photo[photo]] for photo in rows["photo_id"].to_pylist()
    ]
    return pa.table([*rows.columns, ids], schema=schemas.CONSTRAINED)
