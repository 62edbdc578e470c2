"""Local inputs: saved pages and feeds, WARC files, and manifests of addresses."""

import gzip
import json
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from io import BufferedIOBase
from pathlib import Path

from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from wdw_core.errors import Reason, UnusableError, WdwError
from wdw_core.sources.entries import Skip
from wdw_core.sources.harvest.addresses import resolve
from wdw_core.sources.harvest.findings import Article, Photo, Response
from wdw_core.sources.harvest.transport import read_at_most
from wdw_core.sources.manifests.rows import read_rows

_SAVED_SUFFIXES = {".html", ".htm", ".xhtml", ".xml", ".rss", ".atom", ".warc"}
_DAMAGE = (OSError, EOFError, zlib.error, ArchiveLoadFailed, StatusAndHeadersParserException)


def find_files(source: str) -> list[Path]:
    path = Path(source).expanduser().resolve()
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise WdwError(f"{source}: no such file or folder. An address must begin with http:// or https://")
    files = sorted(
        file
        for file in path.rglob("*")
        if _suffix(file) in _SAVED_SUFFIXES and file.is_file()
        if not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    if not files:
        raise WdwError(f"{source} holds no saved pages, feeds or WARC files")
    return files


def is_address_list(path: Path) -> bool:
    """Whether the file is no saved page, feed or WARC. The manifest reader then checks its format."""
    if _suffix(path) in _SAVED_SUFFIXES:
        return False
    with opened(path) as file:
        return not file.read(1024).removeprefix(BOM_UTF8).lstrip().startswith(b"<")


def is_warc(path: Path) -> bool:
    return _suffix(path) == ".warc"


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def opened(path: Path) -> Iterator[BufferedIOBase]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file
    except _DAMAGE as error:
        raise UnusableError(Reason.UNREADABLE, " ".join(str(error).split())[:200]) from error


def read_saved(path: Path, most_bytes: int) -> Response:
    with opened(path) as file:
        return Response(read_at_most(file, most_bytes))


def read_addresses(path: Path) -> Iterator[Article | Skip]:
    for row in read_rows(path):
        if row.problem or not row.url:
            yield Skip(f"{path}:{row.number}", Reason.BAD_ROW, row.problem or "no url")
            continue
        details = dict(row.details)
        others = json.loads(details.pop("extra", None) or "{}")
        details |= {name: value for name, value in others.items() if value != row.url}
        if row.pairs is not None:
            details["pairs"] = [asdict(pair) for pair in row.pairs]
        page_url = details.pop("page_url", None) or ""
        yield Article(page_url, photos=(Photo(resolve(page_url, row.url), row.caption, details),))
