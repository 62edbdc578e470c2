"""What a rerun makes of a crawl that has changed."""

import io
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

import wdw
from support.commands import table, write_manifest
from support.shards import face_of
from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.forgetting.erasing import erase
from wdw_core.errors import WdwError
from wdw_core.ingest.document_versions import drop_replaced
from wdw_core.ingest.documents import list_source, merge_documents
from wdw_core.ingest.removal import plan_removal, remove
from wdw_core.ingest.stages import Identify, Look, Parse
from wdw_core.vision.look import fingerprint_of
from wdw_core.workspace.opening import open_workspace, writing
from wdw_core.workspace.tables import is_among

NO_MINING = b'<x xmlns:p="http://ns.useplus.org/ldf/xmp/1.0/" p:DataMining="http://ns.useplus.org/ldf/vocab/DMI-PROHIBITED"/>'


def looked_at(document):
    """Each picture has a face of its own. A blank photo has none."""
    mark = fingerprint_of(Path(document["location"]).read_bytes())
    with Image.open(document["location"]) as image:
        face = face_of(int(image.info.get("comment", 0)), 0).astype(np.float16)
        persons = [{"x0": 0, "y0": 0, "x1": 9, "y1": 9, "face": face}] * any(mark)
        return document | {
            "width": image.width,
            "height": image.height,
            "fingerprint": mark,
            "persons": persons,
            "turn": 1,
        }


class Crawl:
    def __init__(self, root):
        self.folder, self.workspace = root / "crawl", root / "workspace"
        self.folder.mkdir()
        self.corrected = []

    def picture(self, name, seed, caption=None, box=None, **options):
        """With enough detail for a perceptual hash."""
        texture = Image.fromarray(np.random.default_rng(seed).integers(0, 256, (40, 40), np.uint8))
        if caption:
            options["exif"] = Image.Exif()
            options["exif"][ExifTags.Base.ImageDescription] = caption
        texture.resize((128, 128), box=box).save(
            self.folder / name, comment=str(seed), **{"quality": 95} | options
        )

    def photo(self, name, shade, **options):
        Image.new("L", (16, 16), shade).save(data := io.BytesIO(), "JPEG", **options)
        (self.folder / name).write_bytes(data.getvalue())

    def run(self, *rows, **settings):
        """Returns how many files were read, photos are to be looked at, and captions to be parsed."""
        rows = [
            dict(zip(("file_name", "caption", "page_url", "published"), row, strict=False)) for row in rows
        ]
        source = str(write_manifest(self.folder / "manifest.jsonl", rows))
        with writing(self.workspace, create=True) as workspace:
            workspace = workspace.save(replace(workspace.settings, **settings))
            list_source(workspace, source)
            Identify(workspace).run(range(read := Identify(workspace).plan()))
            merge_documents(workspace, [source])
            left = (
                Look(workspace, Decisions.read(workspace).tombstones.without_forgotten).plan(),
                Parse(workspace).plan(),
            )
            documents = table(self.workspace, "documents")
            workspace.readings.append([row for row in documents if row["reading_id"]])
            seen = {row["photo_id"] for row in workspace.photos.keys().to_table().to_pylist()}
            workspace.photos.append([looked_at(row) for row in documents if row["photo_id"] not in seen])
            for stage in (Look(workspace, dict), Parse(workspace)):
                stage.mark_done()
            drop_replaced(workspace, self.corrected)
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
    before = open_workspace(crawl.workspace).documents.files()
    assert crawl.run(B, A) == (0, 0, 0)
    assert open_workspace(crawl.workspace).documents.files() == before


def test_a_stage_that_is_done_still_plans_what_failed_or_was_deleted(crawl):
    workspace = open_workspace(crawl.workspace)
    first, second = workspace.readings.distinct("reading_id")
    workspace.readings.delete(is_among("reading_id", [first]))
    assert Parse(workspace).plan() == 1
    workspace.failures(workspace.readings).append([{"key": first}])
    Parse(workspace).mark_done()
    assert Parse(workspace).plan() == Parse(workspace).plan() == 1
    workspace.readings.delete(is_among("reading_id", [second]))
    assert Parse(workspace).plan() == 2


def test_a_change_of_the_roster_has_just_the_captions_with_its_names_parsed_again(crawl, tmp_path):
    rows = ("a.jpg", "Harbour Street waves to the crowd."), ("b.jpg", "Angela Merkel waves.")
    crawl.run(*rows)
    (roster := tmp_path / "roster.csv").write_text("name\nHarbour Street\nOlaf Scholz\n")
    wdw.roster(roster, crawl.workspace)
    stage = Parse(open_workspace(crawl.workspace))
    assert stage.plan() == 1
    stage.run(range(1))
    pairs = [pair for row in stage.results.read().to_pylist() for pair in row["pairs"] or ()]
    assert [(pair["name"], pair["verb"]) for pair in pairs] == [("Harbour Street", "wave")]
    assert stage.plan() == 0
    wdw.open(crawl.workspace).roster(clear=True)
    assert stage.plan() == 1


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


@pytest.fixture
def feed(tmp_path):
    feed = Crawl(tmp_path)
    feed.picture("001.jpg", 1)
    return feed


@pytest.mark.parametrize(
    ("today", "tomorrow"),
    [
        (("one",), ("two",)),
        (("one",), ("one",)),
        ((None,), (None,)),
        (("one", None, "2024-05-01"), ("one", None, "2024-05-02")),
    ],
    ids=["another caption", "the same caption", "no caption", "another day"],
)
def test_another_photo_under_a_reused_file_name_replaces_nothing(feed, today, tomorrow):
    feed.run(("001.jpg", *today))
    feed.picture("001.jpg", 2)
    for _ in range(2):
        feed.run(("001.jpg", *tomorrow))
        assert feed.documents == [("001.jpg", today[0]), ("001.jpg", tomorrow[0])]


@pytest.mark.parametrize("is_corrected", [False, True])
def test_a_crop_replaces_its_photo_unless_that_has_corrections(feed, is_corrected):
    feed.run(("001.jpg", "one"))
    feed.corrected = [row["photo_id"] for row in table(feed.workspace, "documents")] * is_corrected
    feed.picture("001.jpg", 1, box=(5, 5, 30, 30))
    feed.run(("001.jpg", "one"))
    assert len(feed.documents) == 1 + is_corrected


@pytest.mark.parametrize(("seed", "left"), [(1, []), (2, [("001.jpg", "one")])])
def test_a_new_mark_against_mining_takes_out_the_same_picture_only(feed, seed, left):
    feed.run(("001.jpg", "one"))
    feed.picture("001.jpg", seed, xmp=NO_MINING)
    feed.run(("001.jpg", "edited"), skips_no_mining=True)
    assert feed.documents == left


@pytest.mark.parametrize("moves", [False, True])
@pytest.mark.parametrize("quality", [95, 90])
def test_a_mended_embedded_caption_replaces_the_old_one(feed, moves, quality):
    feed.picture("001.jpg", 1, "Angela Merkle waves.")
    feed.run(("001.jpg",))
    if moves:
        feed.folder = feed.folder.rename(feed.folder.with_name("elsewhere"))
    feed.picture("001.jpg", 1, "Angela Merkel waves.", quality=quality)
    feed.run(("001.jpg",))
    assert feed.documents == [("001.jpg", "Angela Merkel waves.")]


@pytest.mark.parametrize("leaves_manifest", [False, True])
def test_a_caption_fixed_as_the_crawl_moves_replaces_the_old_one(crawl, leaves_manifest):
    old, crawl.folder = crawl.folder, crawl.folder.rename(crawl.folder.with_name("elsewhere"))
    if leaves_manifest:
        old.mkdir()
        (old / "manifest.jsonl").touch()
    crawl.run(A, ("b.jpg", "edited"))
    assert crawl.documents == [A, ("b.jpg", "edited")]


def test_two_crawls_may_caption_one_photo_differently(crawl):
    crawl.folder = shutil.copytree(crawl.folder, crawl.folder.with_name("other"))
    crawl.run(("b.jpg", "theirs"))
    assert crawl.documents == [A, ("b.jpg", "theirs"), B]


def test_a_run_that_was_cut_short_replaces_at_its_next_try(crawl):
    source = write_manifest(crawl.folder / "manifest.jsonl", [{"file_name": "b.jpg", "caption": "edited"}])
    with writing(crawl.workspace) as workspace:
        list_source(workspace, str(source))
        merge_documents(workspace, [str(source)])
    crawl.run(A, ("b.jpg", "edited"))
    assert crawl.documents == [A, ("b.jpg", "edited")]


@pytest.mark.parametrize("in_a_sidecar", [False, True])
def test_a_photo_that_comes_to_forbid_mining_takes_its_old_version_along(crawl, in_a_sidecar):
    if in_a_sidecar:
        (crawl.folder / "b.xmp").write_bytes(NO_MINING)
    else:
        crawl.photo("b.jpg", 100, xmp=NO_MINING)
    crawl.run(A, B, skips_no_mining=True)
    assert crawl.documents == [A]
    assert open_workspace(crawl.workspace).erasure_mark.exists()


@pytest.mark.parametrize(
    ("target", "left"), [("b.jpg", [A]), ("{}/b.jpg", [A]), ("{}/manifest.jsonl", []), ("{}/", [])]
)
def test_a_file_or_a_source_can_be_removed_even_if_it_has_gone(crawl, target, left):
    shutil.rmtree(crawl.folder)
    with writing(crawl.workspace) as workspace:
        remove(workspace, plan_removal(workspace, [target.format(crawl.folder)]))
    assert crawl.documents == left


@pytest.mark.parametrize("is_a_copy", [False, True])
def test_a_removed_file_leaves_no_metadata_and_no_parsed_caption(tmp_path, is_a_copy):
    crawl = Crawl(tmp_path)
    crawl.picture("a.jpg", 1, "embedded")
    crawl.picture("b.jpg", 1 if is_a_copy else 2, "embedded")
    (crawl.folder / "b.xmp").write_bytes(NO_MINING)
    crawl.run(A, B, parser_version=1)
    crawl.run(A, B, parser_version=2)
    with writing(crawl.workspace) as workspace:
        assert workspace.files.read()["mining_forbidden"].to_pylist().count(True) == 1
        remove(workspace, plan_removal(workspace, ["b.jpg"]))
        erase(workspace)
    assert True not in workspace.files.read()["mining_forbidden"].to_pylist()
    for version in (1, 2):
        readings = replace(workspace, settings=replace(workspace.settings, parser_version=version)).readings
        assert readings.distinct("reading_id") == workspace.documents.distinct("reading_id")
    assert crawl.run(A) == (is_a_copy, 0, 0)


def test_a_removal_erases_the_metadata_of_a_files_earlier_versions(tmp_path):
    crawl = Crawl(tmp_path)
    for caption in ("first", "second"):
        crawl.picture("b.jpg", 2, caption)
        crawl.run(("b.jpg",))
    with writing(crawl.workspace) as workspace:
        assert sorted(workspace.files.distinct("caption")) == ["first", "second"]
        remove(workspace, plan_removal(workspace, ["b.jpg"]))
        erase(workspace)
    assert workspace.files.distinct("caption") == workspace.readings.distinct("reading_id") == []


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("001.jpg", "fits 2 photos"),
        ("{}/001.jpg", "fits 2 photos"),
        ("1.jpg", "no source"),
        ("", "no source"),
    ],
)
def test_an_ambiguous_or_unknown_removal_is_refused(feed, target, message):
    feed.run(("001.jpg", "one"))
    feed.picture("001.jpg", 2)
    feed.run(("001.jpg", "two"))
    with pytest.raises(WdwError, match=message):
        plan_removal(open_workspace(feed.workspace), [target.format(feed.folder)])


def test_a_caption_fixed_as_the_photo_is_retouched_replaces_the_old_one(feed):
    feed.run(("001.jpg", "one"))
    feed.picture("001.jpg", 1, box=(0, 0, 39.6, 40))
    feed.run(("001.jpg", "edited"))
    assert feed.documents == [("001.jpg", "edited")]
