"""Lists and opens remote files through fsspec."""

import posixpath
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit

from wdw_core.errors import WdwError
from wdw_core.keys import key_of
from wdw_core.proxies import exempt_loopback
from wdw_core.sources.files.locations import is_url, is_web_url
from wdw_core.sources.files.streams import LEAST_AHEAD, MOST_AHEAD, ReadAhead, Stream, as_os_errors, window

# The keys under which fsspec's file systems report a file's version.
_VERSIONS = {"etag", "last-modified", "lastmodified", "last_modified", "mtime", "modify", "updated"}
_VERSIONS |= {"created", "generation", "md5hash", "content-md5", "digest", "blob_id", "sha"}
_TIMEOUT_SECONDS = 60

Stamped = tuple[str, str, int]
"""A file's URL, stamp and size."""


class Page(NamedTuple):
    files: list[Stamped]
    completes_tree: bool
    """Whether this and the earlier pages hold every file below the folder."""


def tidy_url(url: str) -> str:
    """Sources are stored and shown, so a URL that may hold a secret is refused, and not repeated."""
    scheme, _, rest = url.partition("://")
    if not is_url(url) or "://" in rest.partition("?")[0] or "::" in rest.partition("/")[2]:
        raise WdwError("chained URLs are not read; name the archive or folder itself")
    scheme, (host, _, path) = scheme.lower(), rest.partition("/")
    user = host.rpartition("@")[0]
    slash_in_password = "@" in path and re.search(r":(?!\d+$)", host)
    if "?" in rest or ":" in user or (user and is_web_url(url)) or slash_in_password:
        raise WdwError(
            f"a {scheme}:// source has a password, a token or a query in its URL, which would be stored in "
            "the workspace. Leave it out, and put credentials in ~/.netrc or in fsspec's configuration"
        )
    if is_web_url(url):
        host, path = host.lower(), quote(unquote(path.partition("#")[0]))
    return f"{scheme}://{host}{posixpath.normpath('/' + path.lstrip('/'))}".removesuffix("/")


def is_folder(url: str) -> bool:
    with as_os_errors():
        system, path = _file_system(url)
        info = _info(system, path)
        return info["type"] == "directory" or (is_web_url(url) and info.get("mimetype") == "text/html")


@contextmanager
def open_url(url: str, seekable: bool) -> Iterator[Stream]:
    with as_os_errors():
        system, path = _file_system(url)
        if is_web_url(url):
            size = _size(_info(system, path))
            # Reading straight through needs no range requests, which simple web servers lack.
            file = reader = system.open(path, "rb", size=size, block_size=None if seekable else 0)
        else:
            # The file system's own cache would fetch a fixed block for each read: 50 MB on S3.
            file = system.open(path, "rb", cache_type="none")
            size = _size(getattr(file, "details", None) or _info(system, path))
            reader = ReadAhead(file, LEAST_AHEAD if seekable else MOST_AHEAD)
    with file, window(reader, 0, size) as whole:
        yield whole


@as_os_errors()
def list_folder(url: str) -> tuple[list[str], list[str], list[Stamped]]:
    """Returns the names of the subfolders and of the files, and the stamps that the listing gives."""
    url = url.removesuffix("/") + "/"
    system, path = _file_system(url)
    folders: set[str] = set()
    files: set[str] = set()
    stamps = []
    for child in system.ls(path, detail=True):
        name = child["name"].strip("/").removeprefix(path.strip("/")).lstrip("/")
        # An index page also links to its parent, to other sites and to itself in other orders.
        if is_web_url(url):
            name = "" if set(name) & set("?#:") else unquote(name.removeprefix("./"))
        if name and "/" not in name:
            (folders if child["type"] == "directory" else files).add(name)
            if child["type"] == "file" and child.get("size") is not None and _versions(child):
                stamps.append((url + name, _stamp(child, child["size"]), child["size"]))
    return list(folders), list(files), stamps


def scan(folder: str) -> Iterator[Page]:
    """Lists a folder, whose URL ends in a slash. On S3 a page is one request, and subfolders are included."""
    with as_os_errors():
        system, path = _file_system(folder)
        if "s3" not in system.protocol:
            yield Page(list_folder(folder)[2], completes_tree=False)
            return
        # fsspec has no way to stop a listing after some pages.
        bucket, prefix = path.partition("/")[0], folder.split("/", 3)[3]
        query = {"Bucket": bucket, "Prefix": prefix, **system.req_kw}
        while True:
            answer = system.call_s3("list_objects_v2", **query)
            files = [
                (folder + file["Key"].removeprefix(prefix), _stamp(file, file["Size"]), file["Size"])
                for file in answer.get("Contents", [])
            ]
            yield Page(files, completes_tree=not answer["IsTruncated"])
            if not answer["IsTruncated"]:
                return
            query["ContinuationToken"] = answer["NextContinuationToken"]


@as_os_errors()
def stamp_and_size(url: str) -> tuple[str, int]:
    info = _info(*_file_system(url))
    return _stamp(info, _size(info)), _size(info)


def _stamp(info: dict[str, Any], size: int) -> str:
    """The stamp changes with the file's version, or on every call if the server tells no version."""
    return key_of(size, _versions(info) or uuid.uuid4())


def _versions(info: dict[str, Any]) -> list[tuple[str, str]]:
    if "ETag" in info and isinstance(info.get("LastModified"), datetime):
        # Some S3 servers list fractions of a second, which their headers lack.
        info = {**info, "LastModified": info["LastModified"].replace(microsecond=0)}
    return sorted((key, str(value)) for key, value in info.items() if key.lower() in _VERSIONS)


def _info(system: Any, path: str) -> dict[str, Any]:
    try:
        return system.info(path)
    except FileNotFoundError as error:
        # The web file system reports every failure as a missing file.
        raise FileNotFoundError(str(error.__cause__ or "no such file")) from error


def _size(info: dict[str, Any]) -> int:
    if info["type"] != "file" or info.get("size") is None:
        raise OSError("not a file of known size")
    return info["size"]


def _file_system(url: str) -> tuple[Any, str]:
    import fsspec

    exempt_loopback()
    if not is_web_url(url):
        system, path = fsspec.url_to_fs(url)
        # Its cached listings would go stale in a worker, and it searches them one entry at a time.
        system.invalidate_cache()
        return system, path
    return fsspec.filesystem("http", get_client=_web_client, encoded=True), url


async def _web_client(**options: Any) -> Any:
    import aiohttp

    async def stay_on_host(request: aiohttp.ClientRequest, send: Any) -> aiohttp.ClientResponse:
        response = await send(request)
        here = str(request.url)
        there = urlsplit(urljoin(here, response.headers.get("Location") or response.headers.get("URI", "")))
        if 300 <= response.status < 400 and there.netloc.lower() != urlsplit(here).netloc:
            response.close()
            raise OSError(f"the server redirects to {there.hostname}, which you did not name")
        return response

    return aiohttp.ClientSession(
        middlewares=[stay_on_host],
        timeout=aiohttp.ClientTimeout(sock_connect=_TIMEOUT_SECONDS, sock_read=_TIMEOUT_SECONDS),
        headers={"Accept-Encoding": "identity"},
        trust_env=True,
        **options,
    )
