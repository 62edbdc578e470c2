"""Takes out the documents that a crawl has replaced by a new version of themselves.

A new version lies in the same place, and has the same picture, or the same caption over an edit of the
picture. That is known only once the new photo has been looked at, so this step follows that one.
"""

from collections.abc import Collection
from pathlib import Path

import duckdb
import numpy as np
import pyarrow.dataset as ds

from wdw_core.ingest.documents import MACROS, listed_documents
from wdw_core.ingest.photos import sidecar_turn
from wdw_core.sources.files.locations import is_url, outermost
from wdw_core.vision.copies import NEAR_COPY_BITS
from wdw_core.workspace import schemas
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.pictures import bits_apart, boxes_around, picture_of, shows_picture
from wdw_core.workspace.rows import Row, box_of
from wdw_core.workspace.sql import column_of
from wdw_core.workspace.tables import MOST_LOOKED_UP, is_among

_SAME_EXPOSURE = 0.95
"""The cosine of one face in a photo and in a crop of it."""

# Of the stored documents, only three columns are read: those by which `_CANDIDATES` finds a place.
_IN_THEIR_PLACES = """
WITH new AS MATERIALIZED (
    SELECT photo_id, location, file_name FROM arrived SEMI JOIN waiting USING (document_id)
)
SELECT photo_id FROM documents
WHERE photo_id IN (SELECT photo_id FROM new) OR location IN (SELECT location FROM new)
    OR parse_filename(file_name) IN (SELECT parse_filename(file_name) FROM new)
"""

_TABLES = """
CREATE TEMP VIEW described AS
SELECT document_id, photo_id, source, file_name, location, page_url, outlet, published,
       words(caption, pairs) AS words, parse_filename(file_name) AS base_name
FROM documents;

CREATE TEMP TABLE old AS FROM described ANTI JOIN listed USING (document_id);
CREATE TEMP TABLE new AS
FROM described SEMI JOIN listed USING (document_id) SEMI JOIN waiting USING (document_id)
SEMI JOIN photos USING (photo_id);
"""

# Old and new documents in one place: one row of a source, one file of two nested sources, one file under a
# new name, or one file of a crawl that may have moved. Most reused file names are ruled out by their hashes.
_CANDIDATES = f"""
WITH placed AS (
    SELECT old, new, false AS has_moved FROM old JOIN new USING (source, file_name)
    UNION ALL
    SELECT old, new, false FROM old JOIN new USING (location)
    WHERE starts_with(new.source, old.source || '/') OR starts_with(old.source, new.source || '/')
    UNION ALL
    SELECT old, new, false FROM old JOIN new USING (source, photo_id, words)
    WHERE old.published IS NOT DISTINCT FROM new.published
    UNION ALL
    SELECT old, new, true FROM old JOIN new USING (base_name)
    WHERE old.source <> new.source AND agree(old.outlet, new.outlet) AND agree(old.published, new.published)
), hashes AS (SELECT photo_id, fingerprint::BIT AS bits FROM photos WHERE octet_length(fingerprint) > 0)
SELECT DISTINCT old.document_id, old.source, old.location,
       old.photo_id AS old_photo, new.photo_id AS new_photo,
       has_moved, old.words = new.words AND old.words <> chr(30) AS keeps_caption,
       agree(old.published, new.published) AS keeps_date
FROM placed
LEFT JOIN hashes a ON a.photo_id = old.photo_id LEFT JOIN hashes b ON b.photo_id = new.photo_id
WHERE agree(old.page_url, new.page_url) AND (
    old.photo_id[:-2] = new.photo_id[:-2]  -- the same bytes, however a sidecar turns them
    OR keeps_caption OR bit_count(xor(a.bits, b.bits)) <= {NEAR_COPY_BITS})
"""

_STILL_WAITING = """
SELECT document_id FROM waiting SEMI JOIN documents USING (document_id) ANTI JOIN new USING (document_id)
"""


def drop_replaced(workspace: Workspace, corrected: Collection[str]) -> None:
    """`corrected` are the photos with corrections. An edited picture would lose them, so they stay."""
    if not (count := workspace.new_documents.dataset().count_rows()):
        return
    replaced, tables = set(), {"waiting": workspace.new_documents, "listed": listed_documents(workspace)}
    with workspace.database(photos=workspace.pictures(), **tables) as database:
        if count <= MOST_LOOKED_UP:
            _narrow(workspace, database)
        database.execute(MACROS + _TABLES)
        still_waiting = database.sql(_STILL_WAITING).to_arrow_table()
        has_old = database.sql("FROM old LIMIT 1").fetchall()  # A first run has nothing to replace.
        for batch in database.sql(_CANDIDATES).to_arrow_reader(20_000) if has_old else ():
            pairs = [pair for pair in batch.to_pylist() if not pair["has_moved"] or _has_gone(pair)]
            photos = _photos_of(workspace, [pair for pair in pairs if pair["old_photo"] != pair["new_photo"]])
            replaced |= {pair["document_id"] for pair in pairs if _is_version(pair, photos, corrected)}
    if replaced:
        rows = workspace.documents.around(replaced, "document_id")
        deleted = rows.to_table(["photo_id", "document_id"], filter=is_among("document_id", replaced))
        workspace.documents.change([], deleted)
    workspace.new_documents.write(still_waiting.to_batches())


def _narrow(workspace: Workspace, database: duckdb.DuckDBPyConnection) -> None:
    """Cuts `documents` and `photos` down to those that are new, or lie in the place of a new one."""
    waiting = workspace.new_documents.read()["document_id"]
    database.register("arrived", workspace.documents.around(waiting, "document_id"))
    photo_ids = column_of(database, _IN_THEIR_PLACES)
    pictures = [boxes_around(table, photo_ids) for table in workspace.photos_by_model().values()]
    database.register("photos", ds.dataset(pictures, schemas.PICTURES))
    database.register("documents", workspace.documents.around(photo_ids))


def _has_gone(pair: Row) -> bool:
    places = pair["source"], outermost(pair["location"])
    return any(not is_url(place) and not Path(place).exists() for place in places)


def _photos_of(workspace: Workspace, pairs: list[Row]) -> dict[str, Row]:
    """Reads the old and new photos' rows, from the current face model's table or else an earlier one's."""
    ids = {pair[key] for pair in pairs for key in ("old_photo", "new_photo")}
    tables = (*workspace.photos_by_model().values(), workspace.photos) if pairs else ()
    return {photo["photo_id"]: photo for table in tables for photo in table.rows("photo_id", ids)}


def _is_version(pair: Row, photos: dict[str, Row], corrected: Collection[str]) -> bool:
    old, new = photos.get(pair["old_photo"]), photos.get(pair["new_photo"])
    if pair["old_photo"] == pair["new_photo"] or (old and new and _is_same_picture(old, new)):
        return pair["keeps_caption"] or pair["keeps_date"]
    if not pair["keeps_date"] or pair["old_photo"] in corrected:
        return False
    if sidecar_turn(pair["old_photo"], pair["new_photo"]):
        return True
    if not pair["keeps_caption"]:  # Graphics from one template are near-copies too, so a face must agree.
        return bool(old and new and _shares_a_face(old, new))
    if not old or not old["persons"]:  # There is nobody in it to lose.
        return not pair["has_moved"]
    return bool(new and _is_edit(old, new))


def _is_same_picture(old: Row, new: Row) -> bool:
    return shows_picture(new, picture_of(old), [box_of(face) for face in old["persons"]])


def _is_edit(old: Row, new: Row) -> bool:
    """Whether the new photo is the old one resized, retouched or cropped."""
    if any(old["fingerprint"]) and bits_apart(old["fingerprint"], new["fingerprint"]) <= NEAR_COPY_BITS:
        return True
    return _shares_a_face(old, new)


def _shares_a_face(old: Row, new: Row) -> bool:
    before, after = ([face["face"] for face in photo["persons"] if face["face"]] for photo in (old, new))
    return any(len(a) == len(b) and np.dot(a, b) > _SAME_EXPOSURE for a in before for b in after)
