"""Lists rows of a result: the persons that match a filter, and a photo's documents."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

import pyarrow as pa

from wdw_core.store.queries.catalog import DAY, Catalog
from wdw_core.store.queries.faceless import faceless
from wdw_core.store.queries.filter import Filter, Texts
from wdw_core.store.queries.selection import Selection, select
from wdw_core.workspace.rows import Row
from wdw_core.workspace.sql import among, parquet

IS_REVIEWED = """labelled_by = 'correction' AND doubt IS NULL
    AND (confidence = 1 OR name IS NULL AND verb IS NULL)"""
"""Whether a correction has settled or refused the name. One of the verb alone leaves the name in doubt."""
# An unnamed person's confidence is that of having no name, which makes no good first hit.
ORDERS = {
    "confidence": "name IS NULL, confidence DESC",
    "newest": f"{DAY} DESC NULLS LAST, name IS NULL, confidence DESC",
    "oldest": f"{DAY} NULLS LAST, name IS NULL, confidence DESC",
    "review": f"{IS_REVIEWED}, doubt IS NULL, confidence",
}
_TIES = "photo_id, person, document_id"
_FACE = (
    "photo_id, document_id, person, x0, y0, x1, y1, name, name_id, verb, verb_class, confidence, labelled_by"
    ", action"
)
_LABELS: tuple[str, ...] = (
    "mention",
    "name",
    "name_id",
    "verb",
    "verb_class",
    "confidence",
    "labelled_by",
    "face_group",
)
_LABELS += ("outside_id", "doubt", "action", "action_confidence")


def search(catalog: Catalog, text: Texts = None, **filters: Any) -> pa.Table:
    """The annotations that match, the surest first. The keywords are the fields of `Filter`."""
    return hits_table(select(catalog, Filter(text, **filters)), "confidence")


def hits_table(selection: Selection, order: str, limit: int | None = None) -> pa.Table:
    return selection.listed(order).table(_ordered(selection, order, "seen.*"), limit=limit)


def hits(
    selection: Selection, order: str, limit: int | None = None, columns: str = "seen.*"
) -> Iterator[Row]:
    return selection.listed(order).stream(_ordered(selection, order, columns), limit=limit)


def best_photos(selection: Selection, order: str, count: int, skip: int = 0) -> list[list[Row]]:
    """For each photo, all persons of its best document, with `is_hit` set on those that match."""
    # Grouping every hit by its photo would take longer than the rest of a page.
    selection, limit = selection.listed(order), 2 * (skip + count)
    joins, keys = _sorting(selection, order)
    while True:
        rows = selection.rows(
            f"SELECT photo_id FROM hits seen {joins} ORDER BY {keys}, photo_id LIMIT {limit}"
        )
        photo_ids = list(dict.fromkeys(row["photo_id"] for row in rows))
        if len(photo_ids) >= skip + count or len(rows) < limit:
            break
        limit *= 4
    photos: dict[str, list[Row]] = {photo_id: [] for photo_id in photo_ids[skip : skip + count]}
    if not photos:
        return []
    for row in selection.stream(
        f"""SELECT {_FACE}, file_name, {DAY} AS day, coalesce({selection.condition}, false) AS is_hit
            FROM (FROM {selection.candidates} WHERE {among("photo_id", "photos")}) seen {joins}
            ORDER BY is_hit DESC, {keys}, {_TIES}""",
        photos=list(photos),
    ):
        persons = photos[row["photo_id"]]
        if not persons or persons[0]["document_id"] == row["document_id"]:
            persons.append(row)
    return list(photos.values())


def unlabelled(row: Row) -> Row:
    """The person without anything that says who they are or what they do."""
    return row | dict.fromkeys(_LABELS)


def surest_faces(selection: Selection, count: int) -> list[Row]:
    """Takes at most one face of each photo. Of faces that are about as sure, the larger come first."""
    rows = selection.rows(
        f"""SELECT photo_id, x0, y0, x1, y1, name FROM hits
            ORDER BY round(confidence, 1) DESC, x1 - x0 DESC, photo_id LIMIT {2 * count}"""
    )
    return list({row["photo_id"]: row for row in rows}.values())[:count]


def portraits(catalog: Catalog, name_ids: list[str]) -> dict[str, Row]:
    """The best face of each of these people."""
    rows = catalog.rows(
        f"""SELECT DISTINCT ON (name_id) photo_id, x0, y0, x1, y1, name_id FROM annotations
            WHERE {among("name_id", "ids")}
            ORDER BY name_id, round(confidence, 1) DESC, x1 - x0 DESC, photo_id""",
        ids=name_ids,
    )
    return {row["name_id"]: row for row in rows}


def _ordered(selection: Selection, order: str, columns: str) -> str:
    joins, keys = _sorting(selection, order)
    return f"SELECT {columns} FROM hits seen {joins} ORDER BY {keys}, {_TIES} LIMIT $limit"


def _sorting(selection: Selection, order: str) -> tuple[str, str]:
    """The joins that the order needs, and its keys."""
    if selection.ranking and selection.is_ranked(order):
        return selection.ranking.joins, f"{selection.ranking.score} DESC"
    return "", (order == "confidence" and selection.surest_first) or ORDERS[order]


def annotations_by_photo(catalog: Catalog, photo_ids: Collection[str]) -> dict[str, list[Row]]:
    """All annotations of these photos, by document and from the left. Any other photo has an empty list."""
    found = defaultdict(list)
    query = f"FROM annotations WHERE {among('photo_id', 'photos')} ORDER BY document_id, person"
    for row in catalog.stream(query, photos=list(photo_ids)):
        found[row["photo_id"]].append(row)
    return found


def documents_of(catalog: Catalog, photo_id: str) -> dict[str, list[Row]]:
    """The annotations of each document of the photo, from the left."""
    documents = defaultdict(list)
    for row in annotations_by_photo(catalog, [photo_id])[photo_id]:
        documents[row["document_id"]].append(row)
    return dict(documents)


def captions_of(catalog: Catalog, photo_ids: Collection[str]) -> dict[str, str | None]:
    """Maps the photos' documents to their captions. For a few, this is faster than the annotations."""
    documents = parquet(catalog.workspace.documents.files())
    query = f"SELECT document_id, caption FROM {documents} WHERE {among('photo_id', 'photos')}"
    return {row["document_id"]: row["caption"] for row in catalog.stream(query, photos=list(photo_ids))}


def faceless_documents_of(catalog: Catalog, photo_id: str) -> list[Row]:
    return catalog.rows(
        f"FROM {faceless(catalog)} WHERE photo_id = $photo ORDER BY document_id", photo=photo_id
    )


def pairs_of(catalog: Catalog, photo_id: str, document_id: str) -> list[Row]:
    query = "FROM pairs WHERE photo_id = $photo AND document_id = $document ORDER BY pair"
    return catalog.rows(query, photo=photo_id, document=document_id)
