import json
import shutil
from dataclasses import replace
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wdw
from support.results import NEWS, invoke, published
from support.workspaces import Shot, add, label, learned, portraits
from wdw_core.errors import WdwError
from wdw_core.ingest.documents import list_source, merge_documents
from wdw_core.ingest.removal import plan_removal, remove
from wdw_core.ingest.stages import Identify
from wdw_core.store.review.forget import find_to_forget, publish_without
from wdw_core.workspace.opening import writing

BLAIR, MERKEL, PUTIN = "Tony Blair", "Angela Merkel", "Vladimir Putin"
SHOTS = [*portraits(1, BLAIR, 4), *portraits(2, MERKEL, 4), Shot("both.jpg", [1, 2], [MERKEL, BLAIR])]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return learned(tmp_path_factory.mktemp("first") / "workspace", SHOTS)


@pytest.fixture
def opened(first, tmp_path):
    return wdw.open(shutil.copytree(first.root, tmp_path / "workspace", symlinks=True))


def answers(opened, folder, *options):
    folder.mkdir()
    queries = (
        ["search", "blair", "--json"],
        ["count", "--csv", "--share"],
        ["search", "--where", "party=A", "--json"],
    )
    printed = [invoke(opened.storage, *query, *options).stdout for query in queries]
    for format in ("csv", "coco"):
        invoke(opened.storage, "export", "--format", format, "--output", folder / format, *options)
    return printed, (folder / "csv").read_text(), json.loads((folder / "coco").read_text())["annotations"]


def changes(table):
    return [(row["change"], row["file_name"], row["former_name"], row["name"]) for row in table.to_pylist()]


def forget(opened, name):
    publish_without(opened.storage, find_to_forget(opened.storage, name))
    label(opened.storage)


def test_a_snapshot_answers_the_same_whatever_happens_to_the_workspace(opened, tmp_path):
    (roster := tmp_path / "roster.csv").write_text(f"name,party\n{BLAIR},A\n")
    opened.roster(roster)
    before = answers(opened, tmp_path / "before")
    invoke(opened.storage, "snapshot", "2027-01")

    roster.write_text(f"name,party\n{MERKEL},A\n")
    opened.roster(roster)
    opened.merge(BLAIR, "Anthony Blair")
    remove(opened.storage, plan_removal(opened.storage, ["both.jpg"]))
    label(add(opened.path, [*SHOTS[:-1], *portraits(3, PUTIN, 3)], faces="dlib", shift=10))
    moved = wdw.open(opened.path.rename(tmp_path / "moved"))

    assert answers(moved, tmp_path / "after", "--snapshot", "2027-01") == before
    assert answers(moved, tmp_path / "now") != before
    assert moved.count(snapshot="2027-01") == wdw.open(moved, snapshot="2027-01").count() != moved.count()
    [kept] = moved.snapshots().to_pylist()
    assert (
        f"result `{kept['result_id']}`, kept as `2027-01`" in (tmp_path / "after" / "csv.card.md").read_text()
    )


def test_a_snapshot_cannot_be_changed_or_replaced(opened):
    kept = opened.snapshot("kept")
    for change in (lambda: kept.merge(BLAIR, MERKEL), lambda: label(kept.storage), kept.audit, kept.diff):
        with pytest.raises(WdwError, match="kept is a snapshot"):
            change()
    with pytest.raises(WdwError, match="already has"):
        opened.snapshot("kept")
    with pytest.raises(WdwError, match="inside the workspace"):
        kept.export(opened.path / "export.csv")
    with pytest.raises(WdwError, match=r"no snapshot called 'other'\. It has kept"):
        opened.search(snapshot="other")
    opened.delete_snapshot("kept")
    assert not len(opened.snapshots())
    assert not list(opened.path.rglob("kept"))


@pytest.mark.parametrize("name", ["", "..", "../up", "a/b", ".hidden", "Current", "x" * 61, "a\nb"])
def test_a_snapshots_name_is_no_path(first, name):
    opened = wdw.open(first.root)
    for attempt in (opened.snapshot, opened.delete_snapshot):
        with pytest.raises(WdwError):
            attempt(name)


def test_forgetting_reaches_into_snapshots_even_for_removed_photos_and_they_say_so(opened, tmp_path):
    kept = opened.snapshot("kept")
    assert len(kept.search(name=BLAIR)) == 5
    remove(opened.storage, plan_removal(opened.storage, ["both.jpg"]))
    label(opened.storage)
    forget(opened, BLAIR)

    assert kept.count()["name"].to_pylist() == [MERKEL]
    assert kept.count()["publications"].to_pylist() == [kept.summary().named] == [5]
    for path in filter(lambda path: path.is_file(), (opened.path / "snapshots").rglob("*.parquet")):
        for row in pq.read_table(path).to_pylist():
            assert row.get("name") != BLAIR, path
    assert not len(opened.diff())
    described = [
        row["photo_id"] for row in kept.storage.photos.read().to_pylist() if row["persons"][0]["face"]
    ]
    assert sorted(described) == sorted(shot.photo_id for shot in SHOTS[4:-1])

    done = invoke(
        opened.storage, "export", "--snapshot", "kept", "--format", "csv", "--output", tmp_path / "a"
    )
    assert "`wdw forget` erased personal data" in done.stderr
    assert "`wdw forget` erased personal data" in (tmp_path / "a.card.md").read_text()
    with pytest.warns(UserWarning, match="no longer as it was taken"):
        wdw.open(opened, snapshot="kept")


def test_somebody_who_is_left_only_in_a_snapshot_can_be_forgotten(opened):
    kept = opened.snapshot("kept")
    theirs = [shot.file_name for shot in SHOTS if BLAIR in shot.mentions]
    remove(opened.storage, plan_removal(opened.storage, theirs))
    label(opened.storage)
    forget(opened, BLAIR)
    assert kept.count()["name"].to_pylist() == [MERKEL]
    assert sum(bool(row["persons"][0]["face"]) for row in kept.storage.photos.read().to_pylist()) == 4
    with pytest.raises(WdwError, match="Nobody is named"):
        forget(opened, PUTIN)


def test_tombstones_of_those_who_are_not_in_a_snapshot_leave_it_alone(opened):
    forget(opened, BLAIR)
    kept = opened.snapshot("kept")
    before = kept.search(), kept.storage.photos.read()
    label(add(opened.path, portraits(3, PUTIN, 3)))
    forget(opened, PUTIN)
    remove(opened.storage, plan_removal(opened.storage, [SHOTS[4].file_name]))
    label(opened.storage)
    label(add(opened.path, [Shot("later.jpg", [1], [BLAIR])]))
    assert (kept.search(), kept.storage.photos.read(), kept.notice) == (*before, None)


def test_forgetting_finds_them_in_a_snapshot_under_a_name_that_was_taken_back(opened):
    opened.merge(BLAIR, "The Premier")
    kept = opened.snapshot("kept")
    opened.undo()
    remove(opened.storage, plan_removal(opened.storage, ["both.jpg"]))
    (opened.path / "snapshots" / "notes").mkdir()
    label(opened.storage)
    forget(opened, BLAIR)
    assert kept.count()["name"].to_pylist() == [MERKEL]


def test_the_last_runs_changes_have_the_others_in_a_forgotten_persons_photo(opened):
    label(add(opened.path, [Shot("beside.jpg", [1, 3], [BLAIR])]))
    forget(opened, BLAIR)
    label(add(opened.path, portraits(3, PUTIN, 4)))
    assert ("changed_name", "beside.jpg", None, PUTIN) in changes(opened.diff())


def test_a_run_that_left_no_record_is_not_said_to_have_changed_nothing(opened):
    opened.storage.result.changes.path.unlink()
    with pytest.raises(WdwError, match="no record"):
        opened.diff()


def test_a_snapshot_may_be_renamed_or_copied_out(opened, tmp_path):
    folder = opened.snapshot("kept").path.rename(opened.path / "snapshots" / "paper")
    assert opened.snapshots()["name"].to_pylist() == ["paper"]
    copy = wdw.open(shutil.copytree(folder, tmp_path / "archive" / "paper"))
    assert copy.export(tmp_path / "all.csv").persons == 10


def test_the_id_follows_inputs_corrections_and_settings_and_nothing_else(opened, tmp_path):
    def result_id():
        return opened.summary().result_id

    start = result_id()
    assert learned(tmp_path / "twin", SHOTS[::-1]).result.summary.result_id == start
    label(opened.storage, options=None)
    assert result_id() == start
    opened.correct("both.jpg", 0, nobody=True)
    corrected = result_id()
    opened.undo()
    assert result_id() == start
    label(opened.storage, type(opened.summary().options)(min_name_count=2))
    other_settings = result_id()
    label(add(opened.path, portraits(3, PUTIN, 1)))
    assert len({start, corrected, other_settings, result_id()}) == 4


def test_the_last_runs_changes_outlast_corrections_until_the_next_run(opened):
    assert opened.summary().changes == {"new_photo": 9, "new_person": 2}
    label(add(opened.path, [Shot("stranger.jpg", [3], [])]))
    label(add(opened.path, later := portraits(3, PUTIN, 4)))
    opened.correct("both.jpg", 0, nobody=True)
    assert changes(opened.diff()) == [
        *(("new_photo", shot.file_name, None, None) for shot in later),
        ("new_person", None, None, PUTIN),
        ("changed_name", "stranger.jpg", None, PUTIN),
    ]
    printed = invoke(opened.storage, "diff", "--limit", 2).stdout
    assert "The last run: 4 new photos, 1 new person, 1 face with a changed name." in printed
    assert "stranger.jpg" in printed
    label(opened.storage)
    assert "no changes" in invoke(opened.storage, "diff").stdout


def test_a_diff_between_snapshots_goes_by_face_and_by_person(opened):
    opened.snapshot("a")
    label(add(opened.path, SHOTS, faces="dlib", shift=10))
    assert changes(opened.diff("a")) == []
    opened.merge(BLAIR, "Anthony Blair")
    opened.correct("both.jpg", 1, name=PUTIN)
    remove(opened.storage, plan_removal(opened.storage, [SHOTS[0].file_name]))
    label(opened.storage)
    assert changes(opened.diff()) == []  # No record is kept of what was removed.
    opened.snapshot("b")
    assert changes(opened.diff("a", "b")) == [
        ("removed_photo", SHOTS[0].file_name, None, None),
        ("new_person", None, None, PUTIN),
        ("respelt_person", None, BLAIR, "Anthony Blair"),
        ("changed_name", "both.jpg", MERKEL, PUTIN),
    ]
    assert opened.diff("b", "a")["change"].to_pylist()[:2] == ["new_photo", "gone_person"]


def test_a_document_keeps_the_day_on_which_it_first_came_in(demo_workspace):
    workspace = wdw.open(demo_workspace).storage
    documents = workspace.documents.read().to_pylist()
    assert (
        {row["added"] for row in documents}
        == set(wdw.open(demo_workspace).search()["added"].to_pylist())
        != {None}
    )
    days = [date(2020, 1, 1), None]  # The first release stored no day.
    kept = [row | {"added": day} for row, day in zip(documents, days, strict=False)]
    workspace.documents.write(pa.Table.from_pylist(kept, workspace.documents.schema).to_batches())
    with writing(demo_workspace) as held:
        list_source(held, source := documents[0]["source"])
        (stage := Identify(held)).run(range(stage.plan()))
        merge_documents(held, [source])
    first, second, *new = workspace.documents.read()["added"].to_pylist()
    assert [first, second] == days
    assert min(new) >= documents[0]["added"]


def test_a_data_set_from_a_snapshot_obeys_what_has_been_forbidden_since(tmp_path):
    opened = wdw.open(published(tmp_path, NEWS).root)
    kept = opened.snapshot("kept")
    before = kept.export(tmp_path / "before", "dataset").persons
    published(tmp_path, [replace(NEWS[2], details={"mining_forbidden": True})])
    assert kept.export(tmp_path / "after", "dataset").persons == before - 2


def test_a_snapshots_sidecars_stay_the_same_after_a_correction_and_a_move_of_the_crawl(tmp_path):
    def sidecar(folder):
        kept.export(tmp_path / folder, "xmp", min_confidence=0)
        [path] = (tmp_path / folder).glob("*.xmp")
        return path.name, path.read_bytes()

    opened = wdw.open(published(tmp_path, NEWS[2:3]).root)
    kept, documents = opened.snapshot("kept"), opened.storage.documents
    before = sidecar("before")
    opened.correct("handshake.jpg", 0, name=BLAIR)
    [row] = documents.read().to_pylist()
    row["location"] = str(shutil.move(row["location"], tmp_path / "moved.jpg"))
    documents.write(pa.Table.from_pylist([row], documents.schema).to_batches())
    assert sidecar("after") == before
