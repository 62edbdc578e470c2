"""Finds what a workspace holds of one person."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.captions.spellings import fold, full_words
from wdw_core.model.arrays import owners_of, unit
from wdw_core.store import schemas
from wdw_core.store.columns import lengths, matrix, numbers, unnested
from wdw_core.store.correcting import names_like
from wdw_core.store.corrections import Action, history, in_force
from wdw_core.store.models import StoredModel
from wdw_core.store.parts import dataset
from wdw_core.store.results import TABLES, current_result, read_summary
from wdw_core.store.rows import BOX, Row, box_of
from wdw_core.store.workspace import Settings, Workspace

_SURE = 0.9


@dataclass(frozen=True)
class Traces:
    """What a workspace holds of one person, as rows for the tombstones."""

    spellings: list[str]
    named_faces: list[Row]
    other_faces: list[Row]
    """Without their name, but plainly theirs."""
    captions: list[Row]


def find_traces(workspace: Workspace, name: str) -> Traces:
    result, is_theirs = current_result(workspace), pc.field("name_id").isin(list(names_like(workspace, name)))
    annotations, pairs = (
        dataset(result / f"{table}.parquet", TABLES[table]) for table in ("annotations", "pairs")
    )
    theirs = pairs.to_table(filter=is_theirs)
    spellings = {name, *theirs["mention"].to_pylist(), *theirs["name"].to_pylist()}
    # A surname that other people also bear is not theirs to take.
    others = pc.unique(pairs.to_table(["name"], filter=~is_theirs)["name"]).to_pylist()
    surnames = {words[-1] for words in map(full_words, others) if len(words) > 1}
    spellings -= {text for text in spellings if fold(text) in surnames} - {name}
    is_theirs |= pc.field("mention").isin(list(spellings))
    rows, mentions = (table.to_table(filter=is_theirs).to_pylist() for table in (annotations, pairs))
    for merge in reversed(in_force(history(workspace))):
        if merge.action == Action.MERGE and fold(str(merge.into)) in map(fold, spellings):
            spellings.add(str(merge.name))
    named = [
        {"spelling": row["mention"] or name, "photo_id": row["photo_id"], "box": box_of(row)} for row in rows
    ]
    captions = [{"spelling": pair["mention"], "photo_id": pair["photo_id"]} for pair in mentions]
    return Traces(sorted(spellings), named, _lookalikes(workspace, result, name, named), captions)


def _lookalikes(workspace: Workspace, result: Path, name: str, named: list[Row]) -> list[Row]:
    summary, space = read_summary(result), StoredModel(result).space()
    photos = Workspace(workspace.root, Settings(**summary.settings)).photos.dataset()
    known = {(row["photo_id"], row["box"]) for row in named}
    their_photos = photos.to_table(
        filter=pc.field("photo_id").isin(pa.array({key[0] for key in known}, pa.string()))
    )
    theirs = [
        person["face"]
        for photo in their_photos.to_pylist()
        for person in photo["persons"]
        if person["face"] and (photo["photo_id"], box_of(person)) in known
    ]
    if not theirs:
        return []
    # The more faces are searched, the more alike one must be for it not to be chance.
    centre, least_odds = unit(space.place(np.array(theirs)).sum(axis=0)), max(4, np.log(summary.people))
    found = set()
    for batch in photos.to_batches(["photo_id", "persons"]):
        persons, photo = unnested(batch["persons"]), owners_of(lengths(batch["persons"]))
        odds = space.log_odds(space.place(matrix(persons["face"], len(centre))) @ centre, len(theirs))
        hits = np.flatnonzero((odds > least_odds) & numbers(persons["face"].is_valid()))
        ids, boxes = (
            batch["photo_id"].take(photo[hits]).to_pylist(),
            persons.select(BOX).take(hits).to_pylist(),
        )
        found |= set(zip(ids, map(box_of, boxes), strict=True))

    is_someone = pc.field("name").is_valid() & (pc.field("confidence") >= _SURE)
    in_question = pc.field("photo_id").isin(pa.array({key[0] for key in found}, pa.string()))
    others = dataset(result / "annotations.parquet", schemas.ANNOTATIONS).to_table(
        filter=is_someone & in_question
    )
    found -= known | {(row["photo_id"], box_of(row)) for row in others.to_pylist()}
    return [{"spelling": name, "photo_id": photo_id, "box": box} for photo_id, box in sorted(found)]
