"""Writes a result's corrected tables. A part is written only if something that bears on it has changed.

The result keeps a record of the overlay's effects. The next one compares its own effects with those, looks up
the parts that hold the photos and people that differ, and links all others.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq

from wdw_core.atomic import replacing
from wdw_core.keys import key_of
from wdw_core.learning.overlay import Overlay
from wdw_core.workspace.links import link_file, new_name
from wdw_core.workspace.results import Result
from wdw_core.workspace.tables import RESULT_ROW_GROUP, dataset, write_table

_THREADS = 2


@dataclass(frozen=True)
class Effects:
    """Keys of what the overlay does."""

    photos: dict[str, str] = field(default_factory=dict)
    people: dict[str, str] = field(default_factory=dict)
    forgetting: str = ""
    doubts: dict[str, str] = field(default_factory=dict)
    """By uncorrected part."""
    parts: dict[str, str] = field(default_factory=dict)
    """The name of the corrected part that was made from each uncorrected one."""

    @classmethod
    def of(cls, result: Result | None) -> Self:
        return cls(**json.loads(result.effects.read_bytes())) if result and result.effects.exists() else cls()


def write_corrected(overlay: Overlay, result: Result, earlier: Result | None) -> None:
    before, now = (
        Effects.of(earlier),
        Effects(overlay.photo_keys(), overlay.people_keys(), overlay.forgetting),
    )
    parts = [part.name for part in result.uncorrected.annotations.files()]
    reused = {part for part in parts if part in before.parts and before.forgetting == now.forgetting}
    for part in parts:
        is_same = part in reused and before.people == now.people
        now.doubts[part] = before.doubts[part] if is_same else _doubts_key(overlay, result, part)
    reused = {part for part in reused if before.doubts[part] == now.doubts[part]}
    if reused:
        reused -= _holding(
            result, _differing(before.photos, now.photos), _differing(before.people, now.people)
        )
    for part in reused:
        assert earlier
        now.parts[part] = _link(earlier, before.parts[part], result)
    others = [part for part in parts if part not in reused]
    with ThreadPoolExecutor(_THREADS) as threads:
        now.parts.update(zip(others, threads.map(partial(_write, overlay, now, result), others), strict=True))
    with replacing(result.effects) as draft:
        draft.write_text(json.dumps(vars(now)))


def _differing(before: dict[str, str], now: dict[str, str]) -> set[str]:
    return {key for key, _ in before.items() ^ now.items()}


def _holding(result: Result, photo_ids: set[str], name_ids: set[str]) -> set[str]:
    """The parts with a row of one of these photos or people."""
    parts: list[Path] = []
    for table in result.model_rows:
        parts += [*table.parts_with(photo_ids), *table.parts_with(name_ids, "name_id")]
    return {part.name for part in parts}


def _doubts_key(overlay: Overlay, result: Result, part: str) -> str:
    """Empty if the part's doubts stay as they are."""
    if not overlay.changes_names:
        return ""
    reasons = sorted(_column(result, part, "doubt").unique().drop_null().to_pylist())
    changed = [(reason, new) for reason in reasons if (new := overlay.corrected_doubt(reason)) != reason]
    return key_of(changed) if changed else ""


def _column(result: Result, part: str, column: str) -> pa.Array:
    """From all the model's tables that have it."""
    tables = (table for table in result.model_rows if column in table.schema.names)
    parts = [dataset(table.path / part, table.schema).to_table([column]) for table in tables]
    return pa.concat_tables(parts)[column].combine_chunks()


def _write(overlay: Overlay, effects: Effects, result: Result, part: str) -> str:
    if effects.doubts[part] or overlay.may_change(partial(_column, result, part)):
        rows = [pq.read_table(table.path / part) for table in result.model_rows]
        if (corrected := list(overlay.apply(*rows))) != rows[:2]:
            name = f"{part.removesuffix('.parquet')}-{new_name()}.parquet"
            targets = (result.annotations, result.pairs)
            for new, old, source, target in zip(corrected, rows, result.model_rows, targets, strict=False):
                if new == old:
                    link_file(source.path / part, target.path / name)
                else:
                    write_table(new, target.path / name, RESULT_ROW_GROUP)
            return name
    return _link(result.uncorrected, part, result)


def _link(source: Result, name: str, result: Result) -> str:
    link_file(source.annotations.path / name, result.annotations.path / name)
    link_file(source.pairs.path / name, result.pairs.path / name)
    return name
