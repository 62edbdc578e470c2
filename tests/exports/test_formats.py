import csv
import io
import json
import shutil
import subprocess

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO

from support.commands import table
from support.results import (
    ERDOGAN,
    HOSTILE,
    NEWS,
    OBAMA,
    PUTIN,
    STRANGE,
    Face,
    Page,
    invoke,
    photo_of,
    published,
)
from wdw_core.store.exports import batches
from wdw_core.text.spreadsheets import write_csv


def exported(folder, pages, format, *filters):
    invoke(published(folder, pages), "export", "--format", format, "--output", folder / "out", *filters)
    return folder / "out"


def read_by_exiftool(folder):
    if not shutil.which("exiftool"):
        pytest.skip("exiftool is not installed")
    done = subprocess.run(["exiftool", "-j", "-n", "-struct", "-r", folder], capture_output=True, check=True)
    return {tags["FileName"]: tags for tags in json.loads(done.stdout)}


def test_jsonl_has_each_row_once_however_many_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "_PERSONS_A_BATCH", 3)
    lines = exported(tmp_path, NEWS + STRANGE, "jsonl").read_text(encoding="utf-8").splitlines()
    stored = [json.dumps(row, default=str) for row in table(tmp_path / "workspace")]
    assert sorted(json.dumps(json.loads(line)) for line in lines) == sorted(stored)


def test_csv_takes_the_filters_of_search(tmp_path):
    with exported(tmp_path, NEWS, "csv", "erdogan sat").open(encoding="utf-8") as file:
        assert [(row["name"], float(row["x0"])) for row in csv.DictReader(file)] == [
            ("Recep Tayyip Erdoğan", 40)
        ]


@given(
    st.sampled_from(["", " ", "\t", "\r", "\n", "\0", "\xa0", "\u3000"]), st.sampled_from("=+-@＝"), st.text()
)
def test_no_csv_cell_is_a_formula(space, sign, rest):
    write_csv(file := io.StringIO(), [pa.table({"text": [space + sign + rest], "number": [-1.5]})])
    [_, [text, number]] = csv.reader(io.StringIO(file.getvalue()))
    assert text.lstrip()[0] not in "=+-@＝"
    assert number == "-1.5"


def test_coco_loads_with_all_persons_of_the_matching_photos(tmp_path):
    coco = COCO(exported(tmp_path, NEWS + STRANGE, "coco", "barack waving"))
    assert len(coco.imgs) == 3
    [image] = [image for image in coco.imgs.values() if image["file_name"] == "wave.jpg"]
    assert (image["width"], image["height"]) == (400, 300)
    waver, stranger = coco.loadAnns(coco.getAnnIds(image["id"]))
    assert (waver["name"], waver["verb"], waver["bbox"]) == (OBAMA, "wave", [40, 30, 40, 60])
    [category] = coco.loadCats(waver["category_id"])
    joints = dict(zip(category["keypoints"], np.reshape(waver["keypoints"], (17, 3)).tolist(), strict=True))
    assert (joints["left_wrist"], joints["right_wrist"]) == ([105, 15, 2], [0, 0, 0])
    assert (waver["num_keypoints"], stranger["num_keypoints"]) == (4, 0)
    assert [6, 8] in category["skeleton"]


def test_coco_of_nothing_loads_too(tmp_path):
    assert not COCO(exported(tmp_path, NEWS, "coco", "qqq")).imgs


def test_exiftool_reads_the_people_and_their_names_as_text(tmp_path):
    sidecars = read_by_exiftool(exported(tmp_path, [NEWS[2], *STRANGE], "xmp", "--min-confidence", 0))
    handshake = sidecars.pop("handshake.jpg.xmp")
    regions = handshake["RegionInfo"]["RegionList"]
    assert handshake["PersonInImage"] == [region["Name"] for region in regions] == [OBAMA, PUTIN]
    [strange] = sidecars.values()
    assert strange["PersonInImage"][0] == HOSTILE.translate(
        dict.fromkeys(b"\x1b\x9b", "\ufffd") | {0x202E: "\ufffd"}
    )


def test_regions_lie_on_the_stored_pixels_in_every_orientation(tmp_path):
    pages = [Page(f"{turn}.jpg", [Face(OBAMA)], orientation=turn) for turn in range(1, 9)]
    sidecars = read_by_exiftool(exported(tmp_path, pages, "xmp"))
    for page in pages:
        tags, stored = sidecars[f"{page.file_name}.xmp"], Image.open(io.BytesIO(photo_of(page)))
        size, area = tags["RegionInfo"]["AppliedToDimensions"], tags["RegionInfo"]["RegionList"][0]["Area"]
        assert (size["W"], size["H"], tags["Orientation"]) == (*stored.size, page.orientation)
        centre, half = np.multiply([[area["X"], area["Y"]], [area["W"] / 2, area["H"] / 2]], stored.size)
        white = stored.point(lambda grey: 255 * (grey > 128)).getbbox()
        assert [*centre - half, *centre + half] == pytest.approx(white, abs=0.1)


def test_a_photo_that_has_gone_keeps_its_names_but_gets_no_regions(tmp_path):
    workspace = published(tmp_path, [NEWS[2]])
    shutil.rmtree(tmp_path / "crawl")
    done = invoke(workspace, "export", "--format", "xmp", "--output", tmp_path / "out", "--min-confidence", 0)
    assert "has gone: 1" in done.stderr
    [tags] = read_by_exiftool(tmp_path / "out").values()
    assert tags["PersonInImage"] == [OBAMA, PUTIN]
    assert "RegionInfo" not in tags


@pytest.mark.parametrize("format", ["csv", "jsonl", "coco", "xmp"])
@pytest.mark.parametrize(
    "wanted", ["--min-confidence 0.95", "--name barack", "--verb wave", "--with putin", "obama"]
)
def test_a_name_that_fails_the_filter_is_never_written(tmp_path, format, wanted):
    pages = [Page("a.jpg", [Face(OBAMA, "wave", 0.99), Face(PUTIN, "frown", 0.91)])]
    out = exported(tmp_path, pages, format, *wanted.split())
    written = (out / "a.jpg.xmp" if format == "xmp" else out).read_text()
    [putin] = [row for row in table(tmp_path / "workspace") if row["name"] == PUTIN]
    assert OBAMA in written
    assert not any(putin[key] in written for key in ("name", "name_id", "verb"))


def test_a_face_under_two_captions_takes_the_name_that_matches(tmp_path):
    workspace = published(tmp_path, [
        Page("a.jpg", [Face(OBAMA, confidence=0.99), Face(ERDOGAN)], photo="one"),
        Page("b.jpg", [Face(PUTIN, confidence=0.6)], photo="one", details={"file_name": "a.jpg"}),
    ])  # fmt: skip
    invoke(
        workspace, "export", "--format=coco", "--output", tmp_path / "out", "--name=putin", "--name=erdogan"
    )
    assert [person["name"] for person in COCO(tmp_path / "out").anns.values()] == [PUTIN, ERDOGAN]


def test_a_sheet_labels_only_those_who_match(tmp_path):
    for number, other in enumerate((PUTIN, ERDOGAN)):
        workspace = published(tmp_path / str(number), [Page("a.jpg", [Face(OBAMA), Face(other)])])
        invoke(workspace, "search", "obama", "--sheet", tmp_path / f"{number}.png")
    assert (tmp_path / "0.png").read_bytes() == (tmp_path / "1.png").read_bytes()


def test_the_card_has_counts_settings_and_rights(tmp_path):
    exported(tmp_path, NEWS, "csv", "--name", "barack")
    lines = {" ".join(line.split()) for line in (tmp_path / "out.card.md").read_text().splitlines()}
    assert lines >= {
        "name barack",
        "persons 3",
        "photos 2",
        "faces sface",
        "method default",
        "All reserved 1",
    }
