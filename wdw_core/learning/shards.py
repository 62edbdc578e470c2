"""Loads the documents of some photos as the model's arrays."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.corrections.decisions import Decisions
from wdw_core.ingest.copies import Prints
from wdw_core.ingest.recrops import PlacedFaces
from wdw_core.learning.actions import phrase_texts, read_vectors, with_phrases
from wdw_core.learning.constraints import Constraints, constraints_of, link_numbers
from wdw_core.learning.file_tags import file_tags
from wdw_core.model.arrays import Floats, Ints, in_bytes, owners_of, runs_of, starts_of
from wdw_core.model.shard import CENTRE, NO_VERB, Documents, Pairs, Persons, Shard, is_one_word, last_word
from wdw_core.pool.map_reduce import Report, Spread, derived, numbered
from wdw_core.text.spellings import mention_key
from wdw_core.text.verb_classes import class_of, verb_classes
from wdw_core.vision.copies import FINGERPRINT_BYTES
from wdw_core.vision.persons import JOINTS
from wdw_core.vision.sizes import CLEAR_SCORE, FACE_SIZE, POSE_SIZE, STRANGERS_SPREAD
from wdw_core.workspace.columns import (
    Column,
    key_numbers,
    lengths,
    looked_up,
    mapped,
    matrix,
    numbers,
    rows_or_null,
    table_of,
    unnested,
    unpacked,
    without,
)
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.results import Result
from wdw_core.workspace.rows import BOX
from wdw_core.workspace.spans import KeyRange, key_ranges

_MOST_DOCUMENTS = 30_000
_FEWEST_SHARED = 2000
"""Fewer documents are not worth a second worker."""
_POSITIONS = {"left": 1, "center": CENTRE, "right": -1}


Keys: TypeAlias = KeyRange | pa.Array
"""A shard's photos: a range of ids, or with --no-learn the sorted ids themselves."""


@dataclass(frozen=True)
class LoadedShard:
    """A shard, with the ids and texts that are needed to write its rows."""

    shard: Shard
    document_ids: Column
    photo: Ints
    """Each document's row in the shard's `Prints`."""
    pairs: pa.Table
    """The pairs as text, with their `key` and `chosen_id`. `captioned` is false if a correction added one."""
    tagged: Ints
    """The links that the files' face regions make."""
    always_forbidden: Ints
    """The links that tombstones and face regions forbid. No undo lifts these."""


@dataclass(frozen=True)
class Captions:
    """One row for each name in the captions of a shard's photos."""

    name: Column
    document: Ints
    """The document's key."""
    photo: Ints


def plan_shards(workspace: Workspace) -> Spread:
    """The shards depend on the corpus alone, so any number of workers gives the same answer."""
    count = shard_count(workspace.documents.dataset().count_rows())
    return derived(_key_range, numbered(count), count)


def shard_count(documents: int) -> int:
    return max(1 + (documents > _FEWEST_SHARED), -(-documents // _MOST_DOCUMENTS))


def _key_range(number: int, count: int) -> KeyRange:
    return key_ranges(count)[number]


def read_photos(workspace: Workspace, keys: Keys, photo_ids: Column) -> tuple[Prints, pa.Table, Persons]:
    """Takes each document's `photo_id`, sorted. Returns the photos' prints, sizes and turns, and persons."""
    uses, stored = pc.value_counts(photo_ids), workspace.photos.read(keys)
    ids, counts = uses.field("values"), lengths(stored["persons"])
    # Arrow is slow to take rows of nested lists, so the persons are taken as arrays.
    rows = numbers(pc.index_in(ids, stored["photo_id"].combine_chunks()).fill_null(-1))
    person_count, first = (np.append(values, 0)[rows] for values in (counts, starts_of(counts)))
    chunks, faces = stored["persons"].chunks or [stored["persons"]], str(workspace.settings.faces)
    persons = Persons.concatenate([person_arrays(unnested(chunk), faces) for chunk in chunks])
    persons = persons.take(runs_of(first, person_count))
    photos = stored.drop_columns("persons").take(rows_or_null(rows))
    hashes = photos["fingerprint"].fill_null(bytes(FINGERPRINT_BYTES)).cast(pa.binary(FINGERPRINT_BYTES))
    photo, described = owners_of(person_count)[persons.has_face], np.flatnonzero(persons.has_face)
    placed = PlacedFaces.of(photo, _sizes(photos)[photo], persons.box[described], persons.face[described])
    return (
        Prints(ids, numbers(uses.field("counts")), person_count, unpacked(hashes, np.uint8), placed),
        photos,
        persons,
    )


def _sizes(photos: pa.Table) -> Ints:
    return np.column_stack([numbers(photos[side].fill_null(1)) for side in ("width", "height")])


def load_shard(
    workspace: Workspace, keys: Keys, decisions: Decisions, earlier: Result | None
) -> tuple[LoadedShard, Prints, Captions, Report]:
    """Also reports its number of persons. It does not yet know its copies: see `with_pictures`.

    The shard leaves out the documents that an `earlier` result has annotated. The rest covers them too.
    """
    documents = workspace.documents.read(keys, ["document_id", "photo_id", "reading_id", "pairs", "tags"])
    prints, photos, persons = read_photos(workspace, keys, documents["photo_id"])
    readings = looked_up(documents["reading_id"], workspace.readings.read(keys, ["reading_id", "pairs"]))
    pair_lists = pc.coalesce(documents["pairs"].cast(readings["pairs"].type), readings["pairs"])
    columns = {
        "key": key_numbers(documents["document_id"]),
        "photo": owners_of(prints.documents),
        "pairs": pair_lists,
    }
    documents = pa.table({name: documents[name] for name in ("document_id", "photo_id", "tags")} | columns)
    caption = owners_of(lengths(pair_lists))
    captions = Captions(unnested(pair_lists)["name"], columns["key"][caption], columns["photo"][caption])
    if earlier:
        annotated = earlier.uncorrected.annotations.read(keys, ["document_id"])
        documents = without(documents, "document_id", annotated["document_id"])
        groups = earlier.prints.read(keys, ["copy_group"])["copy_group"].combine_chunks()
        prints = replace(prints, leading=np.flatnonzero(numbers(pc.is_in(prints.ids, groups))))
    photo = numbers(documents["photo"])
    person_count = prints.person_count[photo]
    persons = persons.take(runs_of(starts_of(prints.person_count)[photo], person_count))
    loaded = _as_shard(workspace, keys, decisions, documents, photos.take(photo), persons, person_count)
    return loaded, prints, captions, Report(len(persons.box))


def _as_shard(
    workspace: Workspace,
    keys: Keys,
    decisions: Decisions,
    documents: pa.Table,
    photos: pa.Table,
    persons: Persons,
    person_count: Ints,
) -> LoadedShard:
    pair_lists, key = documents["pairs"], numbers(documents["key"])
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
    mention_keys = mapped(pairs["mention"], mention_key, pa.int64())
    meant, chosen_ids = _meant_names(numbers(mention_keys), pair_count, constraints, decisions)
    number = partial(link_numbers, person_count=person_count, pair_count=pair_count)
    kept, uncorrected = tags.under(constraints), tags.under(Constraints(forgotten=constraints.forgotten))
    shard = Shard(
        Documents(key, key, np.ones_like(key), _sizes(photos), person_count, pair_count),
        persons,
        Pairs(
            mention=meant,
            verb=numbers(mapped(verb_class, mention_key, pa.int64()).fill_null(NO_VERB)),
            position=numbers(mapped(pairs["position"], _rank, pa.int16()).fill_null(0)),
            pictured=numbers(pairs["pictured"].fill_null(True)),
            background=numbers(pairs["background"].fill_null(False)),
        ),
        number([*constraints.pinned, *kept.pinned]),
        np.unique(number([*constraints.forbidden, *constraints.forgotten, *kept.forbidden])),
    )
    if workspace.settings.actions:
        vectors = read_vectors(workspace, keys, documents["photo_id"], persons, person_count)
        shard = with_phrases(workspace, shard.with_vectors(*vectors), pairs["text"])
    pairs = pairs.append_column("verb_class", verb_class).append_column("key", mention_keys)
    pairs = pairs.append_column("chosen_id", pa.array(chosen_ids, pa.string()))
    always_forbidden = number([*constraints.forgotten, *uncorrected.forbidden])
    return LoadedShard(
        shard,
        documents["document_id"],
        numbers(documents["photo"]),
        pairs,
        number(uncorrected.pinned),
        always_forbidden,
    )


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
