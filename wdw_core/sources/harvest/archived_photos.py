"""Takes queued photos from the WARC files that hold them, so that they need no request."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import count, islice
from pathlib import Path

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.entries import Skip
from wdw_core.sources.harvest.findings import Response
from wdw_core.sources.harvest.ledger import Ledger
from wdw_core.sources.harvest.permissions import check_marks
from wdw_core.sources.harvest.warc_index import Place
from wdw_core.sources.harvest.warcs import Record, open_warc

_ByRecord = dict[int, list[tuple[str, Place]]]


class ArchivedPhotos:
    def __init__(self, ledger: Ledger, most_bytes: int, save: Callable[[str, Response], None]) -> None:
        self._ledger, self._most_bytes, self._save = ledger, most_bytes, save

    def take_all(self) -> Iterator[tuple[int, int]]:
        """Tries each photo's largest archived size, then the next one where that is damaged.

        A round is one pass over each file. Yields how many of a round's files are done, and their number.
        """
        for rank in count():
            if not (wanted := self._places(rank)):
                return
            for done, (path, photos) in enumerate(wanted.items(), 1):
                self._take_file(path, photos)
                yield done, len(wanted)
            self._ledger.unqueue_finished()

    def _places(self, rank: int) -> dict[Path, _ByRecord]:
        wanted: dict[Path, _ByRecord] = {}
        for url in self._ledger.queued():
            sizes = dict.fromkeys((url, *self._ledger.renditions_of(url)))
            if place := next(islice(filter(None, map(self._ledger.archived.find, sizes)), rank, None), None):
                wanted.setdefault(place.path, {}).setdefault(place.number, []).append((url, place))
        return wanted

    def _take_file(self, path: Path, photos: _ByRecord) -> None:
        # The photos of a file that has gone since it was indexed are downloaded.
        with suppress(UnusableError), open_warc(path) as records:
            for record in records:
                self._take_record(record, photos.pop(record.number, []))
                if not photos:
                    break

    def _take_record(self, record: Record, photos: list[tuple[str, Place]]) -> None:
        read = cache(lambda: record.read(self._most_bytes))
        for url, place in photos:
            if place.url != record.url:
                continue  # The file has changed since it was indexed.
            try:
                check_marks(place.marks)
                check_marks(record.headers)
                self._save(url, read())
            except UnusableError as error:
                # After any other failure the site may still have a good copy.
                if error.reason is Reason.MINING_FORBIDDEN:
                    self._ledger.fail("photo", Skip.of(url, error))
            self._ledger.commit()
