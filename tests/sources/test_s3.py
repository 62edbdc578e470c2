import gzip
import io
import os
import random
import tarfile

import fsspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sources.crawl_files import lines, read
from sources.s3_server import serving_bucket
from sources.test_embedded import CAPTION, xmp
from wdw_core.sources.files.photos import read_photo
from wdw_core.sources.files.streams import ReadAhead, window


@pytest.fixture
def bucket(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, os.devnull)
    with serving_bucket() as server:
        monkeypatch.setitem(fsspec.config.conf, "s3", server.options)
        yield server


def tar_of(members):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return data.getvalue()


def fill(bucket, files, listed):
    bucket.objects = {f"crawl/{name}": name.encode() for name in files}
    bucket.objects["crawl/all.jsonl"] = lines(
        {"file_name": name, "caption": "A."} for name in listed
    ).encode()


def photos_of(source):
    return [read_photo(entry.location) for entry in read(source)[0]]


def test_small_photos_in_a_large_tar_cost_few_bytes(bucket):
    members = {}
    for n in range(4):
        members |= {f"{n}.jpg": bytes([n]) * 20_000, f"{n}.mp4": bytes(5_000_000)}
    bucket.objects["a.tar"] = tar_of(members)
    assert photos_of("s3://bucket/a.tar") == [members[f"{n}.jpg"] for n in range(4)]
    assert bucket.bytes_sent < 500_000


def test_a_tar_full_of_photos_costs_few_requests(bucket):
    members = {f"{n:03}.jpg": bytes([n]) * 30_000 for n in range(200)}
    bucket.objects["a.tar"] = tar_of(members)
    assert photos_of("s3://bucket/a.tar") == list(members.values())
    assert bucket.requests < 30


def test_a_compressed_tar_is_fetched_once_to_list_it_and_once_to_read_it(bucket):
    members = {f"{n:02}.jpg": random.Random(n).randbytes(200_000) for n in range(40)}
    bucket.objects["a.tgz"] = gzip.compress(tar_of(members), 1)
    assert photos_of("s3://bucket/a.tgz") == list(members.values())
    assert bucket.bytes_sent < 2.2 * len(bucket.objects["a.tgz"])


def test_a_folder_is_listed_once_and_a_photo_costs_two_requests(bucket):
    bucket.objects, bucket.page_size = {f"crawl/{n}.jpg": b"photo" for n in range(300)}, 100
    entries, _ = read("s3://bucket/crawl")
    assert len(entries) == 300
    assert bucket.requests <= 3 + 4
    bucket.requests = 0
    assert (read_photo(entries[0].location), bucket.requests) == (b"photo", 2)


@pytest.mark.parametrize("form", ["{}.jpg", "photos/{}.jpg", "photos/{}/a b.jpg"])
def test_a_manifest_costs_requests_by_the_page_and_not_by_the_row(bucket, form):
    names = [form.format(n) for n in range(400, 0, -1)]
    fill(bucket, names[:300], names)
    bucket.page_size = 100
    entries, skips = read("s3://bucket/crawl/all.jsonl")
    assert (len(entries), [skip.reason for skip in skips]) == (300, ["missing_photo"] * 100)
    assert bucket.requests < 50


def test_a_few_rows_do_not_list_a_large_folder(bucket):
    names = [f"{n:04}.jpg" for n in range(5000)]
    fill(bucket, names, names[-10:])
    bucket.page_size = 100
    assert len(read("s3://bucket/crawl/all.jsonl")[0]) == 10
    assert bucket.requests < 20


@pytest.mark.parametrize("rows", [2, 300])
def test_the_sidecars_of_a_manifests_photos_are_found(bucket, rows):
    names = [f"{n:03}.jpg" for n in range(300)]
    fill(bucket, names, names[:rows])
    bucket.page_size, marked = 100, [names[0], names[rows // 2]]
    bucket.objects |= {f"crawl/{name}.xmp": xmp(CAPTION) for name in marked}
    entries, _ = read("s3://bucket/crawl/all.jsonl")
    assert [entry.file_name for entry in entries if entry.sidecars] == marked
    assert bucket.requests < 50


def test_stamps_are_the_same_where_listing_is_refused_and_change_with_the_file(bucket):
    names = [f"{n}.jpg" for n in range(12)]
    fill(bucket, names, names)
    listed, _ = read("s3://bucket/crawl/all.jsonl")
    bucket.allows_listing = False
    bucket.objects["crawl/9.jpg"] = b"other"
    asked, _ = read("s3://bucket/crawl/all.jsonl")
    assert [new.file_name for old, new in zip(listed, asked, strict=True) if old != new] == ["9.jpg"]


def test_a_worker_sees_files_that_came_or_grew_after_a_listing(bucket):
    bucket.objects = {"crawl/a.jpg": b"short"}
    read("s3://bucket/crawl")
    bucket.objects = {"crawl/a.jpg": b"much longer", "crawl/b.jpg": b"new"}
    assert [read_photo(f"s3://bucket/{key}") for key in bucket.objects] == list(bucket.objects.values())


@given(st.lists(st.tuples(st.integers(0, 700_000), st.integers(0, 50_000)), max_size=8))
def test_reading_ahead_gives_the_same_bytes(reads):
    data = bytes(range(251)) * 2400
    file = window(ReadAhead(io.BytesIO(data), 100), 0, len(data))
    for position, size in reads:
        file.seek(position)
        assert file.read(size) == data[position : position + size]
