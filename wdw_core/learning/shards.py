"""Loads the documents of one range of photo ids as the model's arrays."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.corrections.decisions import Decisions
from wdw_core.ingest.copies import copies_table
from wdw_core.keys import number_of
from wdw_core.learning.actions import phrase_texts, read_vectors, with_phrases
from wdw_core.learning.constraints import Constraints, constraints_of, link_numbers
from wdw_core.learning.file_tags import file_tags
from wdw_core.learning.stock_photos import is_stock_use
from wdw_core.model.arrays import Floats, Ints, in_bytes, owners_of, starts_of
from wdw_core.model.shard import CENTRE, NO_VERB, Documents, Pairs, Persons, Shard, is_one_word, last_word
from wdw_core.pool import ArrayRecord
from wdw_core.text.spellings import mention_key
from wdw_core.text.verb_classes import class_of, verb_classes
from wdw_core.vision.persons import JOINTS
from wdw_core.vision.sizes import CLEAR_SCORE, FACE_SIZE, POSE_SIZE, STRANGERS_SPREAD
from wdw_core.workspace.columns import (
    Column,
    lengths,
    looked_up,
    mapped,
    matrix,
    numbers,
    table_of,
    unnested,
    without,
)
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import BOX
from wdw_core.workspace.tables import KeyRange, StoredTable, key_ranges

_MOST_DOCUMENTS = 30_000
_POSITIONS = {"left": 1, "center": CENTRE, "right": -1}


@dataclass(frozen=True)
class LoadedShard(ArrayRecord):
    """A shard, with the ids and texts that are needed to write its rows."""

    shard: Shard
    document_ids: Column
    pairs: pa.Table
    """The pairs as text, with their `key` and `chosen_id`. `captioned` is false if a correction added one."""
    tagged: Ints
    """The links that the files' face regions make."""
    always_forbidden: Ints
    """The links that tombstones and face regions forbid. No undo lifts these."""
    actions: pa.Table | None = None
    """Each person's `action` and `action_confidence`, once the model has judged them."""


def plan_shards(workspace: Workspace) -> list[KeyRange]:
    """The shards depend on the corpus alone, so any number of workers gives the same answer."""
    documents = workspace.documents.dataset().count_rows()
    return key_ranges(max(2, -(-documents // _MOST_DOCUMENTS)))


def read_documents(workspace: Workspace, key_range: KeyRange, columns: list[str] | None = None) -> pa.Table:
    """The documents, with each one's `copy_group` and its number of `copies`."""
    documents = workspace.documents.read(key_range, columns)
    copies = looked_up(documents["photo_id"], copies_table(workspace).read(key_range))
    documents = documents.append_column("copy_group", copies["copy_group"])
    return documents.append_column("copies", copies["copies"])


def load_shard(
    workspace: Workspace, key_range: KeyRange, decisions: Decisions, annotated: StoredTable | None = None
) -> LoadedShard:
    """Loads one shard. It leaves out the documents that have rows in the table `annotated`."""
    documents = read_documents(
        workspace, key_range, ["document_id", "photo_id", "reading_id", "pairs", "tags"]
    )
    if annotated:
        documents = without(documents, "document_id", annotated.read(key_range, ["document_id"])[0])
    photos = looked_up(documents["photo_id"], workspace.photos.read(key_range))
    readings = looked_up(documents["reading_id"], workspace.readings.read(key_range, ["reading_id", "pairs"]))
    persons = person_arrays(unnested(photos["persons"]), str(workspace.settings.faces))
    person_count = lengths(photos["persons"])
    photos = photos.drop_columns("persons")

    pair_lists = pc.coalesce(documents["pairs"].cast(readings["pairs"].type), readings["pairs"])
    pairs, pair_count = unnested(pair_lists).rename_columns({"name": "mention"}), lengths(pair_lists)
    classes = verb_classes(workspace.verb_classes)
    if workspace.settings.actions:
        pairs = pairs.append_column("text", phrase_texts(pair_lists, classes))
    photo_ids, mentions = documents["photo_id"].to_pylist(), pairs["mention"].to_pylist()
    tags = file_tags(documents["tags"], photos, persons.box, person_count, mentions, pair_count)
    pairs = table_of(pairs.schema, pairs, mention=pa.array(tags.mentions, pa.string()))
    pairs, pair_count = _with_added(pairs, pair_count, tags.added)
    pairs, mentions = pairs.drop_columns("captioned"), pairs["mention"].to_pylist()
    constraints = constraints_of(decisions, photo_ids, persons.box, person_count, mentions, pair_count)
    pairs, pair_count = _with_added(pairs, pair_count, constraints.added)
    verb_class = mapped(
        pc.coalesce(pairs["sense"], pairs["verb"]), lambda verb: class_of(verb, classes), pa.string()
    )
    keys = mapped(pairs["mention"], mention_key, pa.int64())
    meant, chosen_ids = _meant_names(numbers(keys), pair_count, constraints, decisions)
    number = partial(link_numbers, person_count=person_count, pair_count=pair_count)
    kept, uncorrected = tags.under(constraints), tags.under(Constraints(forgotten=constraints.forgotten))
    is_stock = is_stock_use(workspace, key_range, documents["document_id"])
    shard = Shard(
        Documents(
            key=numbers(mapped(documents["document_id"], number_of, pa.int64())),
            copy_group=numbers(mapped(documents["copy_group"], number_of, pa.int64())),
            copies=numbers(documents["copies"]),
            size=np.column_stack([numbers(photos[side].fill_null(1)) for side in ("width", "height")]),
            person_count=person_count,
            pair_count=pair_count,
        ),
        persons,
        Pairs(
            mention=meant,
            verb=numbers(mapped(verb_class, mention_key, pa.int64()).fill_null(NO_VERB)),
            position=numbers(mapped(pairs["position"], _rank, pa.int16()).fill_null(0)),
            pictured=numbers(pairs["pictured"].fill_null(True)) & ~is_stock[owners_of(pair_count)],
            background=numbers(pairs["background"].fill_null(False)),
        ),
        number([*constraints.pinned, *kept.pinned]),
        np.unique(number([*constraints.forbidden, *constraints.forgotten, *kept.forbidden])),
    )
    if workspace.settings.actions:
        vectors = read_vectors(workspace, key_range, documents["photo_id"], persons, person_count)
        shard = with_phrases(workspace, shard.with_vectors(*vectors), pairs["text"])
    pairs = pairs.append_column("verb_class", verb_class).append_column("key", keys)
    pairs = pairs.append_column("chosen_id", pa.array(chosen_ids, pa.string()))
    always_forbidden = number([*constraints.forgotten, *uncorrected.forbidden])
    return LoadedShard(shard, documents["document_id"], pairs, number(uncorrected.pinned), always_forbidden)


def _meant_names(
    keys: Ints, pair_count: Ints, constraints: Constraints, decisions: Decisions
) -> tuple[Ints, Floats]:
    """For each pair, the key under which EM pools its faces, and the namesake that a correction chose."""
    meant, chosen_ids, first_pair = keys.copy(), np.full(len(keys), None), starts_of(pair_count)
    for (document, _, rank), naming in constraints.pinned.items():
        meant[pair := first_pair[document] + rank] = mention_key(str(naming.name))
        # Ids are given within a partition, and one word is judged by its face.
        if last_word(meant[pair]) == last_word(keys[pair]) and is_one_word(meant[pair]) == is_one_word(
            keys[pair]
        ):
            chosen_ids[pair] = naming.name_id
    merged = decisions.merged_keys
    rows = np.flatnonzero(np.isin(meant, np.array(list(merged), np.int64)))
    meant[rows] = [merged[key] for key in meant[rows].tolist()]
    return meant, chosen_ids


def person_arrays(persons: pa.Table, faces: str) -> Persons:
    pose, pose_step = in_bytes(matrix(persons["pose"], POSE_SIZE))
    return Persons(
        box=np.column_stack([numbers(persons[corner]) for corner in BOX]),
        score=numbers(persons["score"]),
        sharpness=numbers(persons["sharpness"]),
        yaw=numbers(persons["yaw"]),
        face=matrix(persons["face"], FACE_SIZE[faces]),
        skeleton=matrix(persons["skeleton"], len(JOINTS) * 3).reshape(len(persons), len(JOINTS), 3),
        pose=pose,
        pose_step=pose_step,
        strangers_spread=STRANGERS_SPREAD[faces],
        clear_score=CLEAR_SCORE[faces],
    )


def _with_added(pairs: pa.Table, pair_count: Ints, added: list[tuple[int, str]]) -> tuple[pa.Table, Ints]:
    extra = pa.Table.from_pylist(
        [{"mention": name, "pictured": True, "background": False} for _, name in added], pairs.schema
    )
    owners = np.concatenate([owners_of(pair_count), np.array([document for document, _ in added], int)])
    captioned = pa.array(np.arange(len(owners)) < len(pairs))
    pairs = pa.concat_tables([pairs, extra]).append_column("captioned", captioned)
    return pairs.take(np.argsort(owners, kind="stable")), np.bincount(owners, minlength=len(pair_count))


def _rank(position: str) -> int:
    return _POSITIONS.get(position) or int(position)
