"""Takes out the documents that a crawl has replaced by a new version of themselves.

A new version lies in the same place, and keeps either the picture or the caption. Whether a changed file
shows the same picture is known only once it has been looked at, so this step follows that one.
"""

from pathlib import Path

import pyarrow as pa

from wdw_core.sources.locations import is_url
from wdw_core.store import schemas
from wdw_core.store.documents import MACROS, ROW_GROUP, listed_documents
from wdw_core.store.parts import dataset, write_stream, write_table
from wdw_core.store.same_picture import MOST_DIFFERENT_BITS
from wdw_core.store.sql import connect
from wdw_core.store.workspace import Workspace

_TABLES = """
CREATE TEMP TABLE described AS
SELECT document_id, photo_id, source, file_name, location, page_url, outlet, published,
       words(caption, pairs) AS words, parse_filename(file_name) AS base_name
FROM documents;

CREATE TEMP TABLE old AS FROM described ANTI JOIN listed USING (document_id);
CREATE TEMP TABLE new AS
FROM described SEMI JOIN listed USING (document_id) SEMI JOIN waiting USING (document_id)
SEMI JOIN photos USING (photo_id);
"""

# Old and new documents in one place: one row of a source, one file of two nested sources, one file under a
# new name, or one file of a crawl that has moved.
_CANDIDATES = """
CREATE TEMP TABLE candidates AS
SELECT *, old.words = new.words AS keeps_caption FROM (
    SELECT old, new, true AS in_place FROM old JOIN new USING (source, file_name)
    UNION ALL
    SELECT old, new, true FROM old JOIN new USING (location)
    WHERE starts_with(new.source, old.source || '/') OR starts_with(old.source, new.source || '/')
    UNION ALL
    SELECT old, new, false FROM old JOIN new USING (source, photo_id, words)
    WHERE old.published IS NOT DISTINCT FROM new.published
    UNION ALL
    SELECT old, new, false FROM (FROM old SEMI JOIN gone USING (source)) old JOIN new USING (base_name)
    WHERE agree(old.outlet, new.outlet) AND agree(old.published, new.published)
) WHERE agree(old.page_url, new.page_url)
"""

# A picture with little detail has a hash of zeros, so only its faces can tell.
_REPLACED = f"""
WITH seen AS (
    SELECT photo_id, (width, height) AS size, fingerprint::BIT AS bits,
           [(p.x0, p.y1) FOR p IN persons] AS faces
    FROM photos WHERE octet_length(fingerprint) > 0
        AND photo_id IN (SELECT unnest([old.photo_id, new.photo_id]) FROM candidates)
), same_picture AS (
    SELECT old, new, keeps_caption FROM candidates WHERE old.photo_id = new.photo_id
    UNION ALL
    SELECT old, new, keeps_caption
    FROM candidates JOIN seen a ON a.photo_id = old.photo_id JOIN seen b ON b.photo_id = new.photo_id
    WHERE a.size = b.size AND bit_count(xor(a.bits, b.bits)) <= {MOST_DIFFERENT_BITS}
        AND (bit_count(a.bits) > 0 OR (len(a.faces) > 0 AND a.faces = b.faces))
), telling_captions AS (
    SELECT source, words FROM described WHERE words <> chr(30)
    GROUP BY ALL HAVING count(DISTINCT photo_id) <= 2
)
SELECT old.document_id FROM same_picture WHERE keeps_caption OR agree(old.published, new.published)
UNION
SELECT old.document_id FROM candidates
WHERE in_place AND keeps_caption AND agree(old.published, new.published)
    AND (new.source, new.words) IN (SELECT (source, words) FROM telling_captions)
    AND old.photo_id NOT IN (SELECT photo_id FROM corrected)
"""

_STILL_WAITING = """
SELECT document_id FROM waiting SEMI JOIN documents USING (document_id) ANTI JOIN new USING (document_id)
"""


def drop_replaced(workspace: Workspace, corrected: list[str]) -> None:
    """`corrected` are the photos with corrections, which no other picture replaces."""
    documents, waiting = (
        dataset(workspace.documents, schemas.DOCUMENTS),
        dataset(workspace.new_documents, schemas.DOCUMENT_IDS),
    )
    if not waiting.count_rows():
        return
    with connect(
        workspace.scratch / "spill",
        documents=documents,
        waiting=waiting,
        listed=dataset(listed_documents(workspace), schemas.DOCUMENT_IDS),
        photos=workspace.pictures(),
        corrected=pa.table({"photo_id": pa.array(corrected, pa.string())}),
    ) as database:
        database.execute(MACROS + _TABLES)
        sources = (source for (source,) in database.sql("SELECT DISTINCT source FROM old").fetchall())
        gone = [source for source in sources if not is_url(source) and not Path(source).exists()]
        database.register("gone", pa.table({"source": pa.array(gone, pa.string())}))
        database.execute(_CANDIDATES)
        still_waiting = database.sql(_STILL_WAITING).to_arrow_table()
        if database.sql("FROM candidates LIMIT 1").fetchall():
            database.execute(f"CREATE TEMP TABLE replaced AS {_REPLACED}")
            kept = "FROM documents ANTI JOIN replaced USING (document_id) ORDER BY photo_id, document_id"
            write_stream(
                database.sql(kept).to_arrow_reader(ROW_GROUP), schemas.DOCUMENTS, workspace.documents
            )
    write_table(still_waiting.cast(schemas.DOCUMENT_IDS), workspace.new_documents)
