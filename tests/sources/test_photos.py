import io
import os
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sources.crawl_files import parquet, read, tar, write, zipped
from wdw_core.errors import UnusableError
from wdw_core.sources.files.photos import read_photo

# Named against their order in the container.
FILES = {f"{999 - number}.jpg": random.Random(number).randbytes(30_000) for number in range(150)}
CONTAINERS = {
    "all.tar": tar,
    "all.tar.gz": lambda files: tar(files, "gz"),
    "all.zip": zipped,
    "all.parquet": lambda files: parquet(
        [{"key": name, "jpg": data} for name, data in files.items()], row_group_size=60
    ),
}


@pytest.fixture
def bytes_read(monkeypatch):
    counts = []

    class Counting(io.FileIO):
        def readinto(self, buffer):
            counts.append(super().readinto(buffer))
            return counts[-1]

    def open_counting(path, *options, real_open=Path.open, **named):
        return io.BufferedReader(Counting(path)) if options == ("rb",) else real_open(path, *options, **named)

    monkeypatch.setattr(Path, "open", open_counting)
    return counts


def listed(folder, name, files):
    return read(write(folder, {name: CONTAINERS[name](files)}) / name)[0]


@pytest.mark.parametrize("name", CONTAINERS)
def test_sorted_locations_go_through_the_container_a_bounded_number_of_times(tmp_path, name, bytes_read):
    locations = sorted(entry.location for entry in listed(tmp_path, name, FILES))
    size = (tmp_path / name).stat().st_size
    assert name == "all.tar.gz" or sum(bytes_read) < size / 2
    bytes_read.clear()
    assert [read_photo(location) for location in locations] == list(FILES.values())
    assert size * 0.9 < sum(bytes_read) < size * 12


@pytest.mark.parametrize("name", CONTAINERS)
def test_threads_read_the_right_photos_in_any_order(tmp_path, name):
    entries = random.Random(0).sample(listed(tmp_path, name, FILES), 30)
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(read_photo, [entry.location for entry in entries]))
    assert found == [FILES[entry.file_name] for entry in entries]


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_replaced_container_gives_new_stamps_and_new_bytes(tmp_path, name):
    [old] = listed(tmp_path, name, {"a.jpg": b"old"})
    assert read_photo(old.location) == b"old"
    listed(tmp_path / "next", name, {"a.jpg": b"new"})
    (tmp_path / "next" / name).replace(tmp_path / name)
    [new], _ = read(tmp_path / name)
    assert (new.file_name, read_photo(new.location)) == (old.file_name, b"new")
    assert new.stamp != old.stamp


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_container_that_is_cut_short_or_gone_costs_its_photos(tmp_path, name):
    entries = listed(tmp_path, name, dict(list(FILES.items())[:3]))
    entry = max(entries, key=lambda entry: entry.location)
    os.truncate(tmp_path / name, 70_000)
    with pytest.raises(UnusableError) as cut:
        read_photo(entry.location)
    (tmp_path / name).unlink()
    with pytest.raises(UnusableError) as gone:
        read_photo(entry.location)
    assert (cut.value.reason, gone.value.reason) == ("unreadable_photo", "missing_photo")


def test_a_pipe_and_a_huge_file_are_not_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    os.truncate(write(tmp_path, {"huge.jpg": b""}) / "huge.jpg", 600_000_000)
    assert [skip.reason for skip in read(tmp_path)[1]] == ["photo_too_large", "missing_photo"]


def test_containers_are_closed_however_often_they_were_read(tmp_path):
    [first] = listed(tmp_path, "all.tar", {"a.jpg": b"first"})
    assert {read_photo(first.location) for _ in range(2000)} == {b"first"}
    open_before = len(list(Path("/dev/fd").iterdir()))
    for number in range(20):
        [entry] = listed(tmp_path / str(number), "all.tar", {"a.jpg": b"next"})
        assert read_photo(entry.location) == b"next"
    assert len(list(Path("/dev/fd").iterdir())) < open_before + 5
