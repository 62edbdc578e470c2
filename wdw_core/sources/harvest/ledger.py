"""Records in SQLite what a folder's harvests have found and done, so that a killed one can resume."""

import json
import sqlite3
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.entries import Skip
from wdw_core.sources.harvest.addresses import split
from wdw_core.sources.harvest.findings import Article
from wdw_core.sources.harvest.warc_index import WarcIndex
from wdw_core.text.safe import valid_utf8

RETRY_DAYS = 30
# Asking again would give the same answer.
_FINAL = (Reason.MINING_FORBIDDEN, Reason.PHOTO_TOO_SMALL, Reason.NO_PHOTOS, Reason.NOT_A_PAGE)
_PASSED_OVER = f"('{Reason.LOGO_OR_TEASER}', '{Reason.NO_CAPTION}')"

Kind = Literal["page", "photo"]

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT);
CREATE TABLE IF NOT EXISTS jobs (
    kind TEXT, url TEXT, host TEXT, done INTEGER DEFAULT 0, failing_since REAL, file_name TEXT,
    PRIMARY KEY (kind, url));
-- `link` is a page's address as it was given, and `url` where that led.
CREATE TABLE IF NOT EXISTS pages (link TEXT PRIMARY KEY, url TEXT, outlet TEXT, published TEXT);
CREATE TABLE IF NOT EXISTS captions (
    url TEXT, link TEXT, source TEXT, caption TEXT, details TEXT, run REAL,
    PRIMARY KEY (url, link, source, caption));
CREATE TABLE IF NOT EXISTS renditions (url TEXT, other TEXT, PRIMARY KEY (url, other));
CREATE TABLE IF NOT EXISTS skipped (url TEXT, reason TEXT, detail TEXT, run REAL, PRIMARY KEY (url, reason));
CREATE TEMP TABLE queue (kind TEXT, url TEXT, host TEXT, taken INTEGER DEFAULT 0, PRIMARY KEY (kind, url));
CREATE INDEX temp.queue_by_host ON queue (taken, host);
-- A page's refusal also covers what a feed says of it.
CREATE TEMP VIEW permitted AS SELECT * FROM captions WHERE NOT EXISTS (
    SELECT 1 FROM skipped WHERE skipped.url = link AND reason = '{Reason.MINING_FORBIDDEN}');
-- One page's teaser is often another's photo.
CREATE TEMP VIEW unused AS SELECT * FROM skipped WHERE reason NOT IN {_PASSED_OVER}
    OR NOT EXISTS (SELECT 1 FROM captions WHERE captions.url = skipped.url);
"""


@dataclass(frozen=True)
class Job:
    kind: Kind
    url: str
    host: str


class Ledger:
    """Changes are saved by `commit`. The queue is a temporary table, which lasts for one harvest."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path)
        self._db.executescript(_SCHEMA)
        self.archived = WarcIndex(self._db)
        self._run = time.time()

    def commit(self) -> None:
        self._db.commit()

    def rollback(self) -> None:
        self._db.rollback()

    def close(self) -> None:
        self._db.close()

    def _do(self, statement: str, *values: object) -> sqlite3.Cursor:
        # JSON and file names can hold lone surrogates, which SQLite refuses.
        clean = [valid_utf8(value) if isinstance(value, str) else value for value in values]
        return self._db.execute(statement, clean)

    def _has(self, rows: str, *values: object) -> bool:
        return self._do(f"SELECT 1 FROM {rows}", *values).fetchone() is not None

    def has_added(self) -> bool:
        return self._has("permitted WHERE run = ?", self._run)

    def has_read(self, path: Path, stamp: str) -> bool:
        return self._has("files WHERE path = ? AND stamp = ?", str(path), stamp)

    def mark_read(self, path: Path, stamp: str) -> None:
        self._do("REPLACE INTO files VALUES (?, ?)", str(path), stamp)

    def add(self, article: Article, source: str, link: str, *, firsthand: bool) -> None:
        """Records an article. If it is `firsthand`, from the page itself, its outlet and date win."""
        if link:
            new, old = ("excluded", "pages") if firsthand else ("pages", "excluded")
            merged = ", ".join(
                f"{c} = coalesce({new}.{c}, {old}.{c})" for c in ("url", "outlet", "published")
            )
            page = (link, article.url, article.outlet, article.published)
            self._do(
                f"INSERT INTO pages VALUES (?, ?, ?, ?) ON CONFLICT (link) DO UPDATE SET {merged}", *page
            )
        for photo in article.photos:
            if not self.want("photo", photo.url):
                continue
            key = (photo.url, link, source)
            # An edited caption replaces the old one.
            self._do(
                "DELETE FROM captions WHERE (url, link, source) = (?, ?, ?) AND run != ?", *key, self._run
            )
            row = (*key, photo.caption or "", json.dumps(photo.details, default=str), self._run)
            self._do("REPLACE INTO captions VALUES (?, ?, ?, ?, ?, ?)", *row)
            for other in photo.renditions:
                self._do("INSERT OR IGNORE INTO renditions VALUES (?, ?)", photo.url, other)
            if "\N{REPLACEMENT CHARACTER}" in (photo.caption or ""):
                detail = f"some of its bytes are not in the encoding of {source}: {photo.caption}"
                self.skip(Skip(f"{photo.url}#caption", Reason.UNREAD_VALUE, detail))
        for skip in article.unused:
            self.skip(skip)

    def want(self, kind: Kind, url: str) -> bool:
        """Adds a job for the address. Returns False, and records a skip, if the address is invalid."""
        try:
            host = split(url).netloc
        except UnusableError as error:
            self.skip(Skip.of(url[:500], error))
            return False
        self._do("INSERT OR IGNORE INTO jobs (kind, url, host) VALUES (?, ?, ?)", kind, url, host)
        self._do("UPDATE jobs SET failing_since = NULL WHERE (kind, url) = (?, ?)", kind, url)
        return True

    def renditions_of(self, url: str) -> list[str]:
        return [
            other for (other,) in self._do("SELECT other FROM renditions WHERE url = ? ORDER BY rowid", url)
        ]

    def finish(self, kind: Kind, url: str, file_name: str | None = None) -> None:
        self._do("UPDATE jobs SET done = 1, file_name = ? WHERE (kind, url) = (?, ?)", file_name, kind, url)
        self.unskip(url)

    def finish_feed(self, url: str) -> None:
        self._do("UPDATE OR REPLACE jobs SET kind = 'feed' WHERE (kind, url) = ('page', ?)", url)
        self.unskip(url)

    def fail(self, kind: Kind, skip: Skip) -> None:
        self._do(
            "UPDATE jobs SET done = ?, failing_since = coalesce(failing_since, ?) WHERE (kind, url) = (?, ?)",
            *(skip.reason in _FINAL, self._run, kind, skip.file_name),
        )
        self._do("DELETE FROM skipped WHERE url = ? AND reason != ?", skip.file_name, Reason.MINING_FORBIDDEN)
        self.skip(skip)

    def saved_photos(self) -> Iterator[tuple[str, str]]:
        return self._do("SELECT url, file_name FROM jobs WHERE file_name IS NOT NULL")

    def reopen(self, kind: Kind, url: str) -> None:
        self._do("UPDATE jobs SET done = 0, file_name = NULL WHERE (kind, url) = (?, ?)", kind, url)

    def skip(self, skip: Skip) -> None:
        self._do(
            "REPLACE INTO skipped VALUES (?, ?, ?, ?)", skip.file_name, skip.reason, skip.detail, self._run
        )

    def unskip(self, url: str) -> None:
        self._do("DELETE FROM skipped WHERE url = ?", url)

    def failure_of(self, url: str) -> str | None:
        found = self._do("SELECT reason || ': ' || detail FROM unused WHERE url = ?", url).fetchone()
        return found and found[0]

    def enqueue_input(self, url: str) -> None:
        """Queues an input, unless it is an article that gave photos. A failure may be temporary."""
        self.want("page", url)
        if self.failure_of(url) or self._has("jobs WHERE (kind, url) = ('feed', ?)", url):
            self.reopen("page", url)
        self.enqueue(url)

    def enqueue(self, url: str) -> None:
        self._do(
            "INSERT OR IGNORE INTO queue (kind, url, host) "
            "SELECT kind, url, host FROM jobs WHERE (kind, url) = ('page', ?) AND NOT done",
            url,
        )

    def enqueue_unfinished(self, kind: Kind) -> None:
        self._do(
            "INSERT OR IGNORE INTO queue (kind, url, host) SELECT kind, url, host FROM jobs "
            "WHERE kind = ? AND NOT done AND (failing_since IS NULL OR failing_since > ?) "
            "AND (kind = 'page' OR EXISTS (SELECT 1 FROM permitted WHERE permitted.url = jobs.url)) "
            "ORDER BY rowid",
            *(kind, self._run - RETRY_DAYS * 86400),
        )

    def queued(self) -> Iterator[str]:
        return (url for (url,) in self._do("SELECT url FROM queue WHERE taken = 0"))

    def unqueue_finished(self) -> None:
        self._do("DELETE FROM queue WHERE (kind, url) IN (SELECT kind, url FROM jobs WHERE done)")

    def queued_by_host(self) -> dict[str, int]:
        return dict(self._do("SELECT host, count(*) FROM queue WHERE taken = 0 GROUP BY host"))

    def take(self, host: str) -> Job:
        number, kind, url = self._do(
            "SELECT rowid, kind, url FROM queue WHERE taken = 0 AND host = ? ORDER BY rowid LIMIT 1", host
        ).fetchone()
        self._do("UPDATE queue SET taken = 1 WHERE rowid = ?", number)
        return Job(kind, url, host)

    def rows(self, *, pending: bool) -> Iterator[dict[str, Any]]:
        """Yields a row for each page, photo and caption; with `pending`, also for photos not yet fetched."""
        found = self._do(
            "SELECT coalesce(pages.url, '') AS page, permitted.url, caption, file_name, outlet, published, "
            "details FROM permitted JOIN jobs ON (kind, jobs.url) = ('photo', permitted.url) "
            "LEFT JOIN pages USING (link) WHERE file_name IS NOT NULL OR (? AND NOT done) "
            "ORDER BY page, permitted.url, caption, source",
            pending,
        )
        for (page, url), sightings in groupby(found, key=lambda row: row[:2]):
            rows: dict[str, dict[str, Any]] = {}
            for _, _, caption, file_name, outlet, published, details in sightings:
                own = {"file_name": file_name, "url": url, "caption": caption or None}
                own |= {"page_url": page or None}
                of_page = {"outlet": outlet, "published": published}
                row = rows.setdefault(caption, own | dict.fromkeys(of_page))
                for name, value in (*json.loads(details).items(), *of_page.items()):
                    if name not in own and value not in (None, "") and row.get(name) is None:
                        row[name] = value
            # A feed's bare photo is superseded by the same one with a caption.
            yield from (row for caption, row in rows.items() if caption or len(rows) == 1)

    def skipped(self) -> Iterator[dict[str, str]]:
        for url, reason, detail in self._do("SELECT url, reason, detail FROM unused ORDER BY reason, url"):
            yield {"url": url, "reason": reason, "detail": detail}

    def skipped_counts(self) -> dict[str, int]:
        counts = (
            "SELECT reason, count(*) AS n FROM unused WHERE run = ? GROUP BY reason ORDER BY n DESC, reason"
        )
        return dict(self._do(counts, self._run))
