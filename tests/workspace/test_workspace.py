import json
import shutil

import duckdb
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.commands import table, wdw
from support.workspaces import Shot, add, column, label, learned, portraits, seen_in
from wdw_core.errors import WdwError
from wdw_core.keys import key_of
from wdw_core.model.options import METHODS, LearningOptions
from wdw_core.store.drawing import sample_sheet
from wdw_core.store.recognizer import Recognizer
from wdw_core.workspace.opening import open_or_create, open_workspace, writing
from wdw_core.workspace.spans import KeyRange, key_ranges
from wdw_core.workspace.tables import Parts

SHOTS = [
    *portraits(1, "Tony Blair", 4),
    *portraits(2, "Angela Merkel", 1),
    Shot("empty.jpg", [], ["Tony Blair"]),
]


@given(st.integers(1, 300), st.text())
def test_each_key_lies_in_one_span(count, text):
    assert sum(span.start <= key_of(text) < span.stop for span in key_ranges(count)) == 1


def test_compaction_keeps_every_row(tmp_path):
    parts = Parts(tmp_path, pa.schema([("key", pa.string())]))
    keys = [key_of(number) for number in range(20)]
    for key in keys:
        parts.append([{"key": key}])
    parts.compact()

    assert len(list(tmp_path.iterdir())) == 1
    assert parts.read(KeyRange())["key"].to_pylist() == sorted(keys)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "shots", [SHOTS, SHOTS[-1:], [Shot("a.jpg", [1], [])]], ids=["some", "no face", "no name"]
)
def test_every_method_learns_applies_and_recognises_whatever_the_corpus(tmp_path, method, shots):
    workspace = label(add(tmp_path, shots), LearningOptions(method))
    label(add(tmp_path, [Shot("new.jpg", [1, 5], ["Tony Blair"], ["wave"])]), options=None)
    rows = Recognizer(workspace).label("photo", seen_in(Shot("unseen.jpg", [1, 9], [])))

    assert len(table(tmp_path)) == sum(len(shot.faces) for shot in shots) + 2
    if shots is SHOTS and method != "random":
        assert column(workspace, "new.jpg") == [row["name"] for row in rows] == ["Tony Blair", None]


def test_the_papers_restrictions_leave_rare_names_and_easy_documents_out(tmp_path):
    workspace = add(
        tmp_path, [*SHOTS, Shot("two.jpg", [1], ["Tony Blair", "Jacques Chirac"], ["wave", None])]
    )
    label(workspace, LearningOptions(min_name_count=3, min_verb_count=2))
    assert {(row["name"], row["verb"]) for row in table(tmp_path)} == {("Tony Blair", None), (None, None)}
    label(workspace, LearningOptions(subset="multiple"))
    assert [row["file_name"] for row in table(tmp_path) if row["name"]] == ["two.jpg"]


def test_a_photo_with_no_face_is_reported_and_its_names_kept(tmp_path):
    learned(tmp_path, SHOTS)
    assert [(row["file_name"], row["reason"]) for row in table(tmp_path, "skipped")] == [
        ("empty.jpg", "no_face")
    ]
    assert duckdb.sql(f"SELECT count(*), count(person) FROM '{tmp_path}/pairs.parquet'").fetchall() == [
        (6, 5)
    ]


def test_a_copy_that_lost_its_links_still_works(tmp_path):
    before = table(learned(tmp_path / "first", SHOTS).root)
    copy = open_workspace(shutil.copytree(tmp_path / "first", tmp_path / "copy"))
    shutil.rmtree(tmp_path / "first")
    assert table(copy.root) == table(label(copy).root) == before


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "workspace.json").write_text(json.dumps({"format": 99, "novelty": 1}))
    assert "Upgrade" in wdw("status", "--workspace", tmp_path, succeeds=False).stderr


def test_a_folder_of_other_files_is_not_taken_over(tmp_path):
    (tmp_path / "scratch").mkdir()
    with pytest.raises(WdwError, match="other files"), writing(tmp_path, create=True):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["scratch"]


def test_a_second_run_is_refused(tmp_path):
    with writing(tmp_path, create=True):
        assert "Another run" in wdw("learn", "--workspace", tmp_path, succeeds=False).stderr


def test_another_face_model_needs_learning(tmp_path):
    learned(tmp_path, SHOTS)
    with pytest.raises(WdwError, match="other face descriptors"):
        label(add(tmp_path, SHOTS, faces="dlib"), options=None)


def test_a_crawl_that_names_nobody_has_no_contact_sheet(tmp_path):
    assert sample_sheet(learned(tmp_path, [Shot("a.jpg", [1], [])])) is None


@pytest.mark.parametrize(
    ("archive", "is_read"), [("s3://b/a.tar.gz", False), ("s3://b/a.tar", True), ("/crawl/a.tgz", True)]
)
def test_the_contact_sheet_fetches_no_compressed_tar(tmp_path, monkeypatch, archive, is_read):
    workspace, asked = learned(tmp_path, SHOTS), []
    rows = [row | {"location": f"{archive}//#tar:0:512:9"} for row in workspace.documents.read().to_pylist()]
    workspace.documents.write(pa.Table.from_pylist(rows, workspace.documents.schema).to_batches())
    monkeypatch.setattr("wdw_core.ingest.photos.read_photo", lambda location: asked.append(location) or b"")
    sample_sheet(workspace)
    assert bool(asked) == is_read


@pytest.mark.parametrize("exists", [False, True])
def test_a_new_workspace_is_closed_to_other_users(tmp_path, exists):
    if exists:
        (tmp_path / "workspace").mkdir(0o755)
    assert open_or_create(tmp_path / "workspace").root.stat().st_mode & 0o077 == 0
