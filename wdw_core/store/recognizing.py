"""Runs the recognizer over all photos of some sources, in threads."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from wdw_core.capacity import default_threads
from wdw_core.errors import DETAILS, NOTICES, Reason, UnusableError
from wdw_core.keys import key_of
from wdw_core.sources.crawls import locate, read_crawl
from wdw_core.sources.embedded import read_embedded
from wdw_core.sources.entries import Entry, Skip
from wdw_core.sources.files.photos import read_photo
from wdw_core.store.recognizer import Recognizer
from wdw_core.vision.turns import NO_TURN, TurnedPhoto
from wdw_core.workspace import schemas
from wdw_core.workspace.outputs import Output
from wdw_core.workspace.rows import Row

_CARRIED = ("file_name", "caption", "taken", "published", "outlet", "page_url", "credit", "rights")


def recognize(
    sources: Sequence[str | Path], workspace: str | Path = "wdw-workspace"
) -> tuple[pa.Table, list[Skip]]:
    """The annotations of the sources' photos, and what was skipped."""
    outcomes = list(recognize_each(Recognizer(workspace), [str(source) for source in sources]))
    rows = [row for outcome in outcomes if isinstance(outcome, list) for row in outcome]
    skips = [outcome for outcome in outcomes if isinstance(outcome, Skip)]
    return pa.Table.from_pylist(rows, schemas.ANNOTATIONS), skips


def recognize_each(
    recognizer: Recognizer,
    sources: Sequence[str],
    workers: int | None = None,
    columns: Mapping[str, str] | None = None,
) -> Iterator[list[Row] | Skip]:
    """Yields each photo's rows, or why it was skipped, in order.

    The networks release the GIL, so threads are enough.
    """
    workers = workers or default_threads(recognizer.settings.actions)
    waiting: deque[Future[list[Row] | Skip]] = deque()
    with ThreadPoolExecutor(workers) as threads:
        for source in [locate(source) for source in sources]:
            for entry in read_crawl(source, columns):
                if isinstance(entry, Entry) or entry.reason not in NOTICES:
                    waiting.append(threads.submit(_outcome, recognizer, source, entry))
                if len(waiting) > 4 * workers:
                    yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


@contextmanager
def annotations_file(output: Output | None) -> Iterator[Callable[[list[Row]], None]]:
    """Yields the function that adds rows. The file, if there is one, appears whole at the end."""
    if output is None:
        yield lambda rows: None
        return
    waiting: list[Row] = []

    def write(rows: list[Row], least: int = 10_000) -> None:
        waiting.extend(rows)
        if len(waiting) >= least:
            writer.write_table(pa.Table.from_pylist(waiting, schemas.ANNOTATIONS))
            waiting.clear()

    with output.writing_table(schemas.ANNOTATIONS) as writer:
        yield write
        write([], least=0)


def rows_or_skip(recognizer: Recognizer, file_name: str, photo: Entry | bytes) -> list[Row] | Skip:
    """Recognises one photo, given as its entry or its bytes."""
    try:
        rows = recognizer.recognize(_photo_of(photo) if isinstance(photo, Entry) else photo)
    except UnusableError as error:
        return Skip.of(file_name, error)
    named = [row | {"file_name": file_name} for row in rows]
    return named or Skip(file_name, Reason.NO_FACE, DETAILS[Reason.NO_FACE])


def _photo_of(entry: Entry) -> TurnedPhoto:
    data = read_photo(entry.location)
    return TurnedPhoto(data, read_embedded(data, entry.sidecars).turn if entry.sidecars else NO_TURN)


def _outcome(recognizer: Recognizer, source: str, entry: Entry | Skip) -> list[Row] | Skip:
    if isinstance(entry, Skip):
        return entry
    rows = rows_or_skip(recognizer, entry.file_name, entry)
    if isinstance(rows, Skip):
        return rows
    carried = {name: getattr(entry, name) for name in _CARRIED}
    document_id = key_of(rows[0]["photo_id"], entry.file_name, entry.caption)
    return [row | carried | {"source": source, "document_id": document_id} for row in rows]
