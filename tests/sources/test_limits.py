import gzip
import io
import json
import struct
import subprocess
import sys
import tarfile
import zipfile

import pytest

from sources.crawl_files import lines, parquet, photo, read, reasons, tar, write, zipped
from wdw_core.errors import UnusableError, WdwError
from wdw_core.sources.files import limits
from wdw_core.sources.files.photos import read_photo

UNDER_A_CAP = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (300 << 20, 300 << 20))
from wdw_core.errors import WdwError
from wdw_core.sources.crawls import read_crawl
try:
    print(json.dumps([getattr(item, "detail", "used") for item in read_crawl(sys.argv[1])]))
except WdwError as error:
    print(json.dumps([str(error)]))
"""
ZEROS = gzip.compress(bytes(1 << 20))


def header(name, size=0, kind=tarfile.REGTYPE):
    info = tarfile.TarInfo(name)
    info.size, info.type, info.linkname = size, kind, "a.jpg"
    return info.tobuf(tarfile.GNU_FORMAT)


def zip_declaring(size):
    archive = bytearray(zipped({"a.jpg": bytes(1000)}))
    struct.pack_into("<I", archive, archive.index(b"PK\x01\x02") + 24, size)
    return bytes(archive)


def zip_with_members(count):
    archive = zipped({"a": b""})
    start, end = archive.index(b"PK\x01\x02"), archive.index(b"PK\x05\x06")
    last = bytearray(archive[end:])
    struct.pack_into("<I", last, 12, (end - start) * count)
    return archive[:start] + archive[start:end] * count + last


BOMBS = {
    "member.tar.gz": (lambda: gzip.compress(header("a.jpg", 4 << 30)) + ZEROS * 4096, "inflates over"),
    "header.tar.gz": (
        lambda: gzip.compress(header("x", 1 << 30, tarfile.XHDTYPE)) + ZEROS * 1024,
        "bytes of headers",
    ),
    "chain.tar.gz": (lambda: gzip.compress(header("x", 0, tarfile.XHDTYPE) * 5000), "chain.tar.gz"),
    "headers.tar.gz": (
        lambda: gzip.compress(header("x", 1 << 19, tarfile.GNUTYPE_LONGNAME) + b"x" * (1 << 19)) * 1000,
        "bytes of headers",
    ),
    "member.zip": (lambda: zip_declaring(4_000_000_000), "inflates over"),
    "count.zip": (lambda: zip_with_members(1_000_001), "over 1,000,000 members"),
    "nested.zip": (lambda: zipped({"b.zip": zipped({"c.zip": zipped({"a.jpg": b"?"})})}), "nested over"),
    "deep.json": (lambda: "[" * 1_000_000, "nested too deeply"),
    "wide.json": (lambda: "[[" + "0," * 20_000_000 + "0]]", "item of over"),
    "line.jsonl": (lambda: " " * 20_000_000, "line is longer"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_under_a_memory_cap(tmp_path, name):
    make, message = BOMBS[name]
    command = [sys.executable, "-c", UNDER_A_CAP, write(tmp_path, {name: make()}) / name]
    [detail] = json.loads(subprocess.run(command, capture_output=True, check=True, timeout=60).stdout)
    (tmp_path / name).unlink()
    assert message in detail and "MemoryError" not in detail


def test_a_zip_member_gives_no_more_than_it_declares(tmp_path):
    [entry], _ = read(write(tmp_path, {"a.zip": zip_declaring(10)}) / "a.zip")
    with pytest.raises(UnusableError, match="CRC"):
        read_photo(entry.location)


def test_an_endless_tar_is_cut_off(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_TAR_MEMBERS", 5)
    _, [skip] = read(write(tmp_path, {"a.tar": header("x", kind=tarfile.DIRTYPE) * 99}) / "a.tar")
    assert "over 5 members" in skip.detail


@pytest.mark.parametrize(("name", "pack"), [("a.tar", tar), ("a.zip", zipped)])
def test_no_path_leads_out_of_an_archive(tmp_path, name, pack):
    outside = ["../out.jpg", "x/../../out.jpg", "..\\out.jpg", str(tmp_path / "out.jpg"), "C:\\out.jpg"]
    files = dict.fromkeys(outside, photo()) | {"metadata.jsonl": lines({"file_name": n} for n in outside)}
    entries, skips = read(write(tmp_path, {"out.jpg": photo(), f"in/{name}": pack(files)}) / "in" / name)
    assert (entries, [skip.reason for skip in skips]) == ([], ["unsafe_path"] * 10)


def test_links_in_archives_are_not_followed(tmp_path):
    link, file = zipfile.ZipInfo("soft.jpg"), io.BytesIO()
    link.external_attr = 0o120777 << 16
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(link, "a.jpg")
    links = header("soft.jpg", kind=tarfile.SYMTYPE) + header("hard.jpg", kind=tarfile.LNKTYPE)
    entries, skips = read(
        write(tmp_path, {"a.tar": links + tar({"a.jpg": photo()}), "b.zip": file.getvalue()})
    )
    assert [entry.file_name for entry in entries] == ["a.tar/a.jpg"]
    assert reasons(skips) == dict.fromkeys(
        ["a.tar/soft.jpg", "a.tar/hard.jpg", "b.zip/soft.jpg"], "refused_member"
    )


@pytest.mark.parametrize("length", [1024, 1100, 1538])
def test_a_tar_that_is_cut_short_says_so_and_gives_what_it_has(tmp_path, length):
    whole = tar({"a.jpg": b"first", "b.jpg": b"second"})
    entries, skips = read(write(tmp_path, {"a.tar": whole[:length]}) / "a.tar")
    assert read_photo(entries[0].location) == b"first"
    assert reasons(skips) == {"a.tar": "unreadable_file"}


def test_a_parquet_column_that_inflates_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREE_INFLATED_BYTES", 1000)
    write(tmp_path, {"a.parquet": parquet([{"jpg": bytes(1_000_000)}], compression="zstd")})
    with pytest.raises(WdwError, match="column jpg inflates"):
        read(tmp_path / "a.parquet")


def test_a_damaged_parquet_footer_does_not_abort_the_process(tmp_path):
    data = parquet([{"file_name": "a.jpg"}])
    # The column becomes required, which its histogram of nulls then contradicts.
    damaged = data.replace(b"\x25\x02\x18\x09file_name", b"\x25\x00\x18\x09file_name")
    assert damaged != data
    with pytest.raises(WdwError, match="histogram"):
        read(write(tmp_path, {"a.parquet": damaged}) / "a.parquet")
