"""People's word over the model's, shown at once."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.captions.spellings import fold, mention_key
from wdw_core.errors import WdwError
from wdw_core.store import schemas
from wdw_core.store.columns import mapped
from wdw_core.store.corrections import Action, Change, Correction, record
from wdw_core.store.parts import dataset
from wdw_core.store.publishing import republish
from wdw_core.store.results import current_result
from wdw_core.store.verdicts import Tombstones
from wdw_core.store.workspace import Workspace


def correct(workspace: Workspace, changes: Sequence[Change], author: str) -> list[Correction]:
    """Stores all the changes or none, then publishes. A run in progress picks them up when it publishes."""
    with workspace.publishing:
        current_result(workspace)
        forgotten = Tombstones.read(workspace)
        for change in changes:
            for name in filter(None, (change.name, change.into)):
                if mention_key(name) in forgotten.spellings:
                    raise WdwError(f"{name} has been forgotten, and cannot be named again.")
            if change.box and forgotten.erased(str(change.photo_id), [change.box]):
                raise WdwError("This face has been forgotten, and cannot be labelled again.")
            if change.action == Action.MERGE and change.name:
                names_like(workspace, change.name)
        corrections = record(workspace, changes, author)
        republish(workspace)
    return corrections


def names_like(workspace: Workspace, name: str) -> set[str]:
    """The name_ids that are spelt so, whatever the case and accents."""
    result, ids = current_result(workspace), set()
    for table, schema in (("annotations", schemas.ANNOTATIONS), ("pairs", schemas.PAIRS)):
        names = dataset(result / f"{table}.parquet", schema).to_table(["name", "name_id"])
        ids.update(
            pc.unique(
                names["name_id"].filter(
                    mapped(names["name"], lambda text: fold(text) == fold(name), pa.bool_())
                )
            ).to_pylist()
        )
    if not ids:
        raise WdwError(f"Nobody is named {name!r} here. `wdw search` suggests near misses.")
    return ids
