"""A shard's assignments -> its parts of the result's tables."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.captions.spellings import fold
from wdw_core.errors import Reason
from wdw_core.keys import key_of
from wdw_core.model.arrays import owners_of, ranks_of
from wdw_core.model.method import Belief
from wdw_core.model.shard import Shard
from wdw_core.store import schemas
from wdw_core.store.columns import looked_up, mapped, rows_or_null
from wdw_core.store.parts import Span, write_table
from wdw_core.store.shards import Joined, join
from wdw_core.store.workspace import Workspace

_DETAILS = {
    Reason.NO_FACE: "no face was found",
    Reason.NOT_ENGLISH: "the caption is not in English; a manifest with ready-made pairs can name its people",
    Reason.CAPTION_TOO_LONG: "the caption is too long to be one",
    Reason.UNFINISHED: "a run stopped before it came to this; run the source again",
}


def write_shard(workspace: Workspace, result: Path, span: Span, shard: Shard, belief: Belief) -> None:
    joined = join(workspace, span)
    links, best, marginals = shard.links, belief.assignments.best, belief.assignments.marginals
    pair_of_person, person_of_pair = np.full(len(joined.persons), -1), np.full(len(joined.pairs), -1)
    pair_of_person[links.person[best]], person_of_pair[links.pair[best]] = (
        links.pair[best],
        links.person[best],
    )
    confidence = 1 - np.bincount(links.person, marginals, len(joined.persons))
    confidence[links.person[best]] = marginals[best]

    documents, person = _with_details(joined), pa.array(ranks_of(joined.person_count))
    labels = joined.pairs.append_column("name", joined.pairs["mention"])
    labels = labels.append_column(
        "name_id", mapped(labels["name"], lambda name: key_of(fold(name)), pa.string())
    )
    annotations = _table(
        schemas.ANNOTATIONS,
        documents.take(owners_of(joined.person_count)),
        joined.persons,
        labels.take(rows_or_null(pair_of_person)),
        person=person,
        confidence=pa.array(confidence.clip(0, 1).astype(np.float32)),
        labelled_by=pa.repeat("model", len(person)),
    )
    pairs = _table(
        schemas.PAIRS,
        documents.take(owners_of(joined.pair_count)),
        labels,
        pair=pa.array(ranks_of(joined.pair_count)),
        person=person.take(rows_or_null(person_of_pair)),
    )
    tables = {"annotations": annotations, "pairs": pairs, "skipped": _skipped(workspace, span, joined)}
    for name, table in tables.items():
        write_table(table, result / f"{name}.parquet" / f"{span.start}-{result.name}.parquet")


def _table(schema: pa.Schema, *tables: pa.Table, **columns: pa.Array) -> pa.Table:
    found = {name: table[name] for table in tables for name in table.column_names} | columns
    return pa.table({name: found[name] for name in schema.names}).cast(schema)


def _with_details(joined: Joined) -> pa.Table:
    """A caption's date beats the file's, which is often a camera's wrong clock or the day of an edit."""
    documents, readings = joined.documents, joined.readings
    stored, stated = documents["rights"], readings["rights"]
    details = {
        "taken": pc.coalesce(documents["taken"], readings["taken"], documents["embedded_taken"]),
        "credit": pc.coalesce(documents["credit"], readings["credit"]),
        "rights": pc.coalesce(pc.binary_join_element_wise(stored, stated, "; "), stored, stated),
    }
    return pa.table({name: details.get(name, documents[name]) for name in documents.column_names})


def _skipped(workspace: Workspace, span: Span, joined: Joined) -> pa.Table:
    documents, photos, readings = joined.documents, joined.photos, joined.readings
    failures = looked_up(documents["photo_id"], workspace.failures(workspace.photos).read(span))
    unfinished, nothing = pa.scalar(Reason.UNFINISHED.value), pa.scalar(None, pa.string())
    no_face = pc.if_else(pa.array(joined.person_count == 0), Reason.NO_FACE.value, nothing)
    of_photo = pc.if_else(photos["photo_id"].is_valid(), no_face, pc.coalesce(failures["reason"], unfinished))
    unparsed = pc.and_(documents["reading_id"].is_valid(), readings["reading_id"].is_null())
    of_caption = pc.if_else(unparsed, unfinished, readings["problem"])

    tables = []
    for reasons, details in ((of_photo, failures["detail"]), (of_caption, nothing)):
        details = pc.coalesce(details, mapped(reasons, _DETAILS.get, pa.string()))
        tables.append(
            _table(schemas.SKIPPED, documents, reason=reasons, detail=details).filter(reasons.is_valid())
        )
    return pa.concat_tables(tables)
