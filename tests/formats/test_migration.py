"""A workspace that the release of format 1 wrote: see write_format_1.py."""

import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from support.commands import table
from support.results import invoke
from support.workspaces import Shot, column, label, sight_of
from wdw_core.store import schemas
from wdw_core.store.corrections import history
from wdw_core.store.rows import sight_row
from wdw_core.store.verdicts import Rulings
from wdw_core.store.workspace import Workspace


@pytest.fixture
def root(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.tar.xz"), tmp_path)
    shutil.rmtree(tmp_path / "crawl")
    return tmp_path / "workspace"


def labels(root):
    columns = ("document_id", "person", "name", "name_id", "verb", "labelled_by")
    return [[row[name] for name in columns] for row in table(root)]


def test_it_opens_whole_without_its_photos(root):
    before = {name: table(root, name) for name in ("annotations", "pairs", "documents", "topics")}
    log = sorted(table(root, "corrections"), key=lambda row: row["time"])
    workspace = Workspace.open(root)
    assert json.loads((root / "workspace.json").read_text())["format"] == schemas.FORMAT_VERSION
    for name, rows in before.items():
        assert [{key: row[key] for key in rows[0]} for row in table(root, name)] == rows
    assert [(entry.correction_id, entry.time, entry.name) for entry in history(workspace)] == [
        (row["correction_id"], row["time"], row["name"]) for row in log
    ]
    assert "Laura Bush" in invoke(workspace, "search", "laura").output
    assert (
        "Merkel"
        in invoke(workspace, "search", "--topic", 0).output + invoke(workspace, "search", "--topic", 1).output
    )


@pytest.mark.parametrize("learns", [True, False])
def test_corrections_the_merge_the_undo_and_the_tombstones_hold_after_learning(root, learns):
    before, workspace = labels(root), Workspace.open(root)
    label(workspace) if learns else label(workspace, options=None)
    mended = {"Clapping.": "clap", "gerhard schroeder": "Gerhard Schroeder"}
    assert labels(root) == [[mended.get(cell, cell) for cell in row] for row in before] != before
    assert column(workspace, "family.jpg") == ["George W. Bush", "Laura Bush"]
    assert column(workspace, "summit.jpg") == [None, "Angela Merkel"]
    assert column(workspace, "crowd.jpg", "verb") == ["clap", None]


def test_old_corrections_and_tombstones_follow_their_pictures(root):
    workspace = Workspace.open(root)
    family, summit = (
        sight_row(sight_of(Shot(name, [1, 2], []))) | {"photo_id": f"rated {name}"}
        for name in ("family.jpg", "summit.jpg")
    )
    workspace.photos.append([family])
    rulings = Rulings.read(workspace)
    assert [entry.name for entry in rulings.by_photo["rated family.jpg"]] == ["Laura Bush"]
    assert [face["face"] is None for face in rulings.tombstones.without_forgotten(summit)["persons"]] == [
        True,
        False,
    ]


def test_a_migration_that_was_cut_short_is_finished(root):
    settings, part = root / "workspace.json", next((root / "corrections.parquet").iterdir())
    old = {path: path.read_bytes() for path in (settings, part)}
    whole = history(Workspace.open(root))
    for path, data in old.items():
        path.write_bytes(data)
    assert history(Workspace.open(root)) == whole
    assert pq.read_schema(part).names == schemas.CORRECTIONS.names
