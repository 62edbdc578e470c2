import gzip
import io
import shutil

import numpy as np
import pytest
from PIL import Image

from sources.crawl_files import lines
from sources.test_embedded import CAPTION, xmp
from sources.test_s3 import bucket, tar_of  # noqa: F401
from wdw_core.ingest.checks import usable_sources
from wdw_core.ingest.documents import entries, list_source, merge_documents
from wdw_core.ingest.removal import plan_removal, remove
from wdw_core.ingest.stages import Identify
from wdw_core.workspace.opening import writing

LISTING_BYTES = 5000


def photo(seed):
    """About 40 KB that do not compress."""
    pixels = np.random.default_rng(seed).integers(0, 256, (200, 200), np.uint8)
    Image.fromarray(pixels).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def shard(*seeds, **others):
    members = {f"{seed}.png": photo(seed) for seed in seeds} | {f"{seeds[0]}.png.xmp": xmp(CAPTION)}
    return gzip.compress(tar_of(members | others), mtime=0)


def manifest(*seeds):
    details = {"date": "2024-03-01", "pairs": [{"name": "Ann Lee", "position": 2}], "desk": "Zürich"}
    return lines({"file_name": f"{n}.png", "caption": "A.", "other": "B.", **details} for n in seeds).encode()


@pytest.fixture
def s3(bucket):  # noqa: F811
    return bucket


@pytest.fixture
def workspace(tmp_path):
    with writing(tmp_path / "workspace", create=True) as held:
        yield held


@pytest.fixture
def run(s3, workspace):
    """Does all that a run does with a source before it looks at photos, and returns the entries."""

    def run(source, **columns):
        s3.bytes_sent = 0
        shutil.rmtree(workspace.scratch, ignore_errors=True)
        [source] = usable_sources([f"s3://bucket/{source}"], columns, workspace)
        list_source(workspace, source, columns)
        Identify(workspace).run(range(Identify(workspace).plan()))
        merge_documents(workspace, [source])
        return entries(workspace).read().sort_by("file_name").to_pylist()

    return run


def stored(workspace):
    return [gzip.decompress(path.read_bytes()) for path in workspace.listings.glob("*/*")]


@pytest.mark.parametrize(
    ("source", "objects"),
    [
        ("a.tgz", {"a.tgz": shard(1, 2)}),
        ("a.tgz", {"a.tgz": shard(1, 2, **{"metadata.jsonl": manifest(1, 2) + b" " * 1_100_000})}),
        ("c", {"c/a.tgz": shard(1), "c/b.tar": gzip.decompress(shard(2))}),
        ("c", {"c/a.tgz": shard(1, 2), "c/all.jsonl": manifest(1)}),
        ("c/all.jsonl", {"c/a.tgz": shard(1, 2), "c/all.jsonl": manifest(1, 2)}),
    ],
)
def test_unchanged_archives_are_not_fetched_again(s3, workspace, run, source, objects):
    s3.objects = objects
    first, unread = run(source), workspace.unread.read()
    assert (len(first), s3.bytes_sent > 80_000) == (2, True)
    assert (run(source), workspace.unread.read()) == (first, unread)
    assert s3.bytes_sent < LISTING_BYTES
    assert 0 < sum(map(len, stored(workspace))) < len(photo(1)) / 10


def test_only_a_changed_shard_is_fetched_and_its_old_listing_goes(s3, workspace, run):
    s3.objects = {"c/a.tgz": shard(*range(20)), "c/b.tgz": shard(20)}
    run("c")
    s3.objects["c/b.tgz"] = shard(21)
    assert run("c")[-1]["file_name"] == "b.tgz/21.png"
    assert (s3.bytes_sent < len(s3.objects["c/a.tgz"]) / 2, len(stored(workspace))) == (True, 2)


def test_other_columns_are_read_afresh(s3, run):
    s3.objects = {"a.tgz": shard(1, **{"metadata.jsonl": manifest(1)})}
    assert [run("a.tgz")[0]["caption"], run("a.tgz", caption="other")[0]["caption"]] == ["A.", "B."]


def test_a_photo_that_a_manifest_beside_its_archive_comes_to_list_is_read_once(s3, run):
    s3.objects = {"c/a.tgz": shard(1, 2), "c/all.jsonl": manifest(1)}
    run("c")
    s3.objects["c/all.jsonl"] = manifest(1, 2)
    assert [entry["file_name"] for entry in run("c")] == ["1.png", "2.png"]


@pytest.mark.parametrize("others", [{}, {"c/all.jsonl": manifest(1, 2)}])
def test_an_archive_that_could_not_be_fetched_is_tried_again(s3, run, others):
    s3.objects, s3.refused = {"c/a.tgz": shard(1), "c/b.tgz": shard(2), **others}, {"c/b.tgz"}
    assert len(run("c")) == 1
    s3.refused = set()
    assert [entry["caption"] for entry in run("c")] == ["A." if others else None] * 2


@pytest.mark.parametrize("target", ["s3://bucket/a.tgz", "1.png"])
def test_removing_deletes_the_sources_listing_and_no_other(s3, workspace, run, target):
    s3.objects = {"a.tgz": shard(1, 2), "b.tgz": shard(3)}
    run("a.tgz")
    run("b.tgz")
    remove(workspace, plan_removal(workspace, [target]))
    assert [b"3.png" in listing for listing in stored(workspace)] == [True]
