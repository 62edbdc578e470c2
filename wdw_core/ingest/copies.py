"""Groups the photos of the corpus that are near-copies of one picture."""

import numpy as np
import pyarrow as pa

from wdw_core.model.arrays import totals_by
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import looked_up, numbers
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.tables import RESULT_ROW_GROUP, StoredTable


def find_copies(workspace: Workspace) -> None:
    """Stores each photo's copy group, which is named after its smallest photo_id."""
    from wdw_core.vision.copies import copy_groups

    documents = workspace.documents.read(columns=["photo_id"])
    uses = documents.group_by("photo_id").aggregate([([], "count_all")]).sort_by("photo_id")
    ids = uses["photo_id"]
    fingerprints = looked_up(ids, workspace.photos.read(columns=["photo_id", "fingerprint"]))["fingerprint"]
    group, seen = np.arange(len(ids)), np.flatnonzero(numbers(fingerprints.is_valid()))
    if len(seen):
        joined = np.frombuffer(b"".join(fingerprints.drop_null().to_pylist()), np.uint8)
        group[seen] = seen[copy_groups(joined.reshape(len(seen), -1))]
    copies = totals_by(group, numbers(uses["count_all"])).astype(np.int64)
    table = pa.table([ids, ids.take(group), copies], schema=schemas.COPIES)
    copies_table(workspace).write(table.to_batches(RESULT_ROW_GROUP))


def copies_table(workspace: Workspace) -> StoredTable:
    return StoredTable(workspace.scratch / "copies.parquet", schemas.COPIES)
