"""One span of the workspace, joined into tables and turned into the model's arrays."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.captions.spellings import fold
from wdw_core.captions.verbs import verb_classes
from wdw_core.keys import key_of, number_of
from wdw_core.model.arrays import Ints
from wdw_core.model.shard import CENTRE, NO_VERB, Documents, Pairs, Persons, Shard
from wdw_core.store import schemas
from wdw_core.store.columns import Column, lengths, looked_up, mapped, matrix, numbers, unnested
from wdw_core.store.parts import Span, dataset, spans, write_table
from wdw_core.store.rows import BOX
from wdw_core.store.workspace import Workspace
from wdw_core.vision.persons import JOINTS

_MOST_DOCUMENTS = 40_000
_POSITIONS = {"left": 1, "center": CENTRE, "right": -1}


@dataclass(frozen=True)
class Joined:
    """Documents with all that the stages made of them."""

    documents: pa.Table
    photos: pa.Table
    """One row for each document; nulls if its photo has not been looked at."""
    readings: pa.Table
    """Likewise."""
    persons: pa.Table
    person_count: Ints
    pairs: pa.Table
    pair_count: Ints


def plan_shards(workspace: Workspace) -> list[Span]:
    """Depends on the corpus alone, so that any number of workers gives one answer."""
    documents = dataset(workspace.documents, schemas.DOCUMENTS).count_rows()
    return spans(max(2 if documents < 2000 else 4, -(-documents // _MOST_DOCUMENTS)))


def find_copies(workspace: Workspace) -> None:
    """Notes each photo's group of near-copies, named after its smallest photo_id."""
    from wdw_core.vision.copies import copy_groups

    in_use = pc.unique(dataset(workspace.documents, schemas.DOCUMENTS).to_table(["photo_id"])["photo_id"])
    photos = looked_up(in_use.sort(), workspace.photos.read(Span(), ["photo_id", "fingerprint"])).drop_null()
    ids = groups = photos["photo_id"]
    if len(photos):
        fingerprints = np.frombuffer(b"".join(photos["fingerprint"].to_pylist()), np.uint8)
        groups = ids.take(copy_groups(fingerprints.reshape(len(photos), -1)))
    write_table(pa.table([ids, groups], schema=schemas.COPIES), _copies(workspace), row_group=16_384)


def join(workspace: Workspace, span: Span) -> Joined:
    in_span = span.holds("photo_id")
    documents = dataset(workspace.documents, schemas.DOCUMENTS).to_table(filter=in_span)
    copies = looked_up(
        documents["photo_id"], dataset(_copies(workspace), schemas.COPIES).to_table(filter=in_span)
    )
    documents = documents.append_column(
        "copy_group", pc.coalesce(copies["copy_group"], documents["photo_id"])
    )
    photos = looked_up(documents["photo_id"], workspace.photos.read(span))
    readings = looked_up(documents["reading_id"], workspace.readings.read(span))

    pair_lists = pc.coalesce(documents["pairs"], readings["pairs"])
    pairs, classes = unnested(pair_lists), verb_classes(workspace.verb_classes)
    verb_class = mapped(pairs["verb"], lambda verb: classes.get(verb.lower(), verb.lower()), pa.string())
    pairs = pairs.rename_columns({"name": "mention"}).append_column("verb_class", verb_class)
    persons = photos["persons"]
    return Joined(
        documents, photos, readings, unnested(persons), lengths(persons), pairs, lengths(pair_lists)
    )


def load_shard(workspace: Workspace, span: Span) -> Shard:
    joined = join(workspace, span)
    documents, pairs, none = joined.documents, joined.pairs, np.zeros(0, int)
    return Shard(
        Documents(
            key=numbers(mapped(documents["document_id"], number_of, pa.int64())),
            copy_group=numbers(mapped(documents["copy_group"], number_of, pa.int64())),
            size=np.column_stack([numbers(joined.photos[side].fill_null(1)) for side in ("width", "height")]),
            person_count=joined.person_count,
            pair_count=joined.pair_count,
        ),
        person_arrays(joined.persons),
        Pairs(
            mention=class_keys(pairs["mention"]),
            verb=class_keys(pairs["verb_class"]),
            position=numbers(mapped(pairs["position"], _rank, pa.int16()).fill_null(0)),
            pictured=numbers(pairs["pictured"]),
            background=numbers(pairs["background"]),
        ),
        pinned=none,
        forbidden=none,
    )


def person_arrays(persons: pa.Table) -> Persons:
    return Persons(
        box=np.column_stack([numbers(persons[corner]) for corner in BOX]),
        score=numbers(persons["score"]),
        sharpness=numbers(persons["sharpness"]),
        yaw=numbers(persons["yaw"]),
        face=matrix(persons["face"]),
        skeleton=matrix(persons["skeleton"], len(JOINTS) * 3).reshape(len(persons), len(JOINTS), 3),
        pose=matrix(persons["pose"]),
    )


def class_keys(texts: Column) -> Ints:
    return numbers(mapped(texts, lambda text: number_of(key_of(fold(text))), pa.int64()).fill_null(NO_VERB))


def _rank(position: str) -> int:
    return _POSITIONS.get(position) or int(position)


def _copies(workspace: Workspace) -> Path:
    return workspace.scratch / "copies.parquet"
