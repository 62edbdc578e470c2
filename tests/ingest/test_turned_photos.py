"""A photo that its faces or its sidecar turn, from the crawl to the exports."""

import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

import wdw
from sources.crawl_files import write
from sources.test_embedded import exif, with_iptc, xmp
from sources.test_sidecar_files import oriented
from support.commands import table
from support.orientations import STORED_AS
from support.results import invoke
from support.workspaces import DEFAULT
from wdw_core import weights
from wdw_core.ingest.checks import usable_sources
from wdw_core.ingest.document_versions import drop_replaced
from wdw_core.ingest.documents import list_source, merge_documents
from wdw_core.ingest.stages import Identify, Look
from wdw_core.learning.loop import learn
from wdw_core.sources.xmp import rdf, regions
from wdw_core.vision.options import VERSION
from wdw_core.workspace.opening import writing
from wdw_core.workspace.rows import box_of

PAIRS = {"pairs": [{"name": "Ada King"}]}


@pytest.fixture(scope="module")
def upright():
    with Image.open(weights.DEMO_PHOTOS["obama3"].fetch()) as image:
        image.thumbnail((400, 400))
        return image.convert("RGB")


@pytest.fixture
def crawl(tmp_path):
    return write(tmp_path / "crawl", {"a.json": PAIRS})


def run(crawl, **columns):
    with writing(crawl.parent / "workspace", create=True) as workspace:
        settings = replace(workspace.settings, faces="dlib", precision="f32", vision_version=VERSION)
        workspace = workspace.save(settings)
        list_source(workspace, str(crawl), columns)
        Identify(workspace).run(range(Identify(workspace).plan()))
        merge_documents(workspace, [str(crawl)])
        look = Look(workspace, lambda photo: photo)
        look.run(range(look.plan()))
        look.compact()
        drop_replaced(workspace, [])
        learn(workspace, DEFAULT)
    return workspace


def assert_shows(image, expected):
    assert image.size == expected.size
    assert np.abs(np.asarray(image, float) - np.asarray(expected)).mean() < 5


@pytest.mark.parametrize(("orientation", "has_sidecar"), [(6, False), (7, True)])
def test_a_turn_holds_everywhere(crawl, upright, orientation, has_sidecar):
    upright.transpose(STORED_AS[orientation]).save(crawl / "a.png")
    write(crawl, {"a.xmp": xmp("", oriented(orientation))} if has_sidecar else {})
    workspace = run(crawl)
    [row], opened = table(workspace.root), wdw.open(workspace.root)
    [recognized] = opened.recognize(crawl).to_pylist()
    assert (recognized["photo_id"], box_of(recognized)) == (row["photo_id"], pytest.approx(box_of(row)))
    assert_shows(opened.image(row), upright)

    invoke(workspace, "export", "--format", "coco", "--output", coco := crawl.parent / "coco.json")
    [image] = json.loads(coco.read_text())["images"]
    assert (image["width"], image["height"], image["turn"]) == (*upright.size, orientation)

    invoke(workspace, "export", "--format", "xmp", "--output", crawl)
    [sidecar] = crawl.glob("*.xmp")
    [region] = regions.regions_in(packet := rdf.parse(sidecar.read_bytes()))
    assert rdf.value(packet, "tiff:Orientation") == str(orientation)
    area = regions.upright_area(box_of(row), *upright.size)
    assert regions.as_upright(regions.area_of(region), orientation) == pytest.approx(area, abs=1e-4)

    # What was exported confirms nothing. A name that somebody then types in lands on the face.
    assert table(run(crawl).root) == [row]
    sidecar.write_text(sidecar.read_text().replace("Ada King</mwg", "Ben Hale</mwg"))
    [renamed] = table(run(crawl).root)
    assert (renamed["name"], renamed["labelled_by"]) == ("Ben Hale", "file")


def test_a_recognized_photo_is_shown_turned(crawl, upright, tmp_path):
    upright.save(crawl / "a.png")
    opened = wdw.open(run(crawl).root)
    upright.transpose(STORED_AS[8]).save(tmp_path / "new.png")
    [row] = opened.recognize(tmp_path / "new.png").to_pylist()
    assert_shows(opened.image(row), upright)


def test_the_next_run_notices_a_sidecar_that_is_added_edited_or_deleted(crawl, upright):
    upright.save(crawl / "a.jpg", exif=exif("in EXIF"))
    for caption, orientation in ((None, 1), ("first", 1), ("second", 2), (None, 1)):
        if caption:
            write(crawl, {"a.xmp": xmp(f"<dc:description>{caption}</dc:description>", oriented(orientation))})
        else:
            (crawl / "a.xmp").unlink(missing_ok=True)
        [row] = table((workspace := run(crawl)).root)
        assert row["caption"] == (caption or "in EXIF")
        expected = upright.transpose(STORED_AS[2]) if orientation == 2 else upright
        assert_shows(wdw.open(workspace.root).image(row), expected)


def test_a_doubtful_encoding_is_reported_until_it_is_given(crawl, upright):
    upright.save(crawl / "a.jpg")
    caption = "Janez Janša, left, speaks as Martin Hale listens."
    write(crawl, {"a.jpg": with_iptc((crawl / "a.jpg").read_bytes(), {120: caption.encode("cp1250")})})
    assert [row["reason"] for row in table(run(crawl).root, "skipped")] == ["unread_value"]
    root = run(crawl, encoding="cp1250").root
    assert ([row["caption"] for row in table(root)], table(root, "skipped")) == ([caption], [])


def test_an_encoding_holds_for_its_source_until_another_is_given(crawl, upright, tmp_path):
    upright.save(crawl / "a.jpg")
    write(crawl, {"a.jpg": with_iptc((crawl / "a.jpg").read_bytes(), {120: "José Muñoz".encode("cp1252")})})
    other = write(tmp_path / "crawl2", {"b.jpg": (crawl / "a.jpg").read_bytes(), "b.json": PAIRS})

    def captions(source, **columns):
        return [row["caption"] for row in run(source, **columns).documents.rows("source", [str(source)])]

    assert captions(crawl, encoding="cp1250") == ["José Muńoz"]
    assert captions(other, encoding="cp1252") == ["José Muñoz"]
    assert captions(crawl) == captions(crawl) == ["José Muńoz"]
    assert captions(crawl, encoding="auto") == captions(crawl) == ["José Muñoz"]


def test_a_manifest_is_accepted_in_the_encoding_that_was_given_before(crawl, upright):
    upright.save(crawl / "Šárka.jpg")
    write(crawl, {"metadata.csv": "file_name,pairs\nŠárka.jpg,[]\n".encode("cp1250")})
    assert usable_sources([str(crawl / "metadata.csv")], None, run(crawl, encoding="cp1250"))


def test_a_photo_that_showed_no_face_in_format_1_is_tried_on_its_side(crawl, upright):
    for name, orientation in (("a", 6), ("gone", 8)):
        upright.transpose(STORED_AS[orientation]).save(crawl / f"{name}.png")
    workspace = run(write(crawl, {"gone.json": PAIRS}))
    for part in workspace.photos.files():
        rows = [row | {"persons": []} for row in pq.read_table(part).to_pylist()]
        pq.write_table(pa.Table.from_pylist(rows, workspace.photos.schema).drop_columns("turn"), part)
    (crawl / "gone.png").unlink()

    [row] = table(run(crawl).root)
    assert (row["file_name"], row["name"]) == ("a.png", "Ada King")
    assert_shows(wdw.open(workspace.root).image(row), upright)
    assert sorted(workspace.photos.read()["turn"].to_pylist(), key=bool) == [None, 6]
    skipped = {row["file_name"]: row["reason"] for row in table(workspace.root, "skipped")}
    assert skipped["gone.png"] == "no_face" and "a.png" not in skipped
