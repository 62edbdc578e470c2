"""Writes one shard's parts of a draft."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.corrections.decisions import Decisions
from wdw_core.ingest.copies import Prints
from wdw_core.learning.actions import action_columns
from wdw_core.learning.annotations import annotate, carried_over, described_documents, problems
from wdw_core.learning.doubts import Doubts
from wdw_core.learning.draft_parts import write_part
from wdw_core.learning.shards import Keys, LoadedShard
from wdw_core.learning.unnamed_faces import Uncaptioned
from wdw_core.model.assignments import Assignments
from wdw_core.model.global_model import GlobalModel
from wdw_core.model.identities import NameArray
from wdw_core.model.method import Method, Posterior
from wdw_core.model.shard import Shard
from wdw_core.text.spellings import mention_key
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import looked_up, numbers, packed, table_of, without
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

    def write(
        self,
        number: int,
        keys: Keys,
        prints: pa.Table,
        loaded: LoadedShard,
        shard: Shard,
        posterior: Posterior,
        found: Assignments,
        labels: NameArray,
        others: Uncaptioned,
        doubts: Doubts,
    ) -> pa.Array:
        """Returns the photos that it has written in place of earlier rows."""
        documents = described_documents(self.workspace, keys, prints)
        actions = action_columns(loaded.shard, self.model, self.verbs, held_out=True)
        rows_of = partial(
            annotate,
            documents,
            loaded,
            shard=shard,
            labels=labels,
            others=others,
            doubts=doubts,
            actions=actions,
        )
        free = constrained = rows_of(found=found)
        if not self.decisions.by_photo.keys().isdisjoint(
            prints["photo_id"].to_pylist() if self.decisions.by_photo else ()
        ):
            # Undoing a correction must bring back what the model thinks without it.
            plain = _unconstrained(loaded, shard)
            free = rows_of(shard=plain, found=self.method.calibrated(plain, posterior))
        tables = [*free, _with_correction_ids(constrained[0], self.decisions)]
        if self.applied:
            old = without(documents, "document_id", loaded.document_ids)
            kept = (carried_over(table, keys, old) for table in self.applied.model_rows)
            tables = [pa.concat_tables(both).sort_by(_ORDER) for both in zip(kept, tables, strict=True)]
        tables += [problems(self.workspace, keys, documents, tables[0]), prints]
        if not self.applied:
            write_part(self.draft, str(number), tables)
            return pa.array([], pa.string())
        moved = self._moved(self.applied, prints)
        if len(moved) or not self.applied.prints.files():
            write_part(self.draft, str(number), [rows.filter(is_among("photo_id", moved)) for rows in tables])
        return moved

    def _moved(self, earlier: Result, prints: pa.Table) -> pa.Array:
        """The other photos were loaded only to be compared, and their rows stay where they are."""
        ids = prints["photo_id"].combine_chunks()
        before = looked_up(ids, earlier.prints.read(ids, ["photo_id", "copy_group"]))["copy_group"]
        is_regrouped = pc.not_equal(before, prints["copy_group"]).fill_null(True)
        return ids.filter(numbers(is_regrouped) | numbers(pc.is_in(ids, self.changed)))


def verb_names(shards: Iterable[LoadedShard], earlier: Result | None) -> dict[int, str]:
    """Maps the keys under which EM knows verb classes back to them, also for an `earlier` model."""
    names = set(earlier.uncorrected.pairs.distinct("verb_class") if earlier else ())
    for loaded in shards:
        names.update(loaded.pairs["verb_class"].unique().drop_null().to_pylist())
    return {mention_key(name): name for name in sorted(names)}


def prints_table(prints: Prints, copies: pa.Table) -> pa.Table:
    edges = np.searchsorted(prints.faces.photo, np.arange(len(prints.ids) + 1))
    codes = pa.ListArray.from_arrays(edges.astype(np.int32), packed(prints.faces.code))
    return table_of(schemas.PRINTS, copies, fingerprint=packed(prints.fingerprints), codes=codes)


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
