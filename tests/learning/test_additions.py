"""What a run that does not learn leaves alone, and what it must not."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.commands import table
from support.workspaces import Shot, Twice, add, column, label, learned, portraits
from wdw_core.learning import additions, shards
from wdw_core.learning.loop import learn
from wdw_core.store.review.forget import find_to_forget, publish_without
from wdw_core.workspace.opening import writing
from wdw_core.workspace.tables import is_among

ADA, BEN = "Ada King", "Ben Stone"
SHOTS = [*portraits(1, ADA, 6), *portraits(2, BEN, 6)]


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "_MOST_DOCUMENTS", 3)
    return learned(tmp_path, SHOTS)


def night(workspace, *shots):
    return label(add(workspace.root, shots), None)


def files(workspace):
    result = workspace.result
    tables = (result.annotations, result.pairs, result.prints)
    return {part.stat().st_ino for stored in tables for part in stored.files()}


def rows(workspace):
    return sorted(table(workspace.root), key=lambda row: (row["document_id"], row["person"]))


def test_new_photos_add_one_part_and_rewrite_none(workspace):
    before = files(workspace)
    assert files(night(workspace)) == before
    after = files(night(workspace, Shot("new.jpg", [2, 1], [ADA, BEN])))
    assert before < after and len(after - before) == 3
    assert column(workspace, "new.jpg") == [BEN, ADA]


def pictures(workspace):
    groups = [row["copy_group"] for row in rows(workspace)]
    return [groups.index(group) for group in groups]


@pytest.mark.parametrize("most_compared", [100, 2])
def test_a_new_copy_joins_the_stored_picture_and_rewrites_nothing(workspace, monkeypatch, most_compared):
    monkeypatch.setattr(additions, "_MOST_COMPARED", most_compared)
    copies = [Shot(f"copy-{n}.jpg", [1], [ADA], picture=shot.file_name) for n, shot in enumerate(SHOTS[:4])]
    before = files(workspace)
    assert before < files(night(workspace, *copies))
    assert len(set(found := pictures(workspace))) == len(SHOTS)
    assert found == pictures(label(workspace))


def test_a_stored_photo_under_a_new_caption_keeps_its_rows_in_one_part(workspace):
    before = rows(workspace)
    add(workspace.root, [Shot("again.jpg", [2], ["Stone"], photo=SHOTS[7].file_name)])
    with writing(workspace.root) as held:
        learn(held, None, Twice())
    assert [row for row in rows(workspace) if row["file_name"] != "again.jpg"] == before
    assert column(workspace, "again.jpg", "mention") == ["Stone"]
    parts = [
        set(pq.read_table(part)["photo_id"].to_pylist()) for part in workspace.result.annotations.files()
    ]
    assert sum(map(len, parts)) == len(SHOTS)


def test_a_photo_is_labelled_once_it_has_been_looked_at(workspace):
    late = Shot("late.jpg", [1], [ADA])
    add(workspace.root, [late]).photos.delete(is_among("photo_id", [late.photo_id]))
    assert [row["file_name"] for row in table(label(workspace, None).root, "skipped")] == ["late.jpg"]
    workspace.failures(workspace.photos).append([{"key": late.photo_id, "reason": "corrupt"}])
    assert [row["reason"] for row in table(label(workspace, None).root, "skipped")] == ["corrupt"]
    assert column(night(workspace, late), "late.jpg") == [ADA]
    assert not table(workspace.root, "skipped")


def test_a_changed_document_keeps_its_labels_and_a_replaced_one_goes(workspace):
    before = {row["file_name"]: row for row in rows(workspace)}
    documents = workspace.documents.read().to_pylist()
    gone, edited = documents.pop()["file_name"], documents[0]["file_name"]
    documents[0]["credit"] = "An agency"
    workspace.documents.write(pa.Table.from_pylist(documents, workspace.documents.schema).to_batches())
    before[edited]["credit"] = "An agency"
    del before[gone]
    assert rows(label(workspace, None)) == list(before.values())


def test_a_caption_that_is_parsed_again_gives_its_new_details(workspace):
    documents = workspace.documents.read().to_pylist()
    key = documents[0]["reading_id"] = documents[0]["photo_id"] + "0" * 32
    workspace.documents.write(pa.Table.from_pylist(documents, workspace.documents.schema).to_batches())
    workspace.readings.append([{"reading_id": key, "pairs": [], "credit": "First"}])
    assert column(label(workspace, None), documents[0]["file_name"], "credit") == ["First"]
    workspace.readings.rewrite(is_among("reading_id", [key]), lambda row: row | {"credit": "Second"})
    assert column(label(workspace, None), documents[0]["file_name"], "credit") == ["Second"]
    assert not workspace.rewritten.files()


def test_a_face_that_a_later_caption_gets_erased_leaves_no_code(workspace):
    side = Shot("side.jpg", [7], [])

    def codes():
        tables = (pq.read_table(path) for path in workspace.results.glob("*/uncorrected/prints.parquet"))
        return [
            row["faces"] for rows in tables for row in rows.to_pylist() if row["photo_id"] == side.photo_id
        ]

    publish_without(night(workspace, side), find_to_forget(workspace, ADA))
    assert any(label(workspace) and codes())
    night(workspace, Shot("copy.jpg", [7], [ADA], picture=side.file_name))
    assert codes() == [[]]


def test_many_nights_leave_few_parts(workspace):
    for number in range(7):
        night(workspace, Shot(f"{number}.jpg", [1], [ADA]), Shot(f"empty-{number}.jpg", [], []))
    assert len(workspace.result.annotations.files()) <= 9
    assert len(rows(workspace)) == len(SHOTS) + 7 and len(table(workspace.root, "skipped")) == 7
