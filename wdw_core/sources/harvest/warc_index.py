"""An index of the WARC files that a folder's harvests have read, to find the record that holds a photo."""

import json
import os
import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes

from wdw_core.errors import UnusableError
from wdw_core.sources.harvest.addresses import MOST_REDIRECTS, split
from wdw_core.sources.harvest.permissions import MARKING_HEADERS
from wdw_core.sources.harvest.warcs import Record

_SCHEMA = """
CREATE TABLE IF NOT EXISTS archived (
    path BLOB, number INTEGER, url TEXT, key BLOB, id TEXT, digest TEXT, has_body INTEGER,
    location TEXT, original_id TEXT, original_url TEXT, marks TEXT, PRIMARY KEY (path, number));
CREATE INDEX IF NOT EXISTS archived_by_key ON archived (key);
CREATE INDEX IF NOT EXISTS archived_by_id ON archived (id);
CREATE INDEX IF NOT EXISTS archived_by_digest ON archived (digest);
"""


class Place(NamedTuple):
    """Where a body is archived."""

    path: Path
    number: int
    url: str
    marks: Mapping[str, str]
    """The headers on data mining of the record that was asked for, which may be a revisit of this one."""


class WarcIndex:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._db = database
        self._db.executescript(_SCHEMA)

    def forget(self, path: Path) -> None:
        self._db.execute("DELETE FROM archived WHERE path = ?", [bytes(path)])

    def add(self, record: Record) -> None:
        if not (
            record.has_body or record.location or (record.is_revisit and record.status in ("200", "304"))
        ):
            return
        marks = {name: value for name, value in record.headers.items() if name in MARKING_HEADERS}
        original_url = (record.field("WARC-Refers-To-Target-URI") or "").strip("<>")
        row = (
            *(bytes(record.path), record.number, record.url, _key(record.url)),
            *(record.field("WARC-Record-ID"), record.field("WARC-Payload-Digest"), record.has_body),
            *(record.location, record.field("WARC-Refers-To"), original_url),
            json.dumps(marks),
        )
        self._db.execute("REPLACE INTO archived VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def find(self, url: str) -> Place | None:
        """Follows archived redirects and revisits, also into other files."""
        for _ in range(MOST_REDIRECTS + 1):
            found = self._db.execute(
                "SELECT path, number, url, has_body, location, digest, original_id, original_url, marks "
                "FROM archived WHERE key = ? ORDER BY location IS NULL DESC, url = ? DESC, has_body DESC, "
                "rowid DESC",
                (_key(url), url),
            ).fetchone()
            if not found:
                break
            *body, has_body, url, digest, original_id, original_url, marks = found
            if not url:
                body = body if has_body else self._original(digest, original_id, original_url or body[2])
                return (
                    Place(Path(os.fsdecode(body[0])), body[1], body[2], json.loads(marks)) if body else None
                )
        return None

    def _original(self, digest: str | None, record_id: str | None, url: str) -> list[Any]:
        """Returns the record that a revisit refers to. The address alone may lead to another version."""
        return self._db.execute(
            "SELECT path, number, url FROM archived WHERE has_body AND (digest = ?1 OR id = ?2 OR key = ?3) "
            "ORDER BY digest = ?1 OR id = ?2 DESC, rowid DESC",
            (digest, record_id, _key(url)),
        ).fetchone()


def _key(url: str) -> bytes | None:
    """The address without its scheme and percent-encoding, in which a page and its archiver often differ."""
    try:
        parts = split(url)
    except UnusableError:
        return None
    return unquote_to_bytes(f"{parts.netloc}{parts.request_uri}")
