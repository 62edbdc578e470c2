"""People's word over the model's, shown at once."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.captions.spellings import fold, may_be_one, mention_key
from wdw_core.errors import WdwError
from wdw_core.store.columns import mapped
from wdw_core.store.corrections import Action, Change, Correction, record
from wdw_core.store.models import StoredModel
from wdw_core.store.parts import dataset
from wdw_core.store.publishing import republish
from wdw_core.store.results import TABLES, current_result
from wdw_core.store.rows import Row, box_of
from wdw_core.store.verdicts import Tombstones, overlapping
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
        corrections = record(workspace, _with_mentions(workspace, changes), author)
        republish(workspace)
    return corrections


def names_like(workspace: Workspace, name: str) -> set[str]:
    """The name_ids that are spelt so, whatever the case and accents."""
    result, ids = current_result(workspace), set()
    for table in ("annotations", "pairs"):
        names = dataset(result / f"{table}.parquet", TABLES[table]).to_table(["name", "name_id"])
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


def _with_mentions(workspace: Workspace, changes: Sequence[Change]) -> list[Change]:
    """Settles now, with the result that the user saw, which of the caption's mentions each name is."""
    result = current_result(workspace)
    photos = pa.array({change.photo_id for change in changes if change.name and change.box}, pa.string())
    people: dict[str | None, list[Row]] = {}
    pairs: dict[str | None, list[Row]] = {}
    for table, by_photo in (("annotations", people), ("pairs", pairs)):
        found = dataset(result / f"{table}.parquet", TABLES[table]).to_table(
            filter=pc.field("photo_id").isin(photos)
        )
        for row in found.to_pylist():
            by_photo.setdefault(row["photo_id"], []).append(row)
    usual = StoredModel(result).usual_names({pair["mention"] for rows in pairs.values() for pair in rows})
    settled = []
    for change in changes:
        if change.name and change.box:
            rows = people.get(change.photo_id, [])
            face = overlapping(change.box, [box_of(row) for row in rows])
            person = None if face is None else rows[face]["person"]
            change = replace(
                change, mention=_mention(change.name, person, pairs.get(change.photo_id, []), usual)
            )
        settled.append(change)
    return settled


def _mention(name: str, person: int | None, pairs: list[Row], usual: dict[str, str]) -> str | None:
    """Naming Laura Bush must not take "Bush" away from the face beside her."""
    spelt = [
        pair
        for pair in pairs
        if fold(name) in map(fold, (pair["mention"], pair["name"] or "", usual[pair["mention"]]))
    ]
    akin = [pair for pair in pairs if pair["person"] in (None, person) and may_be_one(name, pair["mention"])]
    if spelt:
        return max(spelt, key=lambda pair: pair["person"] == person)["mention"]
    return akin[0]["mention"] if len({pair["mention"] for pair in akin}) == 1 else None
