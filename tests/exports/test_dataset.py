"""`wdw export --format dataset`."""

import io
import json
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from dataclasses import replace
from importlib.util import find_spec
from pathlib import PurePath

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import wdw
from support import results
from support.described import described
from support.results import (
    MERKEL,
    NEWS,
    OBAMA,
    PUTIN,
    STRANGE,
    Face,
    Page,
    box_of_person,
    invoke,
    photo_id_of,
    published,
)
from support.sidecars import files_in
from wdw_core.corrections.tombstones import Tombstone, add_tombstones
from wdw_core.errors import WdwError
from wdw_core.sources.crawls import read_crawl
from wdw_core.store.cropping import crop_box, squared
from wdw_core.store.exports import batches
from wdw_core.store.exports.dataset import crops
from wdw_core.store.exports.dataset.splits import dealt
from wdw_core.workspace.tables import write_table

LOAD = """
import json, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("a network request:", arguments, file=sys.stderr)
        raise SystemExit(1)

sys.addaudithook(refuse)
from datasets import load_dataset

def row_of(row):
    return [row["name"], row["image"].size, len(row.get("face_vector", ()))]

loaded = [load_dataset("imagefolder", data_dir=folder) for folder in sys.argv[1:]]
print(json.dumps([{split: list(map(row_of, rows)) for split, rows in each.items()} for each in loaded]))
"""


def export(workspace, folder, *options):
    """Returns the rows of each split."""
    invoke(workspace, "export", "--format", "dataset", "--output", folder, *options)
    tables = {path.parent: pq.read_table(path).to_pylist() for path in folder.rglob("metadata.parquet")}
    listed = {place / row["file_name"] for place, rows in tables.items() for row in rows}
    assert listed == set(folder.rglob("*.jpg"))
    return {str(place.relative_to(folder)): rows for place, rows in tables.items()}


def card_of(folder):
    return (folder / "README.md").read_text()


def copy_of(original, file_name, faces):
    return Page(file_name, faces, details={"copy_group": photo_id_of(original)})


@pytest.mark.skipif(not find_spec("datasets"), reason="datasets is not installed")
def test_imagefolder_loads_the_crops_of_a_real_run(demo, tmp_path):
    workspace = wdw.open(demo[0] / "workspace")
    whole = workspace.export(tmp_path / "whole", "dataset", vectors=True, size=64)
    options = "--splits=1,1,1", "--people-apart", "--crop=body"
    split = export(published(tmp_path, NEWS + STRANGE), tmp_path / "split", *options)
    done = subprocess.run(
        [sys.executable, "-c", LOAD, whole.path, tmp_path / "split"],
        env=os.environ | {"HF_HOME": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    loaded_whole, loaded_split = json.loads(done.stdout)
    faces = workspace.sql(
        "SELECT DISTINCT ON (photo_id, person) name FROM annotations ORDER BY photo_id, person"
    )
    assert loaded_whole == {"train": [[name, [64, 64], 128] for name in faces["name"].to_pylist()]}
    assert whole.persons == len(faces)
    assert loaded_split.keys() == {"train", "validation", "test"}
    for name, rows in split.items():
        sizes = [[row["crop_x1"] - row["crop_x0"], row["crop_y1"] - row["crop_y0"]] for row in rows]
        assert loaded_split[name] == [[row["name"], size, 0] for row, size in zip(rows, sizes, strict=True)]


@pytest.mark.parametrize(
    ("options", "size", "white"),
    [
        ([], (64, 96), (12, 18, 52, 78)),
        (["--margin=0"], (40, 60), (0, 0, 40, 60)),
        (["--size=24"], (24, 24), (7, 4.5, 17, 19.5)),
        (["--crop=body"], (125, 240), (40, 30, 80, 90)),
        (["--size=100", "--margin=10"], (100, 100), (10, 20, 20, 35)),
    ],
)
def test_a_crop_is_upright_and_lies_around_its_face(tmp_path, options, size, white):
    pages = [Page(f"{turn}.jpg", [Face(OBAMA, raised="left")], orientation=turn) for turn in range(1, 9)]
    rows = export(published(tmp_path, pages), tmp_path / "out", *options)["."]
    assert len(rows) == 8
    for row in rows:
        with Image.open(tmp_path / "out" / row["file_name"]) as crop:
            assert (crop.size, dict(crop.getexif())) == (size, {})
            assert crop.convert("L").point(lambda grey: grey > 128).getbbox() == pytest.approx(white, abs=0.6)


@given(st.floats(0, 399), st.floats(0, 299), st.floats(0, 400), st.sampled_from(["face", "body"]))
def test_a_square_holds_its_crop_and_as_much_of_the_photo_as_it_can(x, y, side, kind):
    box = crop_box(kind, (x, y, min(x + side, 400), min(y + side, 300)), None, (400, 300))
    x0, y0, x1, y1 = squared(box, (400, 300))
    assert 0 <= x0 <= box[0] < box[2] <= x1 <= 400
    assert y0 <= box[1] < box[3] <= y1
    assert (y1 - y0, min(y1, 300) - max(y0, 0)) == (x1 - x0, min(x1 - x0, 300))


def test_a_photo_under_two_captions_is_decoded_once_and_has_all_its_rights(tmp_path, monkeypatch):
    first = Page("a.jpg", [Face(PUTIN, confidence=0.6), Face(MERKEL)], [], {"rights": "CC BY"}, "one")
    second = Page("b.jpg", [Face(OBAMA), Face(None, None, 1)], [], {"rights": "Ours", "credit": "AP"}, "one")
    workspace = published(tmp_path, [first, second])
    decoded, decode = [], crops.decode_at_least
    monkeypatch.setattr(crops, "decode_at_least", lambda *given: decoded.append(given) or decode(*given))
    rows = export(workspace, tmp_path / "out")["."]
    assert [(row["name"], row["photo_file"]) for row in rows] == [(OBAMA, "b.jpg"), (MERKEL, "a.jpg")]
    assert {(row["rights"], row["credit"]) for row in rows} == {("CC BY; Ours", "AP")}
    assert len(decoded) == 1


def test_a_mark_against_mining_keeps_out_the_photo_and_its_copies_whatever_the_filter(tmp_path):
    marked = Page("marked.jpg", [Face(PUTIN)], details={"mining_forbidden": True, "outlet": "Strict"})
    lax = [Page("again.jpg", [Face(PUTIN)], photo="marked.jpg"), copy_of(marked, "copy.jpg", [Face(PUTIN)])]
    pages = [replace(page, details=page.details | {"outlet": "Lax"}) for page in (*lax, NEWS[0])]
    rows = export(published(tmp_path, [marked, *pages]), tmp_path / "out", "--outlet=lax")["."]
    assert {row["photo_file"] for row in rows} == {"wave.jpg"}
    assert "forbid data mining: 2." in card_of(tmp_path / "out")
    assert card_of(tmp_path / "out") == (tmp_path / "out.card.md").read_text()


def test_a_marked_photo_with_no_face_keeps_out_its_copies(tmp_path):
    blurred = Page("blurred.jpg", [], details={"mining_forbidden": True})
    workspace = published(tmp_path, [blurred, *NEWS[2:4]])
    photos = workspace.photos.read().to_pylist()
    for photo in photos:
        photo["fingerprint"] = bytes([15 if photo["photo_id"] == photo_id_of(NEWS[3]) else 240] * 32)
    write_table(pa.Table.from_pylist(photos, workspace.photos.schema), workspace.photos.files()[0])
    assert {row["photo_file"] for row in export(workspace, tmp_path / "out")["."]} == {"speech.jpg"}


def test_a_snapshot_obeys_a_later_marked_copy_and_a_photo_taken_out_for_its_mark(tmp_path):
    workspace = published(tmp_path, NEWS[2:5])
    wdw.open(workspace.root).snapshot("kept")
    copy = copy_of(NEWS[2], "copy.jpg", [Face()])
    copy.details["mining_forbidden"] = True
    taken_out = {"file_name": "speech.jpg", "reason": "mining_forbidden", "source": "crawl"}
    published(tmp_path, [NEWS[2], copy], [taken_out])
    rows = export(workspace, tmp_path / "out", "--snapshot=kept")["."]
    assert [row["photo_file"] for row in rows] == ["michelle.jpg"]


@pytest.mark.parametrize("options", [["--name=obama"], ["--min-confidence=0.95"], ["--verb=wave"]])
def test_a_name_that_fails_the_filter_is_nowhere(tmp_path, monkeypatch, options):
    Image.new("L", (400, 300)).save(jpeg := io.BytesIO(), "JPEG", comment=PUTIN)
    monkeypatch.setattr(results, "photo_of", lambda page: jpeg.getvalue())
    details = {"caption": f"{OBAMA} and {PUTIN}", "doubt": f"captioned as {PUTIN}"}
    workspace = published(tmp_path, [Page("a.jpg", [Face(OBAMA, "wave", 0.99), Face(PUTIN)], [], details)])
    [row] = export(workspace, tmp_path / "out", *options)["."]
    assert row["name"] == OBAMA
    assert "Putin" not in f"{row}{files_in(tmp_path / 'out')}"


@pytest.mark.parametrize(("margin", "names"), [(0.3, [OBAMA, MERKEL]), (2.5, [OBAMA])])
def test_no_crop_shows_a_forgotten_person(tmp_path, margin, names):
    page = Page("putin.jpg", [Face(OBAMA), Face(MERKEL), Face(PUTIN)], details={"page_url": "/putin"})
    workspace = published(tmp_path, [page])
    # The result still has the name, as when forgetting was cut short.
    add_tombstones(workspace, [Tombstone(PUTIN), Tombstone(PUTIN, photo_id_of(page), box_of_person(2))])
    rows = export(workspace, tmp_path / "out", "--margin", margin, "--vectors")["."]
    assert [row["name"] for row in rows] == names
    assert "putin" not in f"{rows}{card_of(tmp_path / 'out')}".lower()
    assert f"forgotten person: {3 - len(names)}." in card_of(tmp_path / "out")


def test_photos_that_have_gone_or_changed_are_counted_and_nothing_is_an_error(tmp_path):
    workspace = published(tmp_path, NEWS[2:5])
    (tmp_path / "crawl" / photo_id_of(NEWS[2])).unlink()
    (tmp_path / "crawl" / photo_id_of(NEWS[3])).write_bytes(results.photo_of(NEWS[0]))
    assert [row["photo_file"] for row in export(workspace, tmp_path / "out")["."]] == ["michelle.jpg"]
    assert "changed since the run: 2." in card_of(tmp_path / "out")
    shutil.rmtree(tmp_path / "crawl")
    for options, cause in (([], "since the run: 3"), (["qqq", "--splits=1,1", "--people-apart"], "No face")):
        with pytest.raises(WdwError, match=cause):
            export(workspace, tmp_path / "none", *options)
    assert not list(tmp_path.glob("*none*"))


def test_photos_in_an_archive_give_the_same_crops(tmp_path):
    loose, pages = tmp_path / "loose", NEWS[2:5]
    loose.mkdir()
    for page in pages:
        (loose / page.file_name).write_bytes(results.photo_of(page))
    entries = read_crawl(shutil.make_archive(tmp_path / "photos", "gztar", loose))
    places = {PurePath(entry.file_name).name: entry.location for entry in entries}
    packed = [replace(page, details=page.details | {"location": places[page.file_name]}) for page in pages]
    for name, listed in (("first", pages), ("second", packed)):
        export(published(tmp_path / name, listed), tmp_path / name / "out")
    assert files_in(tmp_path / "first" / "out" / "images") == files_in(tmp_path / "second" / "out" / "images")


def test_a_failure_leaves_nothing(tmp_path, monkeypatch):
    def saving_one(image, path, *arguments, **options):
        monkeypatch.setattr(Image.Image, "save", full)
        path.write_bytes(b"half")

    def full(*arguments, **options):
        raise OSError(28, "No space left on device")

    workspace = published(tmp_path, NEWS)
    before = set(tmp_path.rglob("*"))
    monkeypatch.setattr(Image.Image, "save", saving_one)
    with pytest.raises(OSError, match="No space"):
        export(workspace, tmp_path / "out")
    assert set(tmp_path.rglob("*")) == before


def test_each_person_gets_their_own_vectors(tmp_path):
    workspace = described(tmp_path, with_vectors=True)
    photos = workspace.photos.read().to_pylist()
    for number, photo in enumerate(photos):
        for rank, person in enumerate(photo["persons"][:2]):
            person["face"] = np.array([number, rank], np.float16)
    write_table(pa.Table.from_pylist(photos, workspace.photos.schema), workspace.photos.files()[0], 3)
    rows = export(workspace, tmp_path / "out", "--vectors")["."]
    ids = [photo["photo_id"] for photo in photos]
    for row in rows:
        assert row["face_vector"] == (
            [ids.index(row["photo_id"]), row["person"]] if row["person"] < 2 else None
        )
    trophy = [row for row in rows if row["photo_file"] == "trophy.jpg"]
    assert [(row["person_vector"][0], row["photo_vector"][0]) for row in trophy] == [(0, 0.5), (0.5, 0.5)]
    assert "face_vector" not in export(workspace, tmp_path / "plain")["."][0]


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """Thirty people with two pictures each, of which one has a copy. Ten are pictured with the next."""
    pages = []
    for number in range(30):
        who, beside = Face(f"Person N{number}"), [Face(f"Person N{number + 1}")] * (number % 3 == 0)
        first = Page(f"{number}-first.jpg", [who, *beside])
        pages += [first, copy_of(first, f"{number}-copy.jpg", [Face()]), Page(f"{number}-second.jpg", [who])]
    return published(tmp_path_factory.mktemp("crowd"), pages)


def splits_by(column, splits):
    found = defaultdict(set)
    for split, rows in splits.items():
        for row in rows:
            found[row[column]].add(split)
    return found


def test_splits_keep_copies_together_and_mostly_stay_under_another_filter(crowd, tmp_path):
    splits = export(crowd, tmp_path / "all", "--splits=60,20,20")
    pictures = splits_by("copy_group", splits)
    assert (len(pictures), {len(each) for each in pictures.values()}) == (60, {1})
    sizes = {split: len(rows) for split, rows in splits.items()}
    assert sizes == pytest.approx({"train": 60, "validation": 20, "test": 20}, abs=3)
    assert max(map(len, splits_by("name", splits).values())) > 1
    named = export(crowd, tmp_path / "named", "--splits=60,20,20", "--named-only")
    assert None not in splits_by("name", named)
    assert sum(split == pictures[group] for group, split in splits_by("copy_group", named).items()) > 54
    assert splits_by("copy_group", export(crowd, tmp_path / "1", "--splits=60,20,20", "--seed=1")) != pictures


def test_people_stay_apart_and_batches_change_nothing(crowd, tmp_path, monkeypatch):
    options = "--splits=60,20,20", "--people-apart"
    splits = export(crowd, tmp_path / "first", *options)
    people = splits_by("name_id", splits)
    del people[None]
    assert {len(each) for each in (*people.values(), *splits_by("copy_group", splits).values())} == {1}
    sizes = {split: len(rows) for split, rows in splits.items()}
    assert sizes == pytest.approx({"train": 60, "validation": 20, "test": 20}, abs=7)
    export(crowd, tmp_path / "second", *options)
    assert files_in(tmp_path / "first") == files_in(tmp_path / "second")
    monkeypatch.setattr(batches, "_PERSONS_A_BATCH", 7)
    assert export(crowd, tmp_path / "third", *options) == splits


def test_the_largest_component_goes_to_the_largest_split():
    sizes = np.array([1.0] * 20 + [70] + [1] * 10)
    assert np.bincount(dealt(sizes, [0.1, 0.8, 0.1], 0), sizes).tolist() == [10, 80, 10]


@pytest.mark.parametrize("options", [[], ["--people-apart"]])
def test_a_split_that_gets_nothing_has_no_folder(tmp_path, monkeypatch, options):
    monkeypatch.setattr(batches, "_PERSONS_A_BATCH", 1)  # Some batches are empty.
    splits = export(published(tmp_path, NEWS[:1]), tmp_path / "out", "--splits=80,20", *options)
    assert splits.keys() == {"train"}
    assert "No picture fell to test" in card_of(tmp_path / "out")


@pytest.mark.parametrize(
    ("format", "options", "message"),
    [
        *(("dataset", {"splits": bad}, "splits are") for bad in ("80", "a,b", "0,0", "nan,1", (2, -1), 0.2)),
        ("dataset", {"people_apart": True}, "need splits"),
        ("dataset", {"size": 0}, "size is"),
        ("dataset", {"margin": float("nan")}, "margin is"),
        ("dataset", {"crop": "head"}, "crop is"),
        ("csv", {"vectors": True}, "vectors is for the format dataset"),
        ("dataset", {"sidecar_name": "photo.xmp"}, "for the format xmp"),
        ("xmp", {"sidecar_name": "short"}, "sidecar name is"),
    ],
)
def test_a_wrong_option_is_refused(crowd, tmp_path, format, options, message):
    with pytest.raises(WdwError, match=message):
        wdw.open(crowd.root).export(tmp_path / "out", format, **options)
    assert not list(tmp_path.iterdir())
