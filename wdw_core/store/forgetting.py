"""Erasing a person. The tombstone is written first, and any later learning finishes the job."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wdw_core.captions.spellings import mention_key
from wdw_core.store import schemas
from wdw_core.store.columns import mapped
from wdw_core.store.drafts import uncorrected
from wdw_core.store.parts import ROW_GROUP, dataset, write_table
from wdw_core.store.publishing import drop_earlier_results, publish
from wdw_core.store.results import Summary
from wdw_core.store.rows import BOX, Row, box_of
from wdw_core.store.traces import Traces
from wdw_core.store.verdicts import Tombstones, without_forgotten
from wdw_core.store.workspace import Workspace


def bury(workspace: Workspace, traces: Traces) -> None:
    spellings = [{"spelling": spelling} for spelling in traces.spellings]
    workspace.tombstones.append([*spellings, *traces.named_faces, *traces.other_faces, *traces.captions])


def publish_unless_forgotten(workspace: Workspace, draft: Path, learning: dict[str, Any]) -> Summary | None:
    """If the draft gives new faces a forgotten name, buries them instead, and it must be made again."""
    spellings = Tombstones.read(workspace).spellings
    if spellings and _bury_newcomers(workspace, draft, spellings):
        return None
    summary = publish(workspace, draft, learning)
    if spellings:
        drop_earlier_results(workspace)
    return summary


def _bury_newcomers(workspace: Workspace, draft: Path, spellings: set[int]) -> bool:
    def forgotten(table: str, columns: list[str]) -> list[Row]:
        rows = pq.read_table(uncorrected(draft, table), columns=["photo_id", "mention", "name", *columns])
        hits = [
            mapped(rows[key], lambda text: mention_key(text) in spellings, pa.bool_())
            for key in ("mention", "name")
        ]
        return [row | {"spelling": row["mention"]} for row in rows.filter(pc.or_(*hits)).to_pylist()]

    faces = [row | {"box": box_of(row)} for row in forgotten("annotations", list(BOX))]
    if faces:
        workspace.tombstones.append([*faces, *forgotten("pairs", [])])
    return bool(faces)


def erase(workspace: Workspace) -> None:
    """Removes what the tombstones cover from every face model's descriptors, and from the corrections."""
    tombstones = Tombstones.read(workspace)
    if not tombstones.spellings:
        return
    buried = pc.field("photo_id").isin(pa.array(tombstones.faces.keys(), pa.string()))
    for path in workspace.root.glob("stages/photos-*/.*.draft"):
        path.unlink()
    for part in workspace.root.glob("stages/photos-*/*.parquet"):
        if part.parent.name.endswith("-failures"):
            continue
        rows = dataset(part, schemas.PHOTOS).to_table(filter=buried).to_pylist()
        blanked = [without_forgotten(row, tombstones) for row in rows]
        if blanked != rows:
            rest = dataset(part, schemas.PHOTOS).to_table(filter=~buried)
            table = pa.concat_tables([rest, pa.Table.from_pylist(blanked, schemas.PHOTOS)])
            write_table(table.sort_by("photo_id"), part, ROW_GROUP)
    with workspace.publishing:
        for part in workspace.corrections.folder.glob("*.parquet"):
            rows = pq.read_table(part).to_pylist()
            kept = [row for row in rows if not _is_about_forgotten(row, tombstones)]
            if kept != rows:
                write_table(pa.Table.from_pylist(kept, schemas.CORRECTIONS), part)


def erase_pictures(workspace: Workspace) -> None:
    """Our contact sheets go whole: anyone may be in their background."""
    shutil.rmtree(workspace.root / "bags" / "pictures", ignore_errors=True)
    if (path := workspace.prefect_home / "prefect.db").exists():
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            for table in ("artifact", "artifact_collection"):
                database.execute(f"DELETE FROM {table} WHERE type = 'image'")
            # Deleted rows linger in free pages and in the log.
            database.execute("VACUUM")
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _is_about_forgotten(correction: Row, tombstones: Tombstones) -> bool:
    if correction["box"] and tombstones.erased(correction["photo_id"], [correction["box"]]):
        return True
    return any(
        mention_key(name) in tombstones.spellings for name in (correction["name"], correction["into"]) if name
    )
