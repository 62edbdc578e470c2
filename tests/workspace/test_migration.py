"""A workspace that the release of format 1 wrote: see write_format_1.py."""

import json
import os
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from support.commands import table
from support.results import invoke
from support.workspaces import Shot, column, label, seen_in
from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.log import history
from wdw_core.errors import WdwError
from wdw_core.workspace import schemas
from wdw_core.workspace.opening import open_workspace
from wdw_core.workspace.rows import photo_row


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
    workspace = open_workspace(root)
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


def test_a_read_only_copy_is_searched_as_it_is(root, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    workspace = open_workspace(root)
    rows = [json.loads(line) for line in invoke(workspace, "search", "laura", "--json").stdout.splitlines()]
    assert [(row["name"], row["face_group"]) for row in rows] == [("Laura Bush", None)]
    assert json.loads((root / "workspace.json").read_text())["format"] == 1
    for command in (["snapshot", "kept"], ["audit"], ["correct", "family.jpg", "--person", 0, "--nobody"]):
        with pytest.raises(WdwError, match="read-only"):
            invoke(workspace, *command)


@pytest.mark.parametrize("learns", [True, False])
def test_corrections_the_merge_the_undo_and_the_tombstones_hold_after_learning(root, learns):
    before, workspace = labels(root), open_workspace(root)
    if not learns:  # Otherwise the tombstones would make it learn.
        workspace.erasure_mark.unlink()
        label(workspace, options=None)
    label(workspace) if learns else label(workspace, options=None)
    assert workspace.result.summary.learning.get("applied", False) != learns
    mended = {"Clapping.": "clap", "gerhard schroeder": "Gerhard Schroeder"}
    assert labels(root) == [[mended.get(cell, cell) for cell in row] for row in before] != before
    assert column(workspace, "family.jpg") == ["George W. Bush", "Laura Bush"]
    assert column(workspace, "summit.jpg") == [None, "Angela Merkel"]
    assert column(workspace, "crowd.jpg", "verb") == ["clap", None]


def test_a_split_takes_its_merge_back_before_any_learning(root):
    workspace = open_workspace(root)
    invoke(workspace, "split", "Chancellor Schroder")
    assert "Chancellor Schroder" in {row["name"] for row in table(root)}


def test_old_corrections_and_tombstones_follow_their_pictures(root):
    workspace = open_workspace(root)
    family, summit = (
        photo_row(seen_in(Shot(name, [1, 2], []))) | {"photo_id": f"rated {name}"}
        for name in ("family.jpg", "summit.jpg")
    )
    workspace.photos.append([family])
    decisions = Decisions.read(workspace)
    assert [entry.name for entry in decisions.by_photo["rated family.jpg"]] == ["Laura Bush"]
    assert [face["face"] is None for face in decisions.tombstones.without_forgotten(summit)["persons"]] == [
        True,
        False,
    ]


def test_a_migration_that_was_cut_short_is_finished(root):
    settings, part = root / "workspace.json", next((root / "corrections.parquet").iterdir())
    old = {path: path.read_bytes() for path in (settings, part)}
    whole = history(open_workspace(root))
    for path, data in old.items():
        path.write_bytes(data)
    assert history(open_workspace(root)) == whole
    assert pq.read_schema(part).names == schemas.CORRECTIONS.names
