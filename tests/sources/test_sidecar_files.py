"""XMP and Google Takeout files beside photos."""

import io
from datetime import date

import pytest
from PIL import Image

from sources.crawl_files import lines, photo, read, reasons, write, zipped
from sources.test_embedded import CAPTION, VOCABULARY, exif, with_regions, xmp
from support.heic import HEIC
from wdw_core.sources.embedded import read_embedded
from wdw_core.sources.files.photos import read_photo

PROHIBITED = f'plus:DataMining="{VOCABULARY}DMI-PROHIBITED"'


def oriented(orientation):
    return f'xmlns:t="http://ns.adobe.com/tiff/1.0/" t:Orientation="{orientation}"'


def metadata(source):
    [entry], _ = read(source)
    return read_embedded(read_photo(entry.location), entry.sidecars)


@pytest.mark.parametrize("name", ["a.xmp", "a.jpg.xmp", "a.XMP", "a.JPG.xmp"])
@pytest.mark.parametrize("source", ["", "all.jsonl", "crawl.zip", "beside.csv"])
def test_a_sidecar_comes_before_what_is_embedded(tmp_path, name, source):
    files = {
        "a.jpg": photo(exif=exif("in EXIF")),
        name: xmp(f"{CAPTION}<dc:rights>Ours</dc:rights>", PROHIBITED),
    }
    listing = {"all.jsonl": lines([{"file_name": "a.jpg"}]), "beside.csv": "file_name\na.jpg"}
    files = {"crawl.zip": zipped(files)} if source in ("crawl.zip", "beside.csv") else files
    write(tmp_path, files | ({source: listing[source]} if source in listing else {}))
    found = metadata(tmp_path / source)
    assert (found.caption, found.rights, found.mining_forbidden) == ("in XMP", "Ours; DMI-PROHIBITED", True)
    assert read(tmp_path / source)[1] == []


def test_a_sidecar_hides_nothing_that_it_does_not_say(tmp_path):
    embedded = xmp(f"{CAPTION}<dc:rights>noai</dc:rights>")
    write(tmp_path, {"a.jpg": photo(xmp=embedded), "a.jpg.xmp": xmp("<dc:rights>Ours</dc:rights>")})
    found = metadata(tmp_path / "a.jpg")
    assert (found.caption, found.rights, found.mining_forbidden) == ("in XMP", "Ours; noai", True)


def test_a_broken_sidecar_is_reported_and_costs_no_photo(tmp_path):
    [_], [notice] = read(write(tmp_path, {"a.jpg": photo(), "a.xmp": "<broken"}))
    assert notice.reason == "unread_value" and "a.xmp" in notice.detail


def test_a_sidecar_renames_a_face_that_the_photo_names(tmp_path):
    old, new = (with_regions((name, "Face", 0.25)) for name in ("Ada", "Ben"))
    found = metadata(write(tmp_path, {"a.jpg": photo(xmp=old), "a.xmp": new}))
    assert [tag.name for tag in found.tags] == ["Ben", "Left", "Right"]


@pytest.mark.parametrize("source", ["", "a.jpg"])
def test_the_sidecar_of_a_raw_file_gives_its_jpeg_words_but_no_places(tmp_path, source):
    start = b"<r:Description "
    sidecar = with_regions(("Ada", "Face", 0.25)).replace(start, start + oriented(6).encode(), 1)
    write(tmp_path, {"a.jpg": photo(), "a.xmp": sidecar})
    assert (found := metadata(tmp_path / source)).turn == 6 and found.tags[0].area
    write(tmp_path, {"a.NEF": b"?"})
    assert (found := metadata(tmp_path / source)).turn == 1 and found.tags[0] == ("Ada", None)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "HEIF"])
def test_a_sidecar_that_repeats_the_orientation_does_not_turn_the_photo_again(tmp_path, kind):
    (tags := Image.Exif())[0x0112], file = 6, io.BytesIO(HEIC if kind == "HEIF" else b"")
    if kind != "HEIF":
        Image.new("L", (8, 4)).save(file, kind, exif=tags)
    for orientation, turn in ((6, 1), (1, 8), (8, 3)):
        write(tmp_path, {"a.jpg": file.getvalue(), "a.xmp": xmp("", oriented(orientation))})
        assert metadata(tmp_path).turn == turn


LONG = "Screenshot_20240301-101010_Some_Long_App_Name_1.jpg"


@pytest.mark.parametrize(
    ("name", "sidecar"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a.JPG", "a.JPG.supplemental-metadata.json"),
        ("a.jpg", "a.jpg.supplemental-met.json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a.jpg.supplemental-metadata(1).json"),
        ("a-edited.jpg", "a.jpg.supplemental-metadata.json"),
        ("a(1)-edited.jpg", "a.jpg(1).json"),
        ("a (1)-edited.jpg", "a (1).jpg.json"),
        ("a.jpg", "a.supplemental-metadata.json"),
        (LONG, f"{LONG[:46]}.json"),
        (f"{LONG[:40]}.jpg", f"{LONG[:40]}.jpg.s.json"),
    ],
)
def test_takeout_gives_the_caption_date_and_people(tmp_path, name, sidecar):
    record = {"title": name, "description": "first", "url": "https://photos.example/a"}
    record |= {"photoTakenTime": {"timestamp": "1709290000"}, "people": [{"name": "Ada King"}]}
    write(
        tmp_path, {name: photo(), sidecar: record, "metadata.json": {"title": "Album", "description": "Ours"}}
    )
    [entry], skips = read(write(tmp_path, {"video.mp4.supplemental-metadata.json": record}))
    found = read_embedded(read_photo(entry.location), entry.sidecars)
    assert (entry.caption, found.taken, found.tags) == ("first", date(2024, 3, 1), (("Ada King", None),))
    assert list(reasons(skips).values()) == ["unused_file"] * 2


def test_a_label_that_takeout_copied_is_no_caption(tmp_path):
    record = {"description": "SONY DSC", "photoTakenTime": {}}
    [entry], _ = read(write(tmp_path, {"a.jpg": photo(), "a.jpg.json": record}))
    assert entry.caption is None


def takeout(caption):
    return {"description": caption, "url": "https://photos.example/a", "photoTakenTime": {}}


def test_a_numbered_photo_with_a_long_name_gets_its_own_caption(tmp_path):
    files = {f"{LONG[:47]}{number}.jpg": photo() for number in ("", "(1)")}
    files |= {f"{LONG[:46]}.json": takeout("first"), f"{LONG[:46]}(1).json": takeout("second")}
    entries, skips = read(write(tmp_path, files))
    assert {entry.file_name[47:]: entry.caption for entry in entries} == {
        ".jpg": "first",
        "(1).jpg": "second",
    }
    assert skips == []


@pytest.mark.parametrize(
    "parts",
    [
        ("1.zip/Takeout", "2.zip/Takeout"),
        ("Takeout", "Takeout 2"),
        ("takeout-1/Takeout", "takeout-2.zip/Takeout"),
    ],
)
def test_a_photo_finds_its_json_in_another_part_of_a_takeout(tmp_path, parts):
    first = {
        "A/a.jpg": photo(),
        "A/a.xmp": xmp("", PROHIBITED),
        "B/a.jpg": photo(),
        "A/b.jpg.json": takeout("two"),
    }
    second = {"A/a.jpg.supplemental-metadata.json": takeout("one"), "A/b.jpg": photo()}
    for part, files in zip(parts, (first, second | {"A/c.jpg.json": takeout("three")}), strict=True):
        archive, is_zip, top = part.partition(".zip/")
        files = {f"{top or part}/Google Photos/{name}": content for name, content in files.items()}
        write(tmp_path, {f"{archive}.zip": zipped(files)} if is_zip else files)
    entries, [skip] = read(tmp_path)
    by_name = {entry.file_name[-7:]: entry for entry in entries}
    assert [by_name[name].caption for name in ("A/a.jpg", "A/b.jpg", "B/a.jpg")] == ["one", "two", None]
    assert len(entries) == 3 and "DMI-PROHIBITED" in by_name["A/a.jpg"].sidecars
    assert (skip.file_name, skip.reason) == (f"{parts[1]}/Google Photos/A/c.jpg.json", "unused_file")
