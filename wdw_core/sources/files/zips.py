"""Lists and opens the members of a zip. A location holds all that is needed to skip its directory."""

import struct
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from wdw_core.sources.files import limits
from wdw_core.sources.files.members import LimitedReader, Member
from wdw_core.sources.files.streams import OpenPart, Stream, window

_LOCAL_HEADER = struct.Struct("<4s22xHH")  # the signature, and the lengths of the name and the extra field
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


@contextmanager
def open_parts(file: Stream) -> Iterator[OpenPart]:
    yield partial(_open_member, file)


@contextmanager
def open_members(file: Stream) -> Iterator[tuple[Iterator[Member], OpenPart]]:
    reader: Any = LimitedReader(file, limits.MOST_ZIP_DIRECTORY_BYTES, _check_count)
    with zipfile.ZipFile(reader) as archive:
        infos = sorted(archive.infolist(), key=lambda info: info.header_offset)
    yield map(_member, infos), partial(_open_member, file)


def _check_count(directory: bytes) -> None:
    if directory.count(b"PK\x01\x02") > limits.MOST_ZIP_MEMBERS:
        raise OSError(f"it has over {limits.MOST_ZIP_MEMBERS:,} members")


def _member(info: zipfile.ZipInfo) -> Member:
    path = info.filename
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without setting the flag
            path = path.encode("cp437").decode()
    refusal = _refusal(info)
    detail = f"{info.compress_type},{info.compress_size},{info.file_size},{info.CRC}"
    return Member(path, 0 if refusal else info.file_size, info.file_size, info.header_offset, detail, refusal)


def _refusal(info: zipfile.ZipInfo) -> str | None:
    if info.external_attr >> 28 == 0o12:
        return "links and special files are not read"
    if info.flag_bits & _ENCRYPTED:
        return "it is encrypted"
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "only stored and deflated members are read; unpack the archive"
    if info.file_size > limits.most_inflated(info.compress_size):
        return f"it inflates over {limits.MOST_INFLATION} times, to {info.file_size:,} bytes"
    return None


def _open_member(file: Stream, position: int, detail: str) -> Stream:
    info = zipfile.ZipInfo()
    info.compress_type, info.compress_size, info.file_size, info.CRC = map(int, detail.split(","))
    signature, name, extra = _LOCAL_HEADER.unpack(window(file, position, _LOCAL_HEADER.size).read())
    if signature != b"PK\x03\x04":
        raise OSError("the archive is damaged, or has changed since it was listed")
    packed: Any = window(file, position + _LOCAL_HEADER.size + name + extra, info.compress_size)
    stored = info.compress_type == zipfile.ZIP_STORED
    return window(packed if stored else zipfile.ZipExtFile(packed, "r", info), 0, info.file_size)
