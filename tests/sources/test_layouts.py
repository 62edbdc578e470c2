import json
import zipfile

import pytest

from sources.crawl_files import contents, lines, parquet, photo, read, reasons, tar, workbook, write, zipped
from support.heic import HEIC
from wdw_core.errors import WdwError
from wdw_core.sources.crawls import check_usable, locate

A, B = photo(1), photo(2)
ROWS = [{"file_name": "a.jpg", "text": "first"}, {"file_name": "b.jpg", "text": "second"}]
PHOTOS = {"a.jpg": A, "b.jpg": B}
EXPECTED = [("first", A), ("second", B)]


def sample(key, caption, status="success", width=800):
    sizes = {"width": width, "height": width, "original_width": 800}
    url = f"https://photos.example/{key}.jpg"
    return {"key": key, "caption": caption, "url": url, "status": status, "error_message": None, **sizes}


SAMPLES = [sample("00", "first"), sample("01", "lost", "failed_to_download"), sample("02", "second")]
SHARD = {"00.jpg": A, "00.txt": "first", "00.json": SAMPLES[0]}
SHARD |= {"02.jpg": B, "02.txt": "second", "02.json": SAMPLES[2]}
BESIDE = {"00000.parquet": parquet(SAMPLES), "00000_stats.json": {"count": 3}}
COCO = {
    "info": {"year": 2017},
    "annotations": [{"image_id": 2, "caption": "second"}, {"image_id": 1, "caption": "first"}],
    "images": [{"id": 1, "file_name": "a.jpg", "license": 4}, {"id": 2, "file_name": "b.jpg"}],
    "licenses": [{"id": 4, "name": "Attribution License"}],
}
IMG2DATASET = {
    "img2dataset files": {f"00000/{name}": content for name, content in SHARD.items()} | BESIDE,
    "img2dataset webdataset": {"00000.tar": tar(SHARD)} | BESIDE,
    "img2dataset parquet": BESIDE
    | {
        "00000.parquet": parquet([row | {"jpg": jpg} for row, jpg in zip(SAMPLES, [A, None, B], strict=True)])
    },
}
LAYOUTS = IMG2DATASET | {
    "text files": PHOTOS | {"a.txt": "\ufefffirst\r\n", "b.jpg.TXT": "second"},
    "metadata.jsonl": PHOTOS | {"metadata.jsonl": lines(ROWS), "README.md": "About"},
    "metadata.parquet": PHOTOS | {"metadata.parquet": parquet(ROWS)},
    "splits": {"train/a.jpg": A, "train/metadata.csv": "file_name,text\na.jpg,first"}
    | {"test/a.jpg": B, "test/metadata.csv": "file_name,text\na.jpg,second"},
    "image structs": {
        "data/train-00000-of-00001.parquet": parquet(
            [{"image": {"bytes": data, "path": None}, "text": text} for text, data in EXPECTED]
        )
    },
    "structs that point at files": {
        "b.jpg": B,
        "all.parquet": parquet(
            [
                {"image": {"bytes": A, "path": "a.jpg"}, "text": "first"},
                {"image": {"bytes": None, "path": "b.jpg"}, "text": "second"},
            ]
        ),
    },
    "coco": {"annotations/captions_val2017.json": COCO, "val2017/a.jpg": A, "val2017/b.jpg": B},
    "coco beside its photos": PHOTOS | {"captions.json": COCO},
    "visualnews": {f"bbc/images/{name}": data for name, data in PHOTOS.items()}
    | {"data.json": [{"caption": r["text"], "image_path": f"./bbc/images/{r['file_name']}"} for r in ROWS]},
    "json around a list": PHOTOS | {"all.json": {"version": 1, "data": ROWS}},
    "json by file name": PHOTOS | {"all.json": {"a.jpg": "first", "b.jpg": {"caption": "second"}}},
    "json lines called json": PHOTOS | {"all.json": lines(ROWS)},
    "windows tsv": {"é #/a.jpg": A, "b.jpg": B}
    | {"all.tsv": "Image Path\tDescription\r\né #\\a.jpg\tfirst\r\n.\\b.jpg\tsecond\r\n"},
    "photos in an archive beside their manifest": {
        "metadata.jsonl": lines(ROWS),
        "photos.zip": zipped(PHOTOS),
    },
    "names in another case and form": {"Fotos/Mun\u0303oz.JPG": A, "B.jpg": B}
    | {"metadata.csv": "file_name,text\nfotos/Mu\u00f1oz.jpg,first\nb.JPG,second"},
    "photos under other names": {"a": A, "a.txt": "first", "b.php": B, "b.json": {"caption": "second"}},
    "spreadsheet": PHOTOS | {"all.xlsx": workbook(Photos=[["file_name", "text"], *map(dict.values, ROWS)])},
    "shards": {"1.zip": zipped({"a.jpg": A, "a.txt": "first"})}
    | {"2.tgz": tar({"./a.jpg": B, "./a.txt": "second"}, "gz")},
}
PACKINGS = {
    "crawl.tar": tar,
    "crawl.tar.gz": lambda files: tar(files, "gz"),
    "crawl.tar.bz2": lambda files: tar(files, "bz2"),
    "crawl.tar.xz": lambda files: tar(files, "xz"),
    "crawl.zip": zipped,
    "stored.zip": lambda files: zipped(files, zipfile.ZIP_STORED),
}


@pytest.mark.parametrize("packing", [None, *PACKINGS])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_photos_and_captions_however_it_is_packed(tmp_path, layout, packing):
    write(tmp_path, {packing: PACKINGS[packing](LAYOUTS[layout])} if packing else LAYOUTS[layout])
    entries, skips = read(tmp_path / (packing or ""))
    assert contents(entries) == EXPECTED
    assert len({entry.file_name for entry in entries}) == 2
    assert [skip.reason for skip in skips] == (["failed_download"] if layout in IMG2DATASET else [])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_is_read_behind_a_url(tmp_path, layout, memory, web):
    write(tmp_path / "crawl", LAYOUTS[layout])
    memory.put(str(tmp_path / "crawl"), "/bucket/crawl", recursive=True)
    local, _ = read(tmp_path / "crawl")
    for url in ("memory://bucket/crawl", f"{web.url}/crawl", (tmp_path / "crawl").as_uri()):
        entries, _ = read(url)
        assert contents(entries) == EXPECTED
        assert [entry.file_name for entry in entries] == [entry.file_name for entry in local]


def test_coco_gives_a_document_for_each_caption_and_names_the_licence(tmp_path):
    more = [{"image_id": 1, "caption": "again"}, {"image_id": 9, "caption": "of no image"}]
    coco = COCO | {"annotations": COCO["annotations"] + more}
    write(tmp_path, {"annotations/captions_val.json": coco, "images/val/a.jpg": A, "images/val/b.jpg": B})
    entries, skips = read(tmp_path / "annotations/captions_val.json")
    assert [(entry.file_name, entry.caption, entry.rights) for entry in entries] == [
        ("a.jpg", "first", "Attribution License"),
        ("a.jpg", "again", "Attribution License"),
        ("b.jpg", "second", None),
    ]
    assert [skip.reason for skip in skips] == ["bad_row"]


def test_shrunk_photos_are_used_and_pointed_out_once(tmp_path):
    for key in "01":
        write(
            tmp_path, {f"0000{key}.tar": tar({f"{key}.jpg": A, f"{key}.json": sample(key, "x", width=256)})}
        )
    entries, [notice] = read(tmp_path)
    assert [entry.file_name for entry in entries] == ["00000.tar/0.jpg", "00001.tar/1.jpg"]
    assert (json.loads(entries[0].extra)["url"], entries[0].page_url) == (
        "https://photos.example/0.jpg",
        None,
    )
    assert notice.reason == "shrunk_photos" and "256" in notice.detail


def test_files_that_are_not_used_are_reported(tmp_path):
    unused = {"b.nef": b"?", "c.txt": "alone", "labels.csv": "file_name,label\na.jpg,1", "bad.parquet": b"?"}
    entries, skips = read(write(tmp_path, {"a.jpg": A, ".DS_Store": b"?", "__MACOSX/a.jpg": b"?"} | unused))
    assert [entry.file_name for entry in entries] == ["a.jpg"]
    assert reasons(skips) == {
        "b.nef": "camera_raw",
        "c.txt": "unused_file",
        "labels.csv": "unused_file",
        "bad.parquet": "unreadable_file",
    }


def test_a_photo_that_the_metadata_leaves_out_is_reported(tmp_path):
    entries, skips = read(write(tmp_path, PHOTOS | {"metadata.jsonl": lines(ROWS[:1])}))
    assert contents(entries) == EXPECTED[:1]
    assert reasons(skips) == {"b.jpg": "unused_file"}


def test_a_workspace_and_a_link_back_are_passed_over(tmp_path):
    write(tmp_path, {"a.jpg": A, "out/workspace.json": {}, "out/pictures/b.jpg": B})
    (tmp_path / "loop").symlink_to(tmp_path)
    entries, skips = read(tmp_path)
    assert ([entry.file_name for entry in entries], skips) == (["a.jpg"], [])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("café".encode("cp1252"), "unreadable_caption"),
        ("cafe".encode("utf-16-le"), "unreadable_caption"),
        (b"x" * 1_000_001, "caption_too_long"),
    ],
    ids=["cp1252", "utf-16", "long"],
)
def test_a_text_file_is_never_misread(tmp_path, text, reason):
    _, [skip] = read(write(tmp_path, {"a.jpg": A, "a.txt": text}))
    assert skip.reason == reason and "a.txt" in skip.detail


def test_a_broken_json_beside_a_photo_costs_only_itself(tmp_path):
    write(tmp_path, {"a.jpg": A, "a.txt": "first", "a.json": "{"})
    entries, skips = read(tmp_path / "a.jpg")
    assert (contents(entries), reasons(skips)) == (EXPECTED[:1], {"a.jpg": "unread_value"})


def test_a_source_has_one_spelling(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"my crawl/a.jpg": A}))
    spellings = ["my crawl", "./my crawl/", "my crawl/../my crawl", (tmp_path / "my crawl").as_uri()]
    assert {locate(spelling) for spelling in spellings} == {str(tmp_path / "my crawl")}


@pytest.mark.parametrize(
    ("files", "source", "message"),
    [
        ({}, "absent", "no such file"),
        ({}, "", "holds no photos"),
        ({"a.jpg": b"not a photo"}, "", "1 unreadable_photo.*a.jpg"),
        ({"a.pdf": b"?"}, "a.pdf", "not a folder, a photo"),
        ({"a.zip": b"?"}, "a.zip", "a.zip: .*not a zip"),
        ({"urls.csv": "url,caption\nhttps://photos.example/a.jpg,first"}, "urls.csv", "wdw harvest"),
    ],
)
def test_a_source_with_nothing_usable_is_refused_with_the_cause(tmp_path, files, source, message):
    with pytest.raises(WdwError, match=message):
        check_usable(str(write(tmp_path, files) / source))


def test_one_good_photo_makes_a_source_usable(tmp_path):
    check_usable(str(write(tmp_path, {"a.jpg": b"not a photo", "b.jpg": B})))


@pytest.mark.parametrize("manifest", ["metadata.jsonl", "photos.jsonl"])
def test_a_table_of_answers_beside_a_manifest_adds_no_documents(tmp_path, manifest):
    before, _ = read(write(tmp_path, PHOTOS | {manifest: lines(ROWS)}))
    answers = lines({"file_name": name, "people": [{"mention": "Left"}]} for name in PHOTOS)
    after, skips = read(write(tmp_path, {"photos.truth.jsonl": answers}))
    assert (len(after), after) == (2, before)
    assert reasons(skips) == {"photos.truth.jsonl": "unused_file"}


@pytest.mark.parametrize(
    "about",
    [
        {"title": "Holiday", "description": "", "access": "protected", "date": {"timestamp": "1"}},
        {"description": "Our album", "url": "https://photos.example/album", "cover": "a.jpg"},
        {"name": "set", "resources": [{"path": "labels.csv", "description": "Labels"}]},
        {f"key {number}": number for number in range(200)},
        ["cat", "dog"],
    ],
)
def test_a_metadata_json_that_is_no_manifest_hides_no_photo(tmp_path, about):
    files = PHOTOS | {"metadata.json": about, "all.jsonl": lines(ROWS[:1])}
    entries, skips = read(write(tmp_path, files))
    assert [(entry.file_name, entry.caption) for entry in entries] == [("a.jpg", "first"), ("b.jpg", None)]
    assert reasons(skips) == {"metadata.json": "unused_file"}


def test_thumbnails_and_bins_are_no_photos_of_the_crawl(tmp_path):
    caches = ["@eaDir/a.jpg", "#recycle", "@Recycle", ".@__thumb", "My Previews.lrdata/0", "thumbs"]
    caches += ["My.photoslibrary/resources/derivatives", "CaptureOne/Cache", "x/cache/thumbnails"]
    caches += ["My.photoslibrary/scopes/syndication/resources/derivatives", "eaDir_tmp/a.jpg"]
    kept = ["My.photoslibrary/originals/a.jpg", "a.jpg", "thumbnails/other.jpg"]
    entries, skips = read(write(tmp_path, dict.fromkeys([*kept, *(f"{cache}/a.jpg" for cache in caches)], A)))
    assert (sorted(entry.file_name for entry in entries), reasons(skips)) == (kept, {"thumbs": "unused_file"})


def test_thumbnails_may_add_a_mark_to_the_name(tmp_path):
    [entry], skips = read(write(tmp_path, {"a.jpg": A, "thumbs/a_thumb.jpg": A, "thumbs/tn_a.jpg": A}))
    assert (entry.file_name, reasons(skips)) == ("a.jpg", {"thumbs": "unused_file"})


@pytest.mark.parametrize("packing", [None, "crawl.tar.gz"])
def test_the_content_says_whether_a_file_is_a_photo(tmp_path, packing):
    files = {"a": A, "b.cr2": B, "c.dat": HEIC, "a.jpg_original": A, "BMW.log": "BMW and others, at length"}
    files |= {"d.bin": b"FUJIFILMCCD-RAW 0201", "e.psd": b"8BPS\0\1", "f.m4v": b"\0\0\0\x18ftypmp42"}
    write(tmp_path, {packing: PACKINGS[packing](files)} if packing else files)
    entries, skips = read(tmp_path / (packing or ""))
    assert sorted(entry.file_name for entry in entries) == ["a", "b.cr2", "c.dat"]
    unused = dict.fromkeys(["a.jpg_original", "BMW.log", "f.m4v"], "unused_file")
    assert reasons(skips) == unused | {"d.bin": "camera_raw", "e.psd": "unsupported_photo"}


@pytest.mark.parametrize("listed", ["top/a.jpg", "x.zip/top/a.jpg", "x/top/a.jpg", "a.jpg", "Top/A.JPG"])
@pytest.mark.parametrize("source", ["", "all.csv"])
def test_a_photo_in_an_archive_is_listed_by_any_path_that_unpacking_gives(tmp_path, listed, source):
    write(tmp_path, {"x.zip": zipped({"top/a.jpg": A}), "all.csv": f"file_name,text\n{listed},first"})
    entries, skips = read(tmp_path / source)
    assert (contents(entries), entries[0].file_name, skips) == (EXPECTED[:1], listed, [])


def test_coco_needs_no_unpacking(tmp_path):
    photos = zipped({f"val2017/{name}": data for name, data in PHOTOS.items()})
    write(tmp_path, {"annotations/captions_val2017.json": COCO, "val2017.zip": photos})
    for source in ("", "annotations/captions_val2017.json"):
        assert contents(read(tmp_path / source)[0]) == EXPECTED


@pytest.mark.parametrize(
    "files", [{"A.jpg": A, "a.JPG": B}, {"1.zip": zipped({"a.jpg": A}), "2.tar": tar({"a.jpg": B})}]
)
def test_a_name_that_fits_two_photos_gets_neither(tmp_path, files):
    [], [skip] = read(write(tmp_path, files | {"all.jsonl": lines(ROWS[:1])}) / "all.jsonl")
    assert skip.reason == "missing_photo" and all(name in skip.detail for name in files)
