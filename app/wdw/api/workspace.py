"""`wdw.run`, `wdw.open`, and the object that they return. A method imports what only it needs."""

import getpass
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

import pyarrow as pa

from wdw.api import exporting, queries
from wdw.api.arguments import (
    AnyRow,
    Filters,
    LearningKeywords,
    PathLike,
    Paths,
    Words,
    filter_of,
    listed,
    path_of,
    paths_of,
    row_of,
    rows_of,
    words_of,
)
from wdw.api.notebook import show_tables_as_html
from wdw.api.reports import Exported, Forgetting, Removed
from wdw_core.corrections import log
from wdw_core.errors import WdwError
from wdw_core.model.options import LearningOptions
from wdw_core.sources.entries import Skip
from wdw_core.store.queries import Catalog, Selection, select
from wdw_core.store.queries.counts import counted
from wdw_core.text.safe import one_line
from wdw_core.vision.options import FACE_OPTIONS
from wdw_core.workspace import schemas, snapshots
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.opening import open_or_create, open_workspace
from wdw_core.workspace.results import Summary
from wdw_core.workspace.rows import Row

if TYPE_CHECKING:
    from PIL.Image import Image

    from wdw.api.audits import Audit
    from wdw.api.images import Crop
    from wdw_core.store.recognizer import Recognizer
    from wdw_core.store.review.roster import RosterReport

Answer = TypeVar("Answer")
Photos = PathLike | bytes | Iterable[PathLike | bytes]
_SKIPS_LISTED = 5


def open(path: PathLike = "wdw-workspace", *, snapshot: str | None = None) -> "OpenWorkspace":
    """Opens a workspace that a run has made, or one of its snapshots."""
    return _with_warning(OpenWorkspace(path).at(snapshot))


def run(
    sources: Paths,
    workspace: PathLike = "wdw-workspace",
    *,
    faces: str | None = None,
    actions: bool | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    skip_no_mining: bool | None = None,
    learn: bool = True,
    workers: int | None = None,
    scheduler: str | None = None,
    **learning: Unpack[LearningKeywords],
) -> "OpenWorkspace":
    """Adds crawls to a workspace, and works out who is doing what. The keywords are those of `wdw run`."""
    from wdw.api import child, jobs

    if faces not in (None, *FACE_OPTIONS):
        raise WdwError(f"The face model is {' or '.join(FACE_OPTIONS)}, not {faces!r}.")
    root, reading = path_of(workspace), {**(columns or {}), **({"encoding": encoding} if encoding else {})}
    job = (paths_of(sources), root, faces, reading, skip_no_mining, learn)
    child.call_in_child(
        jobs.run, *job, _checked_workers(workers), scheduler, actions, **_checked_learning(learning)
    )
    return OpenWorkspace(root)


def roster(file: PathLike, workspace: PathLike = "wdw-workspace") -> "RosterReport":
    """Gives a workspace its roster. The workspace may be new, so that its first run knows the names."""
    from wdw_core.store.review.roster import read_roster, report_on_roster, store_roster

    people = read_roster(path_of(file))
    store_roster(opened := open_or_create(path_of(workspace)), people)
    return report_on_roster(opened)


class OpenWorkspace:
    """Answers from the workspace's current result, whoever made it. Threads may share it."""

    def __init__(self, path: PathLike) -> None:
        self.path = open_workspace(path_of(path)).root
        self._lock = threading.Lock()
        self._catalog: Catalog | None = None
        self._recognizer: tuple[Catalog, Recognizer] | None = None
        show_tables_as_html()

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"wdw.open({str(self.path)!r})"

    def summary(self) -> Summary:
        """Returns the counts and settings that `wdw status` shows."""
        return self.storage.result.summary

    def search(
        self,
        text: Words | None = None,
        *,
        order: str = "confidence",
        limit: int | None = None,
        **filters: Unpack[Filters],
    ) -> pa.Table:
        """Returns the annotations that match. The order is confidence, newest, oldest or review."""
        return self._answer(lambda: queries.search(self.select(text, **filters), order, limit))

    def count(
        self,
        by: Words = "name",
        text: Words | None = None,
        unit: str = "publications",
        *,
        share: bool = False,
        zeros: bool = False,
        limit: int | None = None,
        **filters: Unpack[Filters],
    ) -> pa.Table:
        """Returns the keys of `by`, the count of publications or pictures, `expected`, `low` and `high`."""
        queries.check_limit(limit)
        count = partial(counted, by=words_of(by), unit=unit, share=share, zeros=zeros)
        return self._answer(lambda: count(self.select(text, **filters)))[:limit]

    def sql(self, query: str, /, **values: Any) -> pa.Table:
        """Runs DuckDB SQL over the result, `documents`, `topics` and `roster`. `$name` is a keyword."""
        return self._answer(lambda: queries.sql(self.catalog, query, values))

    def export(
        self,
        output: PathLike,
        format: str | None = None,
        text: Words | None = None,
        **keywords: Unpack[exporting.ExportKeywords],
    ) -> Exported:
        """Writes the matches as csv, jsonl, coco, xmp or dataset. A .csv or .jsonl file needs no `format`."""
        filters, options = exporting.filters_and_options(keywords)
        return exporting.export(self.select(text, **filters), path_of(output), format, **options)

    def snapshot(self, name: str) -> "OpenWorkspace":
        """Keeps the current result under this name, and returns it opened."""
        return OpenWorkspace(snapshots.take_snapshot(self.path, name).root)

    def snapshots(self) -> pa.Table:
        """Returns a row for each snapshot, the oldest first."""
        return queries.snapshots_table(self.storage)

    def delete_snapshot(self, name: str) -> None:
        snapshots.delete_snapshot(self.path, name)

    def diff(self, a: str | None = None, b: str | None = None) -> pa.Table:
        """Returns what the last run changed, or what changed from snapshot `a` to `b` or to now."""
        for name in (a, b):
            _with_warning(self.at(name))
        return self.changes(a, b)

    def audit(
        self, size: int = 100, seed: int = 0, text: Words | None = None, **filters: Unpack[Filters]
    ) -> "Audit":
        """Draws a random sample of the named faces that match, to be checked."""
        from wdw_core.store.audit.samples import draw_sample

        sample = self._answer(lambda: draw_sample(self.select(text, **filters), size, seed))
        return self.audit_by_id(sample.audit_id)

    def audits(self) -> dict[str, "Audit"]:
        """Returns the audits by their ids, the latest last."""
        from wdw_core.store.audit.samples import audit_ids

        return {audit_id: self.audit_by_id(audit_id) for audit_id in audit_ids(self.storage)}

    def image(self, row: "AnyRow | PathLike", crop: "Crop" = None, *, size: int | None = None) -> "Image":
        """Returns the row's photo upright: whole, or cropped to the person's "face" or upper "body".

        `size` limits the longer side, in pixels.
        """
        from wdw.api.images import image_of

        return self._answer(lambda: image_of(self.catalog, _row_or_file(row), crop, size))

    def recognize(
        self,
        sources: Photos,
        *,
        columns: Mapping[str, str] | None = None,
        workers: int | None = None,
        on_skip: Callable[[Skip], object] | None = None,
    ) -> pa.Table:
        """Returns annotations for photos without captions, given as paths or bytes. Nothing is stored.

        Each file that gives no row is passed to `on_skip`. Without it, there is one warning.
        """
        rows: list[Row] = []
        skips: list[Skip] = []
        for outcome in self.recognize_each(sources, columns, workers):
            if isinstance(outcome, Skip):
                (on_skip or skips.append)(outcome)
            else:
                rows += outcome
        if skips:
            first = "; ".join(f"{skip.file_name}: {skip.detail}" for skip in skips[:_SKIPS_LISTED])
            warnings.warn(one_line(f"Skipped {len(skips):,} (on_skip= gets each): {first}"), stacklevel=2)
        return pa.Table.from_pylist(rows, schemas.ANNOTATIONS)

    def correct(
        self,
        file_name: "AnyRow | PathLike" = None,
        person: int | None = None,
        *,
        name: str | None = None,
        verb: str | None = None,
        action: str | None = None,
        nobody: bool = False,
        confirm: bool = False,
        not_this_person: bool = False,
        csv: PathLike | None = None,
        author: str | None = None,
    ) -> pa.Table:
        """Corrects one face, given as a row or as a file name and a person; or all those of a `csv` file.

        Returns the new rows of the history.
        """
        from wdw.api.rows import changes_to
        from wdw_core.store.review.requests import Request, changes_for, read_requests

        if (file_name is None) == (csv is None):
            raise WdwError("Give a row, a file name with a person, or a csv file.")
        request = Request("", 0, name, nobody, confirm, not_this_person, verb, action=action)
        if csv is not None:
            if person is not None or request != Request("", 0):
                raise WdwError("A csv file holds its own corrections. Give no other with it.")
            return self._apply(changes_for(self.storage, read_requests(path_of(csv))), author)
        row = _row_or_file(file_name)
        if person is not None:
            if not str(person).isdecimal():
                raise WdwError(f"The person is a number such as 0, not {person!r}. A name goes in name=.")
            row = {key: row.get(key) for key in ("photo_id", "file_name")} | {"person": person}
        return self._apply(changes_to(self.catalog, row, request), author)

    def merge(self, name: str, into: str, *, author: str | None = None) -> pa.Table:
        """Makes `name` one person with `into`, or gives it that spelling."""
        return self._apply([log.Correction(log.Action.MERGE, name=name, into=into)], author)

    def split(
        self, name: str, other: str | None = None, *, photos: Paths = (), author: str | None = None
    ) -> pa.Table:
        """Parts two people who are taken for one.

        The spelling `other`, or else `name`, becomes a person of its own. With `photos`, the person's faces
        in those files become a namesake.
        """
        from wdw_core.store.review.splitting import split_by_photos, split_by_spelling

        if not (files := listed(photos)):
            return self._apply([split_by_spelling(self.storage, name, other)], author)
        if other is not None:
            raise WdwError("Give another spelling or photos, not both.")
        return self._apply(split_by_photos(self.storage, name, paths_of(files)), author)

    def roster(self, file: PathLike | None = None, *, clear: bool = False) -> "RosterReport":
        """Replaces the roster by this table of people, or takes it away. Returns how it fits the result."""
        from wdw_core.store.review.roster import report_on_roster, store_roster

        if file is not None and clear:
            raise WdwError("Give a roster, or clear it, not both.")
        if clear:
            store_roster(self.storage, None)
        return report_on_roster(self.storage) if file is None else roster(file, self.path)

    def undo(self, correction: "str | AnyRow" = "last", *, author: str | None = None) -> pa.Table:
        """Takes back the last call's corrections, the one with this id, or these rows of the history."""
        from wdw_core.store.review.requests import undoing

        rows = [{"correction_id": correction}] if isinstance(correction, str) else rows_of(correction)
        if not all("correction_id" in row for row in rows):
            raise WdwError("Give the id of a correction, or rows of the history, which have a correction_id.")
        changes = [change for row in rows for change in undoing(self.storage, row["correction_id"])]
        return self._apply(changes, author)

    def history(self) -> pa.Table:
        """Returns the log of corrections, oldest first."""
        return _as_table(log.history(self.storage))

    def learn(
        self,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        **learning: Unpack[LearningKeywords],
    ) -> Summary:
        """Learns again from the stored persons and pairs, with the corrections as constraints."""
        from wdw.api import child, jobs

        options = _checked_learning(learning)
        return child.call_in_child(jobs.learn, self.path, _checked_workers(workers), scheduler, **options)

    def remove(
        self,
        targets: Paths,
        *,
        dry_run: bool = False,
        yes: bool = True,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> Removed:
        """Takes out the documents of sources, folders or files, and learns again. No file is touched."""
        from wdw.api import child, jobs
        from wdw_core.ingest.removal import plan_removal

        if dry_run or not yes:
            plan = plan_removal(self.storage, paths_of(targets))
            return Removed(len(plan.document_ids), plan.photos)
        return child.call_in_child(
            jobs.remove, self.path, paths_of(targets), _checked_workers(workers), scheduler
        )

    def forget(
        self,
        name: str,
        *,
        dry_run: bool = False,
        yes: bool = True,
        theirs: "AnyRow | Iterable[AnyRow] | None" = None,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> Forgetting:
        """Erases a person for good, without asking. With `dry_run` or `yes=False`, it only reports.

        An unsure face goes if it is probably theirs. With `theirs`, just those rows of `unsure` go.
        """
        from wdw.api import child, forgetting, jobs
        from wdw_core.store.review.forget import find_to_forget

        rows = None if theirs is None else rows_of(theirs)
        if dry_run or not yes:
            return forgetting.report_on(self.storage, name, find_to_forget(self.storage, name), rows)
        return child.call_in_child(jobs.forget, self.path, name, _checked_workers(workers), scheduler, rows)

    # The rest gives the library's own objects to the commands and the gallery.

    @property
    def storage(self) -> Workspace:
        """The workspace's files, with the settings that it has now."""
        return open_workspace(self.path)

    @property
    def catalog(self) -> Catalog:
        with self._lock:
            if not (self._catalog and self._catalog.is_current):
                self._catalog, self._recognizer = Catalog(self.storage), None
            return self._catalog

    @property
    def recognizer(self) -> "Recognizer":
        from wdw_core.store.recognizer import Recognizer

        catalog, kept = self.catalog, self._recognizer
        catalog.workspace.check_is_no_snapshot()
        if not kept or kept[0] is not catalog:
            kept = self._recognizer = catalog, Recognizer(catalog.workspace)
        return kept[1]

    def at(self, snapshot: str | None) -> "OpenWorkspace":
        return (
            self if snapshot is None else OpenWorkspace(snapshots.open_snapshot(self.storage, snapshot).root)
        )

    @property
    def notice(self) -> str | None:
        """Says so if this is a snapshot that `forget` has changed."""
        snapshot = self.storage.snapshot
        return snapshot.notice if snapshot else None

    def audit_by_id(self, audit_id: str | None) -> "Audit":
        from wdw.api.audits import Audit

        return Audit(lambda: self.catalog, audit_id)

    def changes(self, a: str | None, b: str | None) -> pa.Table:
        return queries.changes(self.storage, a, b)

    def select(self, text: Words | None = None, **filters: Unpack[Filters]) -> Selection:
        opened = (
            self if (snapshot := filters.pop("snapshot", None)) is None else _with_warning(self.at(snapshot))
        )
        return select(opened.catalog, filter_of(text, filters))

    def recognize_each(
        self, sources: Photos, columns: Mapping[str, str] | None = None, workers: int | None = None
    ) -> Iterator[list[Row] | Skip]:
        """Checks the sources, then yields each photo's rows, or why it has none. Bytes come first."""
        from wdw_core.ingest.checks import usable_sources
        from wdw_core.store.recognizing import recognize_each, rows_or_skip

        given = listed(sources)
        paths = [source for source in given if not isinstance(source, bytes | bytearray)]
        located = usable_sources(paths_of(paths), columns) if paths else []
        recognizer = self.recognizer
        from_bytes = (
            rows_or_skip(recognizer, f"photo {number}", bytes(source))
            for number, source in enumerate(given)
            if isinstance(source, bytes | bytearray)
        )
        return chain(from_bytes, recognize_each(recognizer, located, _checked_workers(workers), columns))

    def _apply(self, changes: Sequence[log.Correction], author: str | None) -> pa.Table:
        from wdw_core.store.review.apply import correct

        return _as_table(correct(self.storage, changes, getpass.getuser() if author is None else author))

    def _answer(self, query: Callable[[], Answer]) -> Answer:
        """Asks again if the result was replaced while it was being read."""
        while True:
            catalog = self.catalog
            try:
                return query()
            except WdwError:
                if catalog.is_current:
                    raise


def _with_warning(opened: OpenWorkspace) -> OpenWorkspace:
    if opened.notice:
        warnings.warn(opened.notice, stacklevel=3)
    return opened


def _row_or_file(target: "AnyRow | PathLike") -> Row:
    return {"file_name": os.fspath(target)} if isinstance(target, str | os.PathLike) else row_of(target)


def _as_table(corrections: Sequence[log.Correction]) -> pa.Table:
    return pa.Table.from_pylist([vars(correction) for correction in corrections], schemas.CORRECTIONS)


def _checked_workers(workers: int | None) -> int | None:
    if workers is not None and workers < 1:
        raise WdwError(f"The number of workers is 1 or more, not {workers}.")
    return workers


def _checked_learning(learning: Mapping[str, Any]) -> dict[str, Any]:
    """Refuses a wrong option before a process is started for it."""
    if unknown := learning.keys() - LearningKeywords.__annotations__.keys():
        raise TypeError(f"There is no option {min(unknown)!r}. docs/python.md lists the keywords.")
    cues = {"cues": tuple(words_of(learning["cues"]))} if "cues" in learning else {}
    return vars(LearningOptions(**{**learning, **cues}))
