"""The parts of a draft. A part is a file of one name in each table, with all the rows of its photos."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from wdw_core.pool.map_reduce import MapReduce, Report, Shared, Spread, numbered
from wdw_core.workspace import schemas
from wdw_core.workspace.links import link_file
from wdw_core.workspace.results import Result
from wdw_core.workspace.spans import part_name
from wdw_core.workspace.tables import (
    RESULT_ROW_GROUP,
    StoredTable,
    dataset,
    is_among,
    worth_merging,
    write_table,
)

_FULL_PRINTS_BYTES = 2_000_000
"""A part whose prints have this size is about a whole shard, and is merged no further."""


def write_draft_part(draft: Result, label: str, tables: list[pa.Table]) -> None:
    """Takes the rows of `_tables`, sorted by photo. A retried task writes the same files again."""
    *_, problems, prints = tables
    name = part_name(prints["photo_id"], f"{draft.folder.name}{label}")
    for rows, table in zip(tables, _tables(draft), strict=True):
        write_table(rows, table.path / name, RESULT_ROW_GROUP)
    write_table(problems.select(schemas.SKIPPED.names), draft.skipped.path / name)


def keep_parts(steps: MapReduce, earlier: Result, draft: Result, changed: Shared, written: Spread) -> None:
    """Adds the earlier result's parts to the draft, without the photos that it has `written` or lost."""
    small = worth_merging(parts := earlier.prints.files(), _FULL_PRINTS_BYTES)
    groups = [
        [part.name for part in group] for group in (small, *([part] for part in parts if part not in small))
    ]
    if groups := list(filter(None, groups)):
        gone = steps.reduce(_union, changed, written)
        steps.map(_keep, earlier, draft, steps.share(groups), numbered(len(groups)), gone)


def _tables(result: Result) -> list[StoredTable]:
    return [*result.model_rows, result.problems, result.prints]


def _union(changed: pa.Array, written: Iterable[pa.Array]) -> pa.Array:
    return pa.concat_arrays([changed, *written]).unique()


def _keep(earlier: Result, draft: Result, groups: list[list[str]], number: int, gone: pa.Array) -> Report:
    names, is_gone = groups[number], is_among("photo_id", gone)

    def files(table: StoredTable) -> list[Path]:
        return [table.path / name for name in names]

    if len(names) > 1 or dataset(files(earlier.prints), schemas.PRINTS).count_rows(filter=is_gone):
        kept = (dataset(files(table), table.schema).to_table(filter=~is_gone) for table in _tables(earlier))
        write_draft_part(draft, f"k{number}", [rows.sort_by("photo_id") for rows in kept])
    else:
        for old, new in zip(
            (*_tables(earlier), earlier.skipped), (*_tables(draft), draft.skipped), strict=True
        ):
            (target := new.path / names[0]).unlink(missing_ok=True)  # This may be a retry.
            link_file(old.path / names[0], target)
    return Report(None)
