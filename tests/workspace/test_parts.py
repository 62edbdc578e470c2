"""Tables in parts: what a change rewrites, what a reader sees, and what a lookup opens."""

import shutil
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.workspaces import Twice
from wdw_core.keys import key_of
from wdw_core.pool import ThisProcess
from wdw_core.workspace import document_table, schemas, sorting, tables
from wdw_core.workspace.opening import open_or_create, writing
from wdw_core.workspace.sorting import sort_stages
from wdw_core.workspace.spans import key_ranges, span_of
from wdw_core.workspace.tables import is_among

NOTHING = schemas.DOCUMENTS.empty_table()


def documents(numbers):
    rows = [{"photo_id": key_of(number // 2), "document_id": key_of(number, "text")} for number in numbers]
    order = [("photo_id", "ascending"), ("document_id", "ascending")]
    return pa.Table.from_pylist(rows, schemas.DOCUMENTS).sort_by(order)


def names(table):
    return {part.name for part in table.files()}


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(document_table, "ROWS_A_PART", 20)
    workspace = open_or_create(tmp_path / "workspace")
    workspace.documents.write(documents(range(100)).to_batches(7))
    return workspace


def test_a_change_rewrites_only_the_parts_that_lose_rows(workspace):
    table, before = workspace.documents, names(workspace.documents)
    table.change([], NOTHING)
    assert names(table) == before
    table.change(documents(range(100, 110)).to_batches(), documents([3]))
    assert (len(before), len(before - names(table)), len(names(table) - before)) == (5, 1, 2)
    assert table.read() == documents(set(range(110)) - {3})
    assert pq.read_table(table.path).num_rows == 109
    assert duckdb.sql(f"SELECT count(*) FROM '{table.path}'").fetchall() == [(109,)]


def test_small_parts_are_merged_and_an_empty_table_keeps_its_columns(workspace):
    table = workspace.documents
    for number in range(100, 130):
        table.change(documents([number]).to_batches(), NOTHING)
    assert len(table.files()) <= 8
    assert table.read() == documents(range(130))
    table.delete(is_among("document_id", table.distinct("document_id")))
    assert pq.read_table(table.path) == NOTHING


def test_a_reader_keeps_its_files_through_a_change_and_a_failed_change_shows_nothing(workspace):
    table, opened = workspace.documents, workspace.documents.dataset()

    def failing():
        yield from documents(range(100, 200)).to_batches(7)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        table.change(failing(), documents([3]))
    assert table.read() == documents(range(100))
    table.change([], documents(range(50)))
    assert (opened.count_rows(), table.dataset().count_rows()) == (100, 50)


def test_a_copy_without_links_survives_a_kill_in_its_first_change(workspace, tmp_path, monkeypatch):
    copy, replace = open_or_create(shutil.copytree(workspace.root, tmp_path / "copy")), Path.replace

    def killed_at_the_switch(path, target):
        if path.is_symlink():
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Path, "replace", killed_at_the_switch)
        copy.documents.change([], documents([0]))
    with writing(copy.root) as held:
        assert held.documents.read() == documents(range(1, 100))


def test_photos_are_looked_up_in_their_own_row_groups(workspace, monkeypatch):
    monkeypatch.setattr(tables, "ROW_GROUP", 4)
    for start in (0, 40):
        workspace.readings.append(
            [{"reading_id": key_of(n) + key_of("text")} for n in range(start, start + 40)]
        )
    wanted = pa.array(sorted(map(key_of, (1, 41, 999))))
    found = workspace.readings.read(wanted)["reading_id"].to_pylist()
    assert {key[:32] for key in found} == {key_of(1), key_of(41)}
    assert len(workspace.readings.around(wanted).to_table()) == 8
    assert workspace.documents.read(wanted) == documents([2, 3, 82, 83])
    assert not len(workspace.photos.read(wanted))


def test_overlapping_parts_are_sorted_once_and_a_range_opens_few(workspace, monkeypatch):
    monkeypatch.setattr(tables, "ROW_GROUP", 4)
    monkeypatch.setattr(sorting, "FULL_PART_BYTES", 30_000)
    monkeypatch.setattr(sorting, "_PARTS_A_MERGE", 8)
    monkeypatch.setattr(document_table, "FULL_PART_BYTES", 30_000)
    for start in range(100, 900, 40):
        workspace.photos.append([{"photo_id": key_of(n), "width": n} for n in range(start, start + 40)])
        workspace.documents.change(documents(range(start, start + 40)).to_batches(), NOTHING)
    before = workspace.photos.read().sort_by("photo_id")
    sort_stages(Twice(), workspace)
    assert workspace.photos.read().sort_by("photo_id") == before
    assert workspace.documents.read() == documents(range(900))
    after = names(workspace.photos), names(workspace.documents)
    sort_stages(ThisProcess(), workspace)
    assert (names(workspace.photos), names(workspace.documents)) == after
    first = key_ranges(8)[0]
    far = [part for part in workspace.photos.files() if not span_of(part).meets(first)]
    assert len(far) > len(after[0]) / 2
    for part in far:
        part.write_bytes(b"never opened")
    assert workspace.photos.read(first).sort_by("photo_id") == before.filter(first.holds("photo_id"))


def test_a_copy_without_links_keeps_its_documents(workspace):
    workspace.documents.change(documents([500]).to_batches(), NOTHING)
    workspace.documents.path.unlink()
    with writing(workspace.root) as held:
        held.documents.change(documents([501]).to_batches(), NOTHING)
    assert workspace.documents.read() == documents([*range(100), 500, 501])
