"""Runs a harvest: local files, then feeds and pages, then photos."""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from pathlib import Path

from wdw_core.errors import Reason, UnusableError, WdwError
from wdw_core.sources.entries import Skip
from wdw_core.sources.harvest import files
from wdw_core.sources.harvest.addresses import endpoints_named, resolve
from wdw_core.sources.harvest.archived_photos import ArchivedPhotos
from wdw_core.sources.harvest.client import Client
from wdw_core.sources.harvest.feeds import is_feed, read_feed
from wdw_core.sources.harvest.findings import Response
from wdw_core.sources.harvest.folder import CrawlFolder
from wdw_core.sources.harvest.ledger import Job, Kind
from wdw_core.sources.harvest.options import HarvestOptions, HarvestProgress, HarvestSummary
from wdw_core.sources.harvest.pages import read_page
from wdw_core.sources.harvest.permissions import check_marks
from wdw_core.sources.harvest.photos import checked_suffix
from wdw_core.sources.harvest.warcs import Record, open_warc

_SECONDS_BETWEEN_MANIFESTS = 60


def run_harvest(
    inputs: Sequence[str],
    output: Path,
    options: HarvestOptions,
    on_progress: Callable[[HarvestProgress], None],
) -> HarvestSummary:
    if not inputs:
        raise WdwError("Name at least one feed, page, WARC file or manifest.")
    urls = [resolve("", source) for source in inputs if _is_url(source)]
    paths = [path for source in inputs if not _is_url(source) for path in files.find_files(source)]
    named = {endpoint for host in (*urls, *options.allowed_hosts) for endpoint in endpoints_named(host)}
    with (
        CrawlFolder.writing(output) as folder,
        ThreadPoolExecutor(options.connections) as threads,
        closing(Client(named, options)) as client,
    ):
        harvester = _Harvester(folder, client, threads, urls, options, on_progress)
        try:
            harvester.run(paths)
        finally:
            folder.ledger.rollback()
            rows = folder.publish(pending=not options.download)
        skipped = folder.ledger.skipped_counts()
        failures = {source: folder.ledger.failure_of(source) for source in (*urls, *map(str, paths))}
        if not rows or (all(failures.values()) and not folder.ledger.has_added()):
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items()) or "no new photos"
            first = next((f" {source}: {why}." for source, why in failures.items() if why), "")
            raise WdwError(f"Nothing usable was harvested ({reasons}).{first} See {folder.skipped_file}")
    feeds, pages, photos = (harvester.counts[kind] for kind in ("feeds", "pages", "photos"))
    return HarvestSummary(folder.manifest, folder.skipped_file, rows, feeds, pages, photos, skipped)


def _is_url(source: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+.-]*://", source))


class _Harvester:
    """Threads only fetch. Parsing and the ledger stay in the caller's thread."""

    def __init__(
        self,
        folder: CrawlFolder,
        client: Client,
        threads: ThreadPoolExecutor,
        urls: list[str],
        options: HarvestOptions,
        on_progress: Callable[[HarvestProgress], None],
    ) -> None:
        self._folder, self._ledger = folder, folder.ledger
        self._client, self._threads = client, threads
        self._urls = dict.fromkeys(urls)
        self._options = options
        self._on_progress = on_progress
        self._published_at = float("-inf")
        self.counts: Counter[str] = Counter()

    def run(self, paths: list[Path]) -> None:
        for url in self._urls:
            self._ledger.enqueue_input(url)
        for done, path in enumerate(paths, 1):
            self._read_file(path)
            self._advance("files", done, len(paths))
        if self._options.download:
            self._ledger.enqueue_unfinished("page")
        self._fetch_queue("pages", self._options.most_page_bytes, self._take_page)
        # Photos come last, since any page may still forbid mining them.
        if self._options.download:
            self._ledger.enqueue_unfinished("photo")
            archived = ArchivedPhotos(self._ledger, self._options.most_photo_bytes, self._take_photo)
            for done, total in archived.take_all():
                self._advance("photos", done, total)
            self._fetch_queue("photos", self._options.most_photo_bytes, self._take_photo)
        self._ledger.commit()

    def _advance(self, stage: str, done: int, total: int) -> None:
        self._ledger.commit()
        if time.monotonic() - self._published_at > _SECONDS_BETWEEN_MANIFESTS:
            self._folder.publish(pending=not self._options.download)
            self._published_at = time.monotonic()
        self._on_progress(HarvestProgress(stage, done, total))

    @contextmanager
    def _attempt(self, kind: Kind, url: str) -> Iterator[None]:
        try:
            yield
        except UnusableError as error:
            self._ledger.fail(kind, Skip.of(url, error))
        except (ValueError, SyntaxError) as error:
            # A page that trips a parser would otherwise stop every later harvest too.
            self._ledger.fail(kind, Skip(url, Reason.UNREADABLE, repr(error)))

    def _fetch_queue(self, stage: str, most_bytes: int, take: Callable[[str, Response], None]) -> None:
        """Keeps one job going for each host, so that a slow host holds up no other."""
        running: dict[Future[Response], Job] = {}
        queued, done = Counter(self._ledger.queued_by_host()), 0
        while queued or running:
            busy = {job.host for job in running.values()}
            idle = [host for host in queued if host not in busy]
            for host in idle[: self._options.connections - len(busy)]:
                job = self._ledger.take(host)
                running[self._threads.submit(self._client.fetch, job.url, most_bytes)] = job
                # The host goes to the back of the line.
                if left := queued.pop(host) - 1:
                    queued[host] = left
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job = running.pop(future)
                with self._attempt(job.kind, job.url):
                    take(job.url, future.result())
                if job.url in self._urls:
                    queued = Counter(self._ledger.queued_by_host())
                done += 1
                self._advance(stage, done, done + len(running) + queued.total())

    def _take_page(self, link: str, response: Response) -> None:
        if not is_feed(response.body):
            self._take_article(link, response)
        elif link in self._urls:
            self._take_feed(link, response)
            self._ledger.finish_feed(link)
        else:
            # Feeds that list feeds could lead on for ever.
            raise UnusableError(Reason.NOT_A_PAGE, "a feed is read only when it is an input")

    def _take_feed(self, source: str, response: Response) -> None:
        for article in read_feed(response):
            self._ledger.add(article, source, article.url, firsthand=False)
            wanted = article.url and self._ledger.want("page", article.url)
            # A saved feed is a local input, which causes no request without downloading.
            if wanted and response.url:
                self._ledger.enqueue(article.url)
        self.counts["feeds"] += 1

    def _take_article(self, source: str, response: Response) -> None:
        article = read_page(response)
        link = source if response.url else article.url
        self._ledger.add(article, source, link, firsthand=True)
        self.counts["pages"] += 1
        if not article.photos:
            raise UnusableError(Reason.NO_PHOTOS, "the page shows no photo with a caption")
        self._ledger.finish("page", source)

    def _take_photo(self, url: str, response: Response) -> None:
        self._folder.save_photo(url, response.body, checked_suffix(response.body))
        self.counts["photos"] += 1

    def _read_file(self, path: Path) -> None:
        status = path.stat()
        limits = (self._options.most_page_bytes, self._options.most_photo_bytes)
        stamp = str((status.st_size, status.st_mtime_ns, limits))
        if self._ledger.has_read(path, stamp):
            return
        self._ledger.unskip(str(path))
        with self._attempt("page", str(path)):
            if files.is_address_list(path):
                self._read_manifest(path)
            elif files.is_warc(path):
                self._read_warc(path)
            else:
                saved = files.read_saved(path, self._options.most_page_bytes)
                (self._take_feed if is_feed(saved.body) else self._take_article)(str(path), saved)
            self._ledger.mark_read(path, stamp)

    def _read_manifest(self, path: Path) -> None:
        try:
            for row in files.read_addresses(path):
                if isinstance(row, Skip):
                    self._ledger.skip(row)
                else:
                    self._ledger.add(row, str(path), row.url, firsthand=False)
        except WdwError as error:
            raise UnusableError(Reason.UNREADABLE, str(error)) from error

    def _read_warc(self, path: Path) -> None:
        """Takes the pages and indexes the rest. A photo may come before its page, or in another file."""
        self._ledger.archived.forget(path)
        with open_warc(path) as records:
            for record in records:
                self._ledger.archived.add(record)
                if record.is_page:
                    self._take_archived_page(record)

    def _take_archived_page(self, record: Record) -> None:
        with self._attempt("page", record.url):
            response = record.read(self._options.most_page_bytes)
            check_marks(response.headers)
            self._take_article(record.url, response)
        self._ledger.commit()
