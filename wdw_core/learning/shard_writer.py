"""Writes one shard's parts of a draft."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.corrections.decisions import Decisions
from wdw_core.learning.actions import action_columns
from wdw_core.learning.annotations import Judged, annotate, carried_over, described_documents, problems
from wdw_core.learning.draft_parts import write_draft_part
from wdw_core.learning.shards import Keys, LoadedShard
from wdw_core.model.arrays import Bools
from wdw_core.model.global_model import GlobalModel
from wdw_core.model.method import Method
from wdw_core.model.shard import Shard
from wdw_core.text.spellings import mention_key
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import looked_up, numbers, without
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.results import Result
from wdw_core.workspace.tables import is_among

_ORDER = [("photo_id", "ascending"), ("document_id", "ascending")]


@dataclass(frozen=True)
class ShardWriter:
    workspace: Workspace
    draft: Result
    applied: Result | None
    """With --no-learn, the earlier result. Its rows are kept for the documents that the shard left out."""
    method: Method
    decisions: Decisions
    model: GlobalModel
    verbs: dict[int, str]
    changed: pa.Array | None
    """With --no-learn, the photos whose documents have changed."""

    def write(self, number: int, keys: Keys, prints: pa.Table, judged: Judged) -> pa.Array:
        """Returns the photos that it has written in place of earlier rows."""
        moved = pa.array([], pa.string())
        if self.applied:
            prints = prints.filter(self._have_moved(self.applied, prints))
            keys = moved = prints["photo_id"].combine_chunks()
            if not len(moved) and self.applied.prints.files():
                return moved
        documents = described_documents(self.workspace, keys, prints)
        tables = self._model_rows(documents, judged)
        if self.applied:
            old = without(documents, "document_id", judged.loaded.document_ids)
            tables = [
                pa.concat_tables(
                    [carried_over(stored, keys, old), new.filter(is_among("photo_id", moved))]
                ).sort_by(_ORDER)
                for stored, new in zip(self.applied.model_rows, tables, strict=True)
            ]
        write_draft_part(
            self.draft, str(number), [*tables, problems(self.workspace, keys, documents, tables[0]), prints]
        )
        return moved

    def _model_rows(self, documents: pa.Table, judged: Judged) -> list[pa.Table]:
        actions = action_columns(judged.loaded.shard, self.model, self.verbs, held_out=True)
        free = constrained = annotate(documents, judged, actions)
        if documents.filter(is_among("photo_id", self.decisions.by_photo)):
            # Undoing a correction must bring back what the model thinks without it.
            plain = _unconstrained(judged.loaded, judged.shard)
            found = self.method.calibrated(plain, judged.posterior)
            free = annotate(documents, replace(judged, shard=plain, found=found), actions)
        return [*free, _with_correction_ids(constrained[0], self.decisions)]

    def _have_moved(self, earlier: Result, prints: pa.Table) -> Bools:
        """The other photos were loaded only to be compared, and their rows stay where they are."""
        ids = prints["photo_id"].combine_chunks()
        before = looked_up(ids, earlier.prints.read(ids, ["photo_id", "copy_group"]))["copy_group"]
        is_regrouped = pc.not_equal(before, prints["copy_group"]).fill_null(True)
        return numbers(is_regrouped) | numbers(pc.is_in(ids, self.changed))


def verb_names(shards: Iterable[LoadedShard], earlier: Result | None) -> dict[int, str]:
    """Maps the keys under which EM knows verb classes back to them, also for an `earlier` model."""
    names = set(earlier.uncorrected.pairs.distinct("verb_class") if earlier else ())
    for loaded in shards:
        names.update(loaded.pairs["verb_class"].unique().drop_null().to_pylist())
    return {mention_key(name): name for name in sorted(names)}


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
