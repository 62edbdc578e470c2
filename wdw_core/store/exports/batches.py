"""Reads a selection in batches, so that an export never holds all of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from operator import itemgetter
from typing import TypeVar

import pyarrow as pa

from wdw_core.errors import WdwError
from wdw_core.ingest.photos import Frame
from wdw_core.store.queries.hits import unlabelled
from wdw_core.store.queries.selection import Selection
from wdw_core.workspace import schemas
from wdw_core.workspace.rows import Row
from wdw_core.workspace.spans import KeyRange, key_ranges
from wdw_core.workspace.sql import SUREST_FIRST

Item = TypeVar("Item")
_PERSONS_A_BATCH = 30_000
IN_SPAN = "photo_id >= $start AND photo_id < $stop"


@dataclass(frozen=True)
class PhotoFile:
    """A photo under one of its file names, with all its persons. Only those that match have labels.

    A photo with no face has one row, whose `person` is null.
    """

    persons: list[Row]
    frame: Frame

    @property
    def first(self) -> Row:
        return self.persons[0]


def annotation_tables(selection: Selection) -> Iterator[pa.Table]:
    for span in spans(selection):
        query = f"FROM hits WHERE {IN_SPAN} ORDER BY photo_id, document_id, person"
        yield selection.table(query, **vars(span)).select(schemas.ANNOTATIONS.names)


def photo_files(selection: Selection, with_skeletons: bool) -> Iterator[PhotoFile]:
    """Yields the photos in which somebody matches. A face takes its correction, or else its surest name."""
    for span in spans(selection):
        rows = selection.rows(
            f"""SELECT DISTINCT ON (photo_id, file_name, person) *,
                    coalesce({selection.condition}, false) AS is_hit
                FROM {selection.candidates} seen
                WHERE {IN_SPAN} AND document_id IN (SELECT document_id FROM hits WHERE {IN_SPAN})
                ORDER BY photo_id, file_name, person, is_hit DESC, {SUREST_FIRST}""",
            **vars(span),
        )
        found = frames_of(selection, rows, with_skeletons)
        for (photo_id, _), persons in groupby(rows, itemgetter("photo_id", "file_name")):
            yield PhotoFile([row if row["is_hit"] else unlabelled(row) for row in persons], found[photo_id])


def frames_of(selection: Selection, rows: list[Row], with_skeletons: bool) -> dict[str, Frame]:
    photo_ids = {row["photo_id"] for row in rows}
    found = selection.catalog.photos.frames(photo_ids, with_skeletons)
    if len(found) < len(photo_ids):
        raise WdwError("A run is looking at the photos anew. Export when it has finished.")
    return found


def in_batches(items: Iterable[Item], size: int = 2000) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def spans(selection: Selection) -> list[KeyRange]:
    return key_ranges(selection.size() // _PERSONS_A_BATCH + 1)
