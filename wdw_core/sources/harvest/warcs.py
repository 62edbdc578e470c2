"""Reads the records of a WARC file."""

import io
import re
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from urllib3 import HTTPResponse
from urllib3.exceptions import DecodeError
from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.recordloader import ArcWarcRecord

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.harvest.addresses import REDIRECTS, resolve
from wdw_core.sources.harvest.files import opened
from wdw_core.sources.harvest.findings import Response
from wdw_core.sources.harvest.transport import read_at_most

_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<[!?a-z]", re.I)


class Record:
    """A response, or a revisit: a note that an address gave the same body as an earlier record."""

    def __init__(self, record: ArcWarcRecord, path: Path, number: int) -> None:
        self._record, self.path, self.number = record, path, number
        self.url = self.field("WARC-Target-URI") or ""
        self.is_revisit = record.rec_type == "revisit"
        self.status = record.http_headers.get_statuscode() if record.http_headers else "200"
        self.headers: dict[str, str] = {}
        for name, value in record.http_headers.headers if record.http_headers else ():
            self.headers[name.lower()] = ",".join(filter(None, (self.headers.get(name.lower()), value)))
        redirects = self.status in map(str, REDIRECTS) and "location" in self.headers
        self.location = resolve(self.url, self.headers["location"]) if redirects else None

    def field(self, name: str) -> str | None:
        return self._record.rec_headers.get_header(name)

    @property
    def has_body(self) -> bool:
        return self.status == "200" and not self.is_revisit

    @property
    def is_page(self) -> bool:
        is_html = "html" in self.headers.get("content-type", "").lower()
        return is_html and not self.is_revisit and not self.location

    def read(self, most_bytes: int) -> Response:
        """Works once, and only before the next record is taken. The limit counts unpacked bytes."""
        if self.status != "200":
            raise UnusableError(Reason.HTTP_ERROR, f"HTTP {self.status} in {self.path.name}")
        stored = self._record.raw_stream
        is_chunked = "chunked" in self.headers.get("transfer-encoding", "").lower()
        body = read_at_most(stored, most_bytes)
        if getattr(stored, "limit", 0):
            raise UnusableError(Reason.UNREADABLE, f"cut short in {self.path.name}")
        if is_chunked:
            body = ChunkedDataReader(io.BytesIO(body)).read()
        return Response(self._unpacked(body, most_bytes), self.url, headers=self.headers)

    def _unpacked(self, body: bytes, most_bytes: int) -> bytes:
        coding = self.headers.get("content-encoding", "").strip().lower()
        if coding in ("", "identity") or not body:
            return body
        packed = HTTPResponse(io.BytesIO(body), {"content-encoding": coding}, preload_content=False)
        try:
            unpacked = read_at_most(packed, most_bytes) or body
        except DecodeError:
            unpacked = body
        # Some archivers store the body unpacked, and keep the header. A photo is checked by decoding it,
        # but any bytes would pass for a page.
        if self.is_page and unpacked == body and not _MARKUP.match(body):
            raise UnusableError(Reason.UNREADABLE, f"cannot unpack {coding!r} in {self.path.name}")
        return unpacked


@contextmanager
def open_warc(path: Path) -> Iterator[Iterator[Record]]:
    """Raises `UnusableError` where the file is damaged."""
    try:
        with closing(_records(path)) as records:
            yield records
    except _DamagedFileError as error:
        raise UnusableError(Reason.UNREADABLE, str(error)) from error


def _records(path: Path) -> Generator[Record]:
    with opened(path) as file:
        try:
            for number, record in enumerate(WARCIterator(_StrictReader(file))):
                if record.rec_type in ("response", "resource", "revisit"):
                    yield Record(record, path, number)
        except (AttributeError, OverflowError) as error:
            # warcio does not check these two fields before it uses them.
            raise _DamagedFileError("a record has no address, or an impossible length") from error


class _DamagedFileError(Exception):
    """Ends the reading of the whole file, where `UnusableError` would end only one record."""


class _StrictReader:
    """Hides gzip's `EOFError` from warcio, which would take it for a regular end."""

    def __init__(self, file: io.BufferedIOBase) -> None:
        self._file = file

    def read(self, size: int = -1) -> bytes:
        try:
            return self._file.read1(size)
        except EOFError as error:
            raise _DamagedFileError("the archive is cut short") from error
        except (OSError, zlib.error) as error:
            raise _DamagedFileError(error) from error
