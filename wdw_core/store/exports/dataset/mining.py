"""Finds the pictures that forbid data mining. For a snapshot, the marks that have come since count too."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.errors import Reason
from wdw_core.store.queries.catalog import Catalog
from wdw_core.vision.copies import FINGERPRINT_BYTES, copy_groups
from wdw_core.workspace.columns import numbers
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.sql import parquet


def forbidden_groups(catalog: Catalog) -> pa.Table:
    """The `copy_group` of each photo that is marked, or is a copy of a marked one."""
    workspace, marked = catalog.workspace, _marked_photos(catalog)
    if len(marked):
        marked = pa.concat_tables([marked, _near_copies({workspace, workspace.live}, marked)])
    # Only the annotations know which photos are crops of one another.
    now = parquet(workspace.live.result.annotations.files())
    return catalog.table(
        f"""WITH groups AS (SELECT copy_group FROM {now} SEMI JOIN marked USING (photo_id) UNION FROM marked),
                photos AS (SELECT photo_id FROM {now} SEMI JOIN groups USING (copy_group) UNION FROM marked)
            SELECT copy_group FROM annotations SEMI JOIN photos USING (photo_id) UNION FROM marked""",
        marked=marked,
    )


def _marked_photos(catalog: Catalog) -> pa.Table:
    """A photo that `--skip-no-mining` has taken out since the snapshot is known only by its file name."""
    live = catalog.workspace.live
    then, now = (parquet(each.documents.files()) for each in (catalog.workspace, live))
    taken_out = f"FROM {parquet(live.result.skipped.files())} WHERE reason = '{Reason.MINING_FORBIDDEN}'"
    return catalog.table(
        f"""SELECT photo_id FROM {then} WHERE mining_forbidden
            UNION SELECT photo_id FROM {now} WHERE mining_forbidden
            UNION SELECT photo_id FROM {then} kept SEMI JOIN ({taken_out}) taken USING (source, file_name)
                WHERE photo_id NOT IN (SELECT photo_id FROM {now})"""
    )


def _near_copies(workspaces: set[Workspace], marked: pa.Table) -> pa.Table:
    """Goes by perceptual hashes, since a marked photo in which no face was found has no `copy_group`."""
    photos = pa.concat_tables(each.pictures().to_table(["photo_id", "fingerprint"]) for each in workspaces)
    photos = photos.filter(pc.binary_length(pc.field("fingerprint")) == FINGERPRINT_BYTES)
    hashes = np.frombuffer(b"".join(photos["fingerprint"].to_pylist()), np.uint8)
    groups = copy_groups(hashes.reshape(-1, FINGERPRINT_BYTES))
    is_marked = numbers(pc.is_in(photos["photo_id"], marked["photo_id"]))
    return photos.select(["photo_id"]).filter(np.isin(groups, groups[is_marked]))
