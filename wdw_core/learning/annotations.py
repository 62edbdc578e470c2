"""Turns a shard's assignments into rows of the result's tables."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.errors import DETAILS, Reason
from wdw_core.learning.doubts import Doubts
from wdw_core.learning.shards import Keys, LoadedShard
from wdw_core.learning.unnamed_faces import Uncaptioned
from wdw_core.model.arrays import owners_of, ranks_of
from wdw_core.model.assignments import Assignments
from wdw_core.model.face_groups import NO_GROUP
from wdw_core.model.identities import NameArray
from wdw_core.model.method import Posterior
from wdw_core.model.shard import NO_VERB, Shard
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import Column, looked_up, mapped, numbers, rows_or_null, table_of
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import BOX
from wdw_core.workspace.tables import Parts, StoredTable

_UNDECIDED = 0.5
_LEAST_RUNNER_UP = 0.01
_NO_TEXT = pa.scalar(None, pa.string())


@dataclass(frozen=True)
class Judged:
    """A shard with all that the model says of it."""

    loaded: LoadedShard
    shard: Shard
    """As EM saw it, with any restrictions."""
    posterior: Posterior
    found: Assignments
    labels: NameArray
    """Each pair's name and name_id."""
    others: Uncaptioned
    doubts: Doubts


def described_documents(workspace: Workspace, keys: Keys, prints: pa.Table) -> pa.Table:
    """The documents, with their captions' date, credit, rights and language, and any `problem` in parsing."""
    documents = workspace.documents.read(keys)
    columns = [name for name in schemas.READINGS.names if name != "pairs"]
    readings = looked_up(documents["reading_id"], workspace.readings.read(keys, columns))
    stored, stated = documents["rights"], readings["rights"]
    unparsed = pc.and_(documents["reading_id"].is_valid(), readings["reading_id"].is_null())
    failures = _failures(
        workspace, workspace.readings, pc.if_else(unparsed, documents["reading_id"], _NO_TEXT)
    )
    details = {
        "copy_group": looked_up(documents["photo_id"], prints)["copy_group"],
        "unparsed": failures["awaits"],
        # A file's date is often a camera's wrong clock, or the day of an edit.
        "taken": pc.coalesce(documents["taken"], readings["taken"], documents["embedded_taken"]),
        "credit": pc.coalesce(documents["credit"], readings["credit"]),
        "rights": pc.coalesce(pc.binary_join_element_wise(stored, stated, "; "), stored, stated),
        "problem": pc.if_else(
            unparsed, failures["reason"].fill_null(Reason.UNFINISHED.value), readings["problem"]
        ),
        "problem_detail": pc.if_else(unparsed, failures["detail"], _NO_TEXT),
        "language": readings["language"],
    }
    return pa.table({name: documents[name] for name in documents.column_names} | details)


def annotate(documents: pa.Table, judged: Judged, actions: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Returns annotations and pairs.

    A name that only a correction gave has no mention, and no row among the pairs.
    """
    loaded, shard, found = judged.loaded, judged.shard, judged.found
    labels, others, doubts = judged.labels, judged.others, judged.doubts
    links, captioned = shard.links, numbers(loaded.pairs["captioned"])
    best = found.best
    pair_of_person, person_of_pair = np.full(len(shard.persons.box), -1), np.full(len(captioned), -1)
    pair_of_person[links.person[best]] = links.pair[best]
    person_of_pair[links.pair[best]] = links.person[best]
    confidence = 1.0 - np.bincount(links.person, found.marginals, len(pair_of_person))
    confidence[links.person[best]] = np.minimum(found.marginals[best], doubts.limit[links.person[best]])

    has_verb = pa.array(shard.pairs.verb != NO_VERB)
    said = {
        name: pc.if_else(has_verb, loaded.pairs[name], _NO_TEXT) for name in ("verb", "verb_class", "phrase")
    }
    said |= {"name": pa.array(labels[:, 0], pa.string()), "name_id": pa.array(labels[:, 1], pa.string())}
    said["mention"] = pc.if_else(captioned, loaded.pairs["mention"], _NO_TEXT)
    pairs = pa.table({name: loaded.pairs[name] for name in loaded.pairs.column_names} | said)
    documents, counts = looked_up(loaded.document_ids, documents), shard.documents
    person = pa.array(ranks_of(counts.person_count))
    named = pairs.take(rows_or_null(pair_of_person))
    # Where the caption and the face disagree, neither gives a sure name.
    is_doubted = doubts.reason.astype(bool)
    confidence[is_doubted & (pair_of_person < 0)] = _UNDECIDED
    is_recognized = (pair_of_person < 0) & others.labels[:, 0].astype(bool) & ~is_doubted
    confidence[is_recognized] = others.confidence[is_recognized]
    is_tagged = np.isin(np.arange(len(person)), links.person[np.intersect1d(best, loaded.tagged)])
    recognized = {
        name: pc.coalesce(named[name], pa.array(column, pa.string(), mask=~is_recognized))
        for name, column in zip(("name", "name_id"), others.labels.T, strict=True)
    }
    groups = pa.array(others.group, mask=(pair_of_person >= 0) | (others.group == NO_GROUP))
    annotations = table_of(
        schemas.ANNOTATIONS,
        documents.take(owners_of(counts.person_count)),
        named,
        actions,
        pa.table(dict(zip(BOX, shard.persons.box.T, strict=True))),
        person=person,
        confidence=pa.array(confidence.clip(0, 1).astype(np.float32)),
        labelled_by=pa.array(np.select([is_tagged, is_recognized], ["file", "recognition"], "model")),
        face_group=mapped(groups, "{:014x}".format, pa.string()),
        outside_id=pa.nulls(len(person), pa.string()),
        doubt=pa.array(doubts.reason, pa.string()),
        **recognized,
    )
    pair, person = pa.array(ranks_of(counts.pair_count)), person.take(rows_or_null(person_of_pair))
    captions = documents.take(owners_of(counts.pair_count))
    placed = {"pair": pair, "person": person, "runners_up": _runners_up(shard, found)}
    return annotations, table_of(schemas.PAIRS, captions, pairs, **placed).filter(captioned)


def _runners_up(shard: Shard, found: Assignments) -> pa.Array:
    """For each pair, the persons that it did not go to but might have, with the probability of that."""
    links, is_close = shard.links, found.marginals >= _LEAST_RUNNER_UP
    is_close[found.best] = False
    close = np.flatnonzero(is_close)
    close = close[np.argsort(links.pair[close], kind="stable")]
    columns = ranks_of(shard.documents.person_count)[links.person[close]], found.marginals[close]
    starts = np.searchsorted(links.pair[close], np.arange(len(shard.pairs.mention) + 1))
    return pa.ListArray.from_arrays(starts, pa.StructArray.from_arrays(columns, ["person", "probability"]))


def carried_over(earlier: StoredTable, keys: Keys, documents: pa.Table) -> pa.Table:
    """The rows of an earlier table that belong to these documents, with the documents' details of today."""
    rows = earlier.read(keys)
    rows = rows.filter(pc.is_in(rows["document_id"], documents["document_id"]))
    return table_of(earlier.schema, rows, looked_up(rows["document_id"], documents))


def problems(workspace: Workspace, keys: Keys, documents: pa.Table, annotations: pa.Table) -> pa.Table:
    """The documents whose photo or caption gave nothing."""
    photo_ids = documents["photo_id"]
    seen = looked_up(photo_ids, workspace.photos.read(keys, ["photo_id", "turn"]))
    no_face = pc.if_else(pc.is_in(photo_ids, annotations["photo_id"]), _NO_TEXT, Reason.NO_FACE.value)
    # A photo of format 1 has no turn, and may be looked at again.
    failures = _failures(workspace, workspace.photos, pc.if_else(seen["turn"].is_null(), photo_ids, _NO_TEXT))
    of_photo = pc.if_else(
        seen["photo_id"].is_valid(), no_face, failures["reason"].fill_null(Reason.UNFINISHED.value)
    )
    tables = []
    for reasons, details, awaits in (
        (of_photo, failures["detail"], failures["awaits"]),
        (documents["problem"], documents["problem_detail"], documents["unparsed"]),
    ):
        details = pc.coalesce(details, mapped(reasons, DETAILS.get, pa.string()))
        table = table_of(schemas.PROBLEMS, documents, reason=reasons, detail=details, awaits=awaits)
        tables.append(table.filter(reasons.is_valid()))
    return pa.concat_tables(tables).sort_by("photo_id")


def _failures(workspace: Workspace, stage: Parts, awaits: Column) -> pa.Table:
    """For each key that the stage lacks, why it failed. The other rows are null."""
    failures = workspace.failures(stage).around(awaits, "key").to_table()
    return looked_up(awaits, failures).append_column("awaits", awaits)
