"""Carries SigLIP's vectors into a shard, and the actions that the model sees out of it."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.ingest.texts import stored_vectors, texts_of_pairs
from wdw_core.model.actions import seen_actions
from wdw_core.model.arrays import Ints, starts_of, unit
from wdw_core.model.descriptions import phrase_fit
from wdw_core.model.global_model import GlobalModel
from wdw_core.model.shard import Persons, Shard
from wdw_core.text.actions import ANYBODY
from wdw_core.vision.sizes import VECTOR_SIZE
from wdw_core.workspace.columns import Column, lengths, looked_up, numbers, unnested
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import BOX
from wdw_core.workspace.spans import KeyRange
from wdw_core.workspace.vectors import aligned, byte_matrix


def read_vectors(
    workspace: Workspace, keys: KeyRange | pa.Array, photo_ids: Column, persons: Persons, person_count: Ints
) -> tuple[Ints, Ints]:
    """The bytes of each document's vector and of each person's. An unknown one is all zeros."""
    rows = looked_up(photo_ids, workspace.vectors.read(keys))
    stored, of_photos = unnested(rows["persons"]), byte_matrix(rows["vector"])
    boxes = np.column_stack([numbers(stored[corner]) for corner in BOX])
    if np.array_equal(lengths(rows["persons"]), person_count) and np.array_equal(boxes, persons.box):
        return of_photos, byte_matrix(stored["vector"])
    # A photo could not be read, or a run with another face model was cut short.
    found = []
    for faces, start, count in zip(
        rows["persons"].to_pylist(), starts_of(person_count), person_count, strict=True
    ):
        row = aligned({"persons": faces or []}, persons.box[start : start + count].tolist())
        found += [person["vector"] for person in row["persons"]]
    return of_photos, byte_matrix(pa.array(found, pa.binary(VECTOR_SIZE)))


def phrase_texts(pair_lists: Column, classes: dict[str, str]) -> pa.Array:
    """The text for SigLIP of each pair of these captions, or null."""
    texts = (texts_of_pairs(pairs or [], classes) for pairs in pair_lists.to_pylist())
    return pa.array(chain.from_iterable(texts), pa.string())


def with_phrases(workspace: Workspace, shard: Shard, texts: Column) -> Shard:
    """Adds the `phrase_fit`. A pair whose text has no stored vector fits everybody alike."""
    vectors = stored_vectors(workspace, {ANYBODY, *texts.unique().drop_null().to_pylist()})
    anybody = vectors.pop(ANYBODY, np.zeros(VECTOR_SIZE))
    directions = unit(np.array([anybody, *vectors.values()], np.float32) - anybody.astype(np.float32))
    rows = numbers(pc.index_in(texts, pa.array([ANYBODY, *vectors])).fill_null(0))
    return replace(shard, phrase_fit=phrase_fit(shard, directions, rows))


def action_columns(shard: Shard, model: GlobalModel, names: Mapping[int, str], held_out: bool) -> pa.Table:
    actions, chances = seen_actions(shard, model.described, model.verbs, names, held_out)
    confidence = pa.array(chances.astype(np.float32), mask=np.isnan(chances))
    return pa.table({"action": pa.array(actions, pa.string()), "action_confidence": confidence})
