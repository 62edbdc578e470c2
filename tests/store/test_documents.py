"""What a rerun makes of a crawl that has changed."""

import io
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from support.commands import table, write_manifest
from wdw_core.store.documents import list_source, merge_documents
from wdw_core.store.stages import Identify, Look, Parse
from wdw_core.store.verdicts import Tombstones
from wdw_core.store.workspace import Workspace

NO_MINING = b'<x xmlns:p="http://ns.useplus.org/ldf/xmp/1.0/" p:DataMining="http://ns.useplus.org/ldf/vocab/DMI-PROHIBITED"/>'


class Crawl:
    def __init__(self, root):
        self.folder, self.workspace = root / "crawl", root / "workspace"
        self.folder.mkdir()

    def photo(self, name, shade, **options):
        Image.new("L", (16, 16), shade).save(data := io.BytesIO(), "JPEG", **options)
        (self.folder / name).write_bytes(data.getvalue())

    def run(self, *rows, **settings):
        """Returns how many files were read, photos are to be looked at, and captions to be parsed."""
        rows = [dict(zip(("file_name", "caption", "page_url"), row, strict=False)) for row in rows]
        source = str(write_manifest(self.folder / "manifest.jsonl", rows))
        with Workspace.writing(self.workspace, create=True) as workspace:
            workspace = workspace.save(replace(workspace.settings, **settings))
            list_source(workspace, source)
            Identify(workspace).run(range(read := Identify(workspace).plan()))
            merge_documents(workspace, [source])
            left = Look(workspace, Tombstones.read(workspace)).plan(), Parse(workspace).plan()
            documents = table(self.workspace, "documents")
            for stage in (workspace.photos, workspace.readings):
                stage.append([{stage.key: row[stage.key]} for row in documents if row[stage.key]])
        return read, *left

    @property
    def documents(self):
        return sorted((row["file_name"], row["caption"]) for row in table(self.workspace, "documents"))

    @property
    def unread(self):
        return [(row["file_name"], row["reason"]) for row in table(self.workspace / "stages", "unread")]


A, B = ("a.jpg", "one"), ("b.jpg", "two")


@pytest.fixture
def crawl(tmp_path):
    crawl = Crawl(tmp_path)
    crawl.photo("a.jpg", 0)
    crawl.photo("b.jpg", 100)
    assert crawl.run(A, B) == (2, 2, 2)
    return crawl


def test_an_unchanged_crawl_costs_nothing(crawl):
    before = table(crawl.workspace, "documents")
    assert crawl.run(B, A) == (0, 0, 0)
    assert table(crawl.workspace, "documents") == before


def test_an_edited_caption_replaces_the_old_one(crawl):
    assert crawl.run(A, ("b.jpg", "edited")) == (0, 0, 1)
    assert crawl.documents == [A, ("b.jpg", "edited")]


def test_a_changed_photo_replaces_the_old_one(crawl):
    crawl.photo("b.jpg", 200)
    assert crawl.run(A, B)[:2] == (1, 1)
    assert crawl.documents == [A, B]


def test_a_moved_or_duplicated_file_costs_no_inference(crawl):
    (crawl.folder / "a.jpg").rename(crawl.folder / "moved.jpg")
    shutil.copy(crawl.folder / "b.jpg", crawl.folder / "copy.jpg")
    rows = [B, ("copy.jpg", "two"), ("moved.jpg", "one")]
    assert crawl.run(*rows) == (2, 0, 0)
    assert crawl.documents == rows


def test_a_moved_crawl_is_the_same_crawl(crawl):
    crawl.folder = crawl.folder.rename(crawl.folder.with_name("elsewhere"))
    assert crawl.run(A, B) == (2, 0, 0)
    assert ["elsewhere" in row["source"] for row in table(crawl.workspace, "documents")] == [True, True]


def test_rows_and_photos_that_rotate_away_stay(crawl):
    (crawl.folder / "b.jpg").unlink()
    crawl.run(B)
    assert (crawl.documents, crawl.unread) == ([A, B], [("b.jpg", "missing_photo")])


def test_what_failed_is_tried_again(crawl):
    crawl.run(("late.jpg", "three"))
    crawl.photo("late.jpg", 50)
    assert crawl.run(("late.jpg", "three")) == (1, 1, 1)
    assert crawl.unread == []


def test_one_photo_may_have_several_captions_and_a_repeated_row_is_reported(crawl):
    crawl.run(A, A, ("a.jpg", "another"), (*A, "https://example.org/page"))
    assert crawl.documents == [("a.jpg", "another"), A, A, B]
    assert crawl.unread == [("a.jpg", "duplicate_row")]


def test_photos_that_forbid_mining_are_marked_and_can_be_left_out(crawl):
    crawl.photo("c.jpg", 50, xmp=NO_MINING)
    crawl.run(("c.jpg", "three"))
    assert [row["file_name"] for row in table(crawl.workspace, "documents") if row["mining_forbidden"]] == [
        "c.jpg"
    ]
    crawl.run(("c.jpg", "three"), skips_no_mining=True)
    assert (crawl.documents, crawl.unread) == ([A, B], [("c.jpg", "mining_forbidden")])


def test_a_new_column_doubles_nothing(crawl):
    crawl.run((*A, "https://example.org/a"), (*B, "https://example.org/b"))
    assert crawl.documents == [A, B]


def test_one_of_two_captions_may_rotate_away(crawl):
    crawl.run(A, ("a.jpg", "another"))
    crawl.run(A)
    assert crawl.documents == [("a.jpg", "another"), A, B]
