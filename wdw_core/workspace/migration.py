"""Brings a workspace of an earlier format up to this one. It needs no photo, and can be cut short."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from wdw_core.captions.lexicon import known_verbs
from wdw_core.text.typed import is_no_value, is_nobody
from wdw_core.text.verb_classes import verb_classes
from wdw_core.text.verb_forms import Verbs, verb_of
from wdw_core.workspace import schemas
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.links import link_tree
from wdw_core.workspace.permissions import close_to_others
from wdw_core.workspace.pictures import pictures_of
from wdw_core.workspace.results import Result
from wdw_core.workspace.rows import Row, names_beside
from wdw_core.workspace.tables import RESULT_ROW_GROUP, Parts, StoredTable, dataset, write_table


def migrate(workspace: Workspace) -> Workspace:
    with workspace.publishing:
        close_to_others(workspace.root)
        _from_format_1(workspace)
        for part in _outdated(workspace.files):
            part.unlink()  # The next run reads those files again, for their face regions.
        if (documents := workspace.documents).path.is_file():
            documents.write(documents.dataset().to_batches())  # They gain empty columns, and become parts.
        if workspace.has_result:
            _add_empty_columns(workspace.result)
            if not (kept := workspace.result.documents.path).exists():
                shutil.rmtree(draft := kept.with_name(".documents.draft"), ignore_errors=True)
                link_tree(workspace.documents.path, draft)
                draft.rename(kept)
        return workspace.save(replace(workspace.settings, format=schemas.FORMAT_VERSION))


def _from_format_1(workspace: Workspace) -> None:
    """Corrections and tombstones gain their picture, which the stored photos know."""
    photo_ids = {*workspace.corrections.distinct("photo_id"), *workspace.tombstones.distinct("photo_id")}
    pictures = pictures_of(workspace, photo_ids)
    people = workspace.result.annotations.by_photo(photo_ids) if workspace.has_result else {}
    verbs = known_verbs(verb_classes(workspace.verb_classes, translated=False))

    def correction(row: Row) -> Row:
        mentions = [row["mention"]] if row["mention"] else []
        beside = names_beside(row["box"], people.get(row["photo_id"], [])) if row["box"] else []
        return _normalised(row, verbs) | {"mentions": mentions, "companions": beside}

    if workspace.tombstones.files() or workspace.settings.skips_no_mining:
        workspace.erasure_mark.touch()  # Format 1 kept the descriptors of photos that it no longer used.
    _rewrite(workspace.corrections, lambda row: correction(row) | {"picture": pictures.get(row["photo_id"])})
    _rewrite(
        workspace.tombstones, lambda row: row | {"picture": pictures.get(row["photo_id"]), "is_spared": False}
    )


def _add_empty_columns(result: Result) -> None:
    """The annotations and pairs gain the columns that the next learning fills."""
    for table in (result.annotations, result.pairs, *result.model_rows):
        for part in _outdated(table):
            write_table(dataset(part, table.schema).to_table(), part, RESULT_ROW_GROUP)


def _normalised(correction: Row, verbs: Verbs) -> Row:
    """Format 1 stored names and verbs as they were typed."""
    name = correction["name"]
    if correction["action"] == "name" and is_nobody(name):
        return correction | {"action": "nobody", "name": None}
    if correction["action"] == "name" and is_no_value(name):
        # Refusing "N/A" leaves the face the model's name.
        return correction | {"action": "not_name"}
    names = {key: text.title() for key in ("name", "into") if (text := correction[key]) and text.islower()}
    return correction | names | {"verb": correction["verb"] and verb_of(correction["verb"], verbs)}


def _rewrite(table: Parts, upgraded: Callable[[Row], Row]) -> None:
    for part in _outdated(table):
        rows = [upgraded(row) for row in pq.read_table(part).to_pylist()]
        write_table(pa.Table.from_pylist(rows, table.schema), part)


def _outdated(table: StoredTable) -> list[Path]:
    """The parts that lack a column."""
    return [part for part in table.files() if not {*table.schema.names} <= {*pq.read_schema(part).names}]
