"""A draft, with the corrections of the moment laid over it, becomes the result by one atomic switch."""

import json
import os
import shutil
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from wdw_core.captions.verbs import verb_classes
from wdw_core.keys import key_of
from wdw_core.store import schemas
from wdw_core.store.annotations import Tables
from wdw_core.store.drafts import link_tree, new_name, uncorrected
from wdw_core.store.models import StoredModel
from wdw_core.store.overlay import Overlay
from wdw_core.store.parts import RESULT_ROW_GROUP, dataset, replacing, write_table
from wdw_core.store.results import CURRENT, SUMMARY, TABLES, Summary, current_result, read_summary
from wdw_core.store.sql import connect
from wdw_core.store.verdicts import Rulings
from wdw_core.store.workspace import Workspace


def publish(workspace: Workspace, draft: Path, learning: dict[str, Any]) -> Summary:
    """Adds what belongs to no shard."""
    unread = dataset(workspace.unread, schemas.SKIPPED).to_table()
    write_table(unread, draft / "skipped.parquet" / f"unread-{draft.name}.parquet")
    documents = dataset(workspace.documents, schemas.DOCUMENTS)
    with connect(
        documents=documents, skipped=dataset(draft / "skipped.parquet", schemas.SKIPPED)
    ) as database:
        [(photos, listed, forbidden)] = database.sql(
            "SELECT count(DISTINCT photo_id), count(*), count(DISTINCT photo_id) FILTER (mining_forbidden)"
            " FROM documents"
        ).fetchall()
        skipped = database.sql(
            "SELECT reason, count(*) FROM skipped GROUP BY 1 ORDER BY 2 DESC, 1"
        ).fetchall()
    summary = Summary(
        photos, listed, 0, 0, 0, 0, dict(skipped), asdict(workspace.settings), learning, forbidden
    )
    with workspace.publishing:
        published = _publish(workspace, draft, summary)
        workspace.save()
    return published


def republish(workspace: Workspace) -> Summary:
    """The current result again, under today's corrections."""
    with workspace.publishing:
        current = current_result(workspace)
        return _publish(workspace, current, read_summary(current))


def drop_earlier_results(workspace: Workspace, but: Path | None = None) -> None:
    with workspace.publishing:
        for folder in set((workspace.root / "results").iterdir()) - {current_result(workspace), but}:
            shutil.rmtree(folder)


def _publish(workspace: Workspace, source: Path, summary: Summary) -> Summary:
    root = workspace.root
    with workspace.publishing:
        result, previous = root / "results" / new_name(), (root / CURRENT).resolve()
        for shared in ("model", "uncorrected", "skipped.parquet"):
            link_tree(source / shared, result / shared)
        _lay_over(workspace, source, result)
        with connect(annotations=dataset(result / "annotations.parquet", schemas.ANNOTATIONS)) as database:
            query = "SELECT count(*), count(name), count(verb), count(DISTINCT name_id) FROM annotations"
            [(people, named, with_verb, names)] = database.sql(query).fetchall()
        summary = replace(summary, people=people, named=named, with_verb=with_verb, names=names)
        with replacing(result / SUMMARY) as draft:
            draft.write_text(json.dumps(asdict(summary), indent=2) + "\n")
        _point(root / CURRENT, result.relative_to(root))
        for name in TABLES:
            _point(root / f"{name}.parquet", Path(CURRENT, f"{name}.parquet"))
        # The previous result stays until the next, for readers who are in the middle of it.
        drop_earlier_results(workspace, but=previous)
    return summary


def _lay_over(workspace: Workspace, source: Path, result: Path) -> None:
    """Only the parts that corrections touch anew are written. A part's name says which it has had."""
    rulings = Rulings.read(workspace)
    overlay = Overlay(
        rulings, StoredModel(result).labels_of(rulings.names), verb_classes(workspace.verb_classes)
    )
    everywhere = [
        *(merge.correction_id for merge in rulings.merges),
        *[rulings.tombstones.count] * bool(rulings.tombstones.count),
    ]
    parts = sorted(path.name for path in uncorrected(result, "annotations").iterdir())
    starts = [part.partition("-")[0] for part in parts]
    for part, start, stop in zip(parts, starts, [*starts[1:], "g"], strict=True):
        here = [entries for photo, entries in rulings.by_photo.items() if start <= photo < stop]
        rulings_here = [*everywhere, *(entry.correction_id for entries in here for entry in entries)]
        name = f"{part.removesuffix('.parquet')}-{key_of(rulings_here)[:12]}.parquet"
        tables = None
        for table in ("annotations", "pairs"):
            target = result / f"{table}.parquet" / name
            target.parent.mkdir(exist_ok=True)
            ready = source / f"{table}.parquet" / name if rulings_here else uncorrected(result, table) / part
            if ready.exists():
                os.link(ready, target)
                continue
            if tables is None:
                rows, pairs, bound = (
                    pq.read_table(uncorrected(result, t) / part) for t in ("annotations", "pairs", "bound")
                )
                tables = overlay.apply(Tables(rows, pairs), bound)
            write_table(getattr(tables, table), target, RESULT_ROW_GROUP)


def _point(link: Path, target: Path) -> None:
    draft = link.with_name(f".{link.name}.draft")
    draft.unlink(missing_ok=True)
    draft.symlink_to(target, target_is_directory=True)
    if link.is_dir() and not link.is_symlink():
        # Some ways of copying a workspace turn its links into folders.
        link.rename(link.parent / "results" / new_name())
    draft.replace(link)
