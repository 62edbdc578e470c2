"""A result is a folder that is written in full, and then made current by one atomic switch."""

import json
import shutil
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from wdw_core.errors import WdwError
from wdw_core.store import schemas
from wdw_core.store.parts import dataset, replacing, write_table
from wdw_core.store.sql import connect
from wdw_core.store.workspace import Workspace

TABLES = {"annotations": schemas.ANNOTATIONS, "pairs": schemas.PAIRS, "skipped": schemas.SKIPPED}
_CURRENT = "current"
_SUMMARY = "summary.json"


@dataclass(frozen=True)
class Summary:
    photos: int
    documents: int
    people: int
    named: int
    with_verb: int
    names: int
    skipped: dict[str, int]
    settings: dict[str, Any]
    """The workspace's, when the result was made."""
    learning: dict[str, Any]
    """The options, and each iteration's objective."""


def new_result(workspace: Workspace) -> Path:
    return workspace.root / "results" / uuid.uuid4().hex[:12]


def current_result(workspace: Workspace) -> Path:
    """Resolved, so that a reader keeps to one result while the next is switched in."""
    if not (workspace.root / _CURRENT).exists():
        raise WdwError(f"{workspace.root} has no result yet. `wdw run` makes one.")
    return (workspace.root / _CURRENT).resolve()


def read_summary(result: Path) -> Summary:
    return Summary(**json.loads((result / _SUMMARY).read_bytes()))


def first_skipped(result: Path, reason: str, count: int) -> list[dict[str, str]]:
    skipped = dataset(result / "skipped.parquet", schemas.SKIPPED)
    return skipped.head(count, filter=pc.field("reason") == reason).to_pylist()


def finish(workspace: Workspace, result: Path, learning: dict[str, Any]) -> Summary:
    """Adds what belongs to no shard, and publishes."""
    unread = dataset(workspace.unread, schemas.SKIPPED).to_table()
    write_table(unread, result / "skipped.parquet" / f"unread-{result.name}.parquet")
    tables = {name: dataset(result / f"{name}.parquet", schema) for name, schema in TABLES.items()}
    documents = dataset(workspace.documents, schemas.DOCUMENTS)
    with connect(workspace.scratch / "spill", documents=documents, **tables) as database:
        [counts] = database.sql(
            "FROM (SELECT count(DISTINCT photo_id), count(*) FROM documents),"
            " (SELECT count(*), count(name), count(verb), count(DISTINCT name_id) FROM annotations)"
        ).fetchall()
        skipped = database.sql(
            "SELECT reason, count(*) FROM skipped GROUP BY 1 ORDER BY 2 DESC, 1"
        ).fetchall()
    photos, listed, people, named, with_verb, names = counts
    settings = asdict(workspace.settings)
    summary = Summary(photos, listed, people, named, with_verb, names, dict(skipped), settings, learning)
    with replacing(result / _SUMMARY) as draft:
        draft.write_text(json.dumps(asdict(summary), indent=2) + "\n")
    publish(workspace, result)
    return summary


def publish(workspace: Workspace, result: Path) -> None:
    root = workspace.root
    previous = (root / _CURRENT).resolve()
    _point(root / _CURRENT, result.relative_to(root))
    for name in TABLES:
        _point(root / f"{name}.parquet", Path(_CURRENT, f"{name}.parquet"))
    # The previous result stays until the next, for readers who are in the middle of it.
    for folder in set(result.parent.iterdir()) - {result, previous}:
        shutil.rmtree(folder)


def _point(link: Path, target: Path) -> None:
    draft = link.with_name(f".{link.name}.draft")
    draft.unlink(missing_ok=True)
    draft.symlink_to(target, target_is_directory=True)
    if link.is_dir() and not link.is_symlink():
        # Some ways of copying a workspace turn its links into folders.
        link.rename(link.parent / "results" / uuid.uuid4().hex)
    draft.replace(link)
