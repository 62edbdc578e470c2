"""Brings a workspace of an earlier format up to this one. It needs no photo, and can be cut short."""

from collections.abc import Callable
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wdw_core.captions.verbs import verb_classes
from wdw_core.store import schemas
from wdw_core.store.parts import Parts, dataset, write_table
from wdw_core.store.queries.tenses import Verbs
from wdw_core.store.results import current_result, has_result
from wdw_core.store.rows import Row, names_beside
from wdw_core.store.same_picture import pictures_of
from wdw_core.store.typed_words import is_no_value, is_nobody, known_verbs, verb_of
from wdw_core.store.workspace import Workspace


def migrate(workspace: Workspace) -> Workspace:
    with workspace.publishing:
        _from_format_1(workspace)
        return workspace.save(replace(workspace.settings, format=schemas.FORMAT_VERSION))


def _from_format_1(workspace: Workspace) -> None:
    """Corrections and tombstones gain their picture, which the stored photos know."""
    tables = workspace.corrections, workspace.tombstones
    photo_ids = {
        photo_id for table in tables for photo_id in table.dataset().to_table()["photo_id"].to_pylist()
    } - {None}
    pictures, people = pictures_of(workspace, photo_ids), _annotations_of(workspace, photo_ids)

    verbs = known_verbs(verb_classes(workspace.verb_classes))

    def correction(row: Row) -> Row:
        mentions = [row["mention"]] if row["mention"] else []
        beside = names_beside(row["box"], people.get(row["photo_id"], [])) if row["box"] else []
        return _normalised(row, verbs) | {
            "picture": pictures.get(row["photo_id"]),
            "mentions": mentions,
            "companions": beside,
        }

    if workspace.tombstones.files() or workspace.settings.skips_no_mining:
        workspace.erasure_mark.touch()  # Format 1 kept the descriptors of photos that it no longer used.
    _rewrite(workspace.corrections, correction)
    _rewrite(
        workspace.tombstones, lambda row: row | {"picture": pictures.get(row["photo_id"]), "is_spared": False}
    )


def _normalised(correction: Row, verbs: Verbs) -> Row:
    """Format 1 stored names and verbs as they were typed."""
    name = correction["name"]
    if correction["action"] == "name" and (is_no_value(name) or is_nobody(name)):
        # A face keeps the model's name where a table's cell said nothing.
        return correction | (
            {"action": "nobody", "name": None} if is_nobody(name) else {"action": "not_name"}
        )
    names = {key: text.title() for key in ("name", "into") if (text := correction[key]) and text.islower()}
    return correction | names | {"verb": correction["verb"] and verb_of(correction["verb"], verbs)}


def _annotations_of(workspace: Workspace, photo_ids: set[str]) -> dict[str, list[Row]]:
    people: dict[str, list[Row]] = {}
    if has_result(workspace):
        annotations = dataset(current_result(workspace) / "annotations.parquet", schemas.ANNOTATIONS)
        wanted = pc.field("photo_id").isin(pa.array(photo_ids, pa.string()))
        for row in annotations.to_table(filter=wanted).to_pylist():
            people.setdefault(row["photo_id"], []).append(row)
    return people


def _rewrite(table: Parts, upgraded: Callable[[Row], Row]) -> None:
    """Replaces each part that lacks a column."""
    for part in table.files():
        if not set(table.schema.names) <= set(pq.read_schema(part).names):
            rows = [upgraded(row) for row in pq.read_table(part).to_pylist()]
            write_table(pa.Table.from_pylist(rows, table.schema), part)
