"""Tells the caption parser the roster's names, and has captions parsed again when those change."""

import pyarrow as pa

from wdw_core.captions.known_names import KnownNames
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.tables import is_among, write_table


def known_names(workspace: Workspace) -> list[str]:
    """The names with which the stored captions were parsed."""
    return workspace.known_names.distinct("name")


def follow_roster(workspace: Workspace) -> None:
    """Deletes the readings of the captions that hold a name which the roster has gained or lost."""
    rows = workspace.roster.read(columns=["name", "aliases"]).to_pylist()
    names = {name for row in rows for name in (row["name"], *row["aliases"])}
    if not (changed := names.symmetric_difference(known_names(workspace))):
        return
    index, batches = KnownNames(changed), workspace.documents.dataset().to_batches(["reading_id", "caption"])
    captions = (row for batch in batches for row in batch.drop_null().to_pylist())
    outdated = {row["reading_id"] for row in captions if index.found_in(row["caption"])}
    workspace.readings.delete(is_among("reading_id", outdated))
    write_table(pa.table([sorted(names)], schema=workspace.known_names.schema), workspace.known_names.path)
