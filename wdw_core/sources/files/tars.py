"""Lists and opens the members of a tar, plain or compressed."""

import bz2
import io
import lzma
import tarfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any

from wdw_core.sources.files import limits
from wdw_core.sources.files.members import LimitedReader, Member
from wdw_core.sources.files.streams import OpenPart, Stream, window

_MOST_SEEK_POINTS = 1000


@contextmanager
def open_parts(file: Stream) -> Iterator[OpenPart]:
    with _inflated(file) as tar:
        yield partial(_open_member, tar)


@contextmanager
def open_members(file: Stream) -> Iterator[tuple[Iterator[Member], OpenPart]]:
    with _inflated(file) as tar:
        yield _members(tar), partial(_open_member, tar)


def _open_member(tar: Stream, position: int, size: str) -> Stream:
    return window(tar, position, int(size))


def _members(tar: Stream) -> Iterator[Member]:
    reader: Any = LimitedReader(tar, limits.MOST_TAR_HEADER_BYTES)
    archive: Any = tarfile.TarFile(fileobj=reader, encoding="utf-8")
    for _ in range(limits.MOST_TAR_MEMBERS + 1):
        if (info := archive.next()) is None:
            # The library takes a damaged header for the end.
            if reader.last_read != bytes(tarfile.BLOCKSIZE):
                raise OSError("it is damaged or cut short")
            return
        archive.members.clear()
        reader.bytes_read = 0
        if info.size < 0 or archive.offset <= info.offset:
            raise OSError("a member declares a negative size")
        refusal = None if info.isreg() and not info.issparse() else "links and special files are not read"
        path = f"{info.name}/" if info.isdir() else info.name
        yield Member(path, archive.offset - info.offset, info.size, info.offset_data, str(info.size), refusal)
    raise OSError(f"it has over {limits.MOST_TAR_MEMBERS:,} members")


def _inflated(file: Stream) -> AbstractContextManager[Any]:
    magic = file.read(10)
    file.seek(0)
    if magic.startswith(b"\x1f\x8b"):
        from indexed_gzip import IndexedGzipFile

        # It notes points to resume from as it goes, so a step back does not start from the beginning.
        size = file.seek(0, io.SEEK_END)
        spacing = max(1 << 20, size // _MOST_SEEK_POINTS)
        # Given a real file, it would read the descriptor behind Python's buffer.
        return IndexedGzipFile(
            fileobj=window(file, 0, size), spacing=spacing, buffer_size=1 << 20, drop_handles=False
        )
    if magic.startswith(b"BZh") and magic.endswith(b"1AY&SY"):
        return bz2.BZ2File(file)
    if magic.startswith(b"\xfd7zXZ\x00"):
        return lzma.LZMAFile(file)
    return nullcontext(file)
