"""Which photos of the corpus are near-copies of one picture."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from wdw_core.model.arrays import totals_by
from wdw_core.store import schemas
from wdw_core.store.columns import looked_up, numbers
from wdw_core.store.parts import Span, dataset, write_table
from wdw_core.store.workspace import Workspace


def find_copies(workspace: Workspace) -> None:
    """Notes each photo's group, which is named after its smallest photo_id."""
    from wdw_core.vision.copies import copy_groups

    documents = dataset(workspace.documents, schemas.DOCUMENTS).to_table(["photo_id"])
    uses = documents.group_by("photo_id").aggregate([([], "count_all")]).sort_by("photo_id")
    ids = uses["photo_id"]
    fingerprints = looked_up(ids, workspace.photos.read(Span(), ["photo_id", "fingerprint"]))["fingerprint"]
    group, seen = np.arange(len(ids)), np.flatnonzero(numbers(fingerprints.is_valid()))
    if len(seen):
        joined = np.frombuffer(b"".join(fingerprints.drop_null().to_pylist()), np.uint8)
        group[seen] = seen[copy_groups(joined.reshape(len(seen), -1))]
    copies = totals_by(group, numbers(uses["count_all"])).astype(np.int64)
    write_table(pa.table([ids, ids.take(group), copies], schema=schemas.COPIES), _path(workspace), 16_384)


def read_copies(workspace: Workspace, span: Span) -> pa.Table:
    return dataset(_path(workspace), schemas.COPIES).to_table(filter=span.holds("photo_id"))


def _path(workspace: Workspace) -> Path:
    return workspace.scratch / "copies.parquet"
