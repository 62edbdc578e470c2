"""Chooses the persons of a data set: each matching face once, and none from a picture that forbids mining."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

from wdw_core.ingest.photos import Frame
from wdw_core.store.exports.batches import IN_SPAN, frames_of, spans
from wdw_core.store.exports.dataset.mining import forbidden_groups
from wdw_core.store.queries.selection import Selection
from wdw_core.workspace.rows import Row
from wdw_core.workspace.sql import SUREST_FIRST, among, parquet

_ALL_OF = "string_agg(DISTINCT {0}, '; ' ORDER BY {0}) AS {0}".format
_LOCATIONS = "list_sort(list_distinct(list(location)))"


@dataclass(frozen=True)
class ChosenPhoto:
    photo_id: str
    persons: list[Row]
    frame: Frame
    locations: list[str]


def minable(selection: Selection, named_only: bool) -> tuple[Selection, int]:
    """Narrows the selection to the faces that may go in. Also counts the photos that marks keep out."""
    groups = forbidden_groups(selection.catalog)
    selection = replace(selection, values=selection.values | {"groups_against_mining": groups})
    is_forbidden = "copy_group IN (FROM groups_against_mining)"
    faces = _narrowed(selection, f"{'name' if named_only else 'person'} IS NOT NULL")
    [forbidden] = faces.rows(f"SELECT count(DISTINCT photo_id) AS photos FROM hits WHERE {is_forbidden}")
    return _narrowed(faces, f"NOT {is_forbidden}"), forbidden["photos"]


def chosen_photos(selection: Selection, with_skeletons: bool) -> Iterator[list[ChosenPhoto]]:
    """Yields batches of photos, sorted by id. A face has the rights and credits of all its publications."""
    documents = parquet(selection.catalog.workspace.located_documents)
    of_photos = f"WHERE {IN_SPAN} AND {among('photo_id', 'photos')} GROUP BY photo_id"
    for span in spans(selection):
        rows = selection.rows(
            f"""SELECT DISTINCT ON (photo_id, person) * EXCLUDE (caption) FROM hits WHERE {IN_SPAN}
                ORDER BY photo_id, person, {SUREST_FIRST}""",
            **vars(span),
        )
        frames = frames_of(selection, rows, with_skeletons)
        terms, places = (
            {row["photo_id"]: row for row in selection.stream(query, photos=list(frames), **vars(span))}
            for query in (
                f"SELECT photo_id, {_ALL_OF('rights')}, {_ALL_OF('credit')} FROM annotations {of_photos}",
                f"SELECT photo_id, {_LOCATIONS} AS paths FROM {documents} {of_photos}",
            )
        )
        yield [
            ChosenPhoto(
                photo_id,
                [row | terms[photo_id] for row in persons],
                frames[photo_id],
                places[photo_id]["paths"] if photo_id in places else [],  # A run may have replaced it since.
            )
            for photo_id, persons in groupby(rows, itemgetter("photo_id"))
        ]


def _narrowed(selection: Selection, condition: str) -> Selection:
    return replace(selection, condition=f"({selection.condition}) AND {condition}")
