"""Turns the entries of sources into the workspace's documents."""

from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice

import pyarrow.compute as pc

from wdw_core.errors import Reason, UnusableError
from wdw_core.ingest import source_encodings
from wdw_core.sources.crawls import read_crawl
from wdw_core.sources.entries import Entry, Skip
from wdw_core.sources.files.listings import Listings
from wdw_core.sources.files.photos import read_photo
from wdw_core.vision.turns import NO_TURN, TurnedPhoto
from wdw_core.workspace import schemas
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.pictures import bits_apart, pictures_of, turns_of
from wdw_core.workspace.rows import Row, entry_row
from wdw_core.workspace.sql import column_of, create_view, register_around
from wdw_core.workspace.tables import Parts, StoredTable

_ENTRIES_A_PART = 20_000
_ROW_GROUP = 4096

# A document's key leaves out its source, so a crawl that moves is still the same crawl.
_LISTED = """
CREATE TEMP TABLE listed AS
WITH identified AS (
    SELECT e.* EXCLUDE (file_id, sidecars, encoding) REPLACE (
               coalesce(nullif(e.caption, ''), f.caption, e.caption) AS caption,
               coalesce(e.credit, f.credit) AS credit,
               nullif(concat_ws('; ', e.rights, nullif(f.rights, e.rights)), '') AS rights,
               e.mining_forbidden OR f.mining_forbidden AS mining_forbidden,
               CASE WHEN e.pairs IS NULL AND coalesce(e.caption, '') = '' AND len(f.people) > 0
                   THEN [{'name': name, 'verb': NULL, 'position': NULL, 'pictured': true, 'background': false}
                         FOR name IN f.people[:200]]
                   ELSE e.pairs END AS pairs),
           f.photo_id, f.taken AS embedded_taken, f.tags,
           CASE WHEN coalesce(e.caption, '') = '' OR e.credit IS NULL THEN f.doubt END AS doubt
    FROM entries e JOIN (SELECT DISTINCT ON (file_id) * FROM files SEMI JOIN entries USING (file_id)) f
     USING (file_id)
)
SELECT *,
       sha256(concat_ws(chr(31), photo_id, file_name, words(caption, pairs), page_url,
                        outlet, published))[:32] AS document_id,
       CASE WHEN pairs IS NULL AND caption <> '' THEN photo_id || md5(caption) END AS reading_id,
       false AS is_repeat
FROM identified;

UPDATE listed SET is_repeat = true WHERE rowid IN (
    SELECT rowid FROM listed
    WHERE document_id IN (SELECT document_id FROM listed GROUP BY document_id HAVING count(*) > 1)
    QUALIFY row_number() OVER (PARTITION BY document_id, source ORDER BY taken, credit, rights, extra) > 1
);

CREATE TEMP TABLE left_out AS SELECT document_id FROM listed WHERE is_left_out(mining_forbidden)
"""
MACROS = """
CREATE MACRO words(caption, pairs) AS concat(caption, chr(30), array_to_string(
    [concat_ws(chr(29), p.name, p.verb, p.position, p.pictured, p.background) FOR p IN pairs], chr(30)));
CREATE MACRO agree(a, b) AS coalesce(a = b, true);
"""

# The documents in the place of a file that is left out now: its earlier versions, or a feed's other photos.
_BESIDE_LEFT_OUT = """
SELECT DISTINCT ON (old.document_id) old.document_id, old.photo_id, new.location,
       old.photo_id[:-2] = new.photo_id[:-2] AS is_same_photo,
       words(old.caption, old.pairs) = words(new.caption, new.pairs) AS is_same_caption
FROM beside old JOIN listed new USING (source, file_name)
WHERE is_left_out(new.mining_forbidden) AND old.document_id NOT IN (SELECT document_id FROM listed)
ORDER BY is_same_photo DESC, is_same_caption DESC
"""
_BARRED = """
CREATE TEMP TABLE barred AS
SELECT photo_id, document_id FROM forbidden
UNION SELECT photo_id, document_id FROM stored SEMI JOIN left_out USING (document_id)
UNION SELECT photo_id, document_id FROM beside WHERE list_contains(?::TEXT[], document_id)
"""

# The documents that are new, or differ from what is stored. Of two sources that list one, the later counts.
_CONTENT = f"hash({', '.join(name for name in schemas.DOCUMENTS.names if name != 'added')}) AS content"
_CHANGED = f"""
CREATE TEMP TABLE changed AS
SELECT latest.*, old.document_id IS NOT NULL AS is_stored,
       if(is_stored, old.added, getvariable('today')) AS added
FROM (
    SELECT DISTINCT ON (document_id) rowid AS place, photo_id, document_id, {_CONTENT}
    FROM listed ANTI JOIN left_out USING (document_id) WHERE NOT is_repeat
    ORDER BY list_position(getvariable('sources'), source) DESC
) latest LEFT JOIN (SELECT document_id, added, {_CONTENT} FROM stored) old USING (document_id)
WHERE latest.content IS DISTINCT FROM old.content
"""
_ADDED = "SELECT listed.*, added FROM listed JOIN changed ON listed.rowid = place ORDER BY listed.photo_id"
_DELETED = "SELECT photo_id, document_id FROM changed WHERE is_stored UNION FROM barred"
_NEW = "SELECT document_id FROM changed WHERE NOT is_stored UNION FROM waiting"

_UNREAD = f"""
SELECT * FROM (
    SELECT * FROM unread WHERE NOT list_contains(getvariable('sources'), source)
    UNION ALL SELECT * FROM skips
    UNION ALL SELECT file_name, reason, detail, source
        FROM entries JOIN (SELECT DISTINCT * FROM failures) ON key = file_id
    UNION ALL SELECT file_name, '{Reason.DUPLICATE_ROW}', 'the same photo and caption as another row', source
        FROM listed WHERE is_repeat
    UNION ALL SELECT DISTINCT file_name, '{Reason.UNREAD_VALUE}', doubt, source FROM listed WHERE doubt <> ''
    UNION ALL SELECT file_name, '{Reason.MINING_FORBIDDEN}', rights, source FROM (
        SELECT file_name, rights, source FROM listed WHERE is_left_out(mining_forbidden)
        UNION SELECT file_name, rights, source FROM forbidden)
) ORDER BY ALL
"""


def entries(workspace: Workspace) -> Parts:
    return Parts(workspace.scratch / "entries", schemas.ENTRIES)


def listed_documents(workspace: Workspace) -> StoredTable:
    """The ids of the documents that this run's sources list."""
    return StoredTable(workspace.scratch / "listed.parquet", schemas.DOCUMENT_IDS)


def _skips(workspace: Workspace) -> Parts:
    return Parts(workspace.scratch / "skips", schemas.SKIPPED)


def list_source(workspace: Workspace, source: str, columns: dict[str, str] | None = None) -> None:
    """Stores the entries that the source lists now, without opening its photos."""
    listings = Listings(workspace.listings_of(source))
    columns = source_encodings.with_encoding(workspace, source, columns)
    crawl, encoding = read_crawl(source, columns, listings), columns.get("encoding")
    while items := list(islice(crawl, _ENTRIES_A_PART)):
        rows = [entry_row(item, source, encoding) for item in items if isinstance(item, Entry)]
        entries(workspace).append(rows)
        _skips(workspace).append(
            [vars(item) | {"source": source} for item in items if isinstance(item, Skip)]
        )
    listings.delete_unused()


def merge_documents(workspace: Workspace, sources: list[str]) -> None:
    """Adds the listed entries, whose files have been identified, to the documents.

    Those that they replace stay until `drop_replaced`.
    """
    tables = {"skips": _skips(workspace), "unread": workspace.unread}
    tables |= {"waiting": workspace.new_documents, "encodings": workspace.encodings}
    tables |= {"failures": workspace.failures(workspace.files)}
    documents, skips_no_mining = workspace.documents, workspace.settings.skips_no_mining is True
    forbidden = documents.dataset().filter(pc.field("mining_forbidden") & skips_no_mining)
    forbidden = forbidden.to_table(["photo_id", "document_id", "file_name", "rights", "source"])
    with workspace.database(forbidden=forbidden, **tables) as database:
        database.execute("SET VARIABLE sources = ?", [sources])
        database.execute("SET VARIABLE today = ?", [datetime.now(UTC).date()])
        database.execute(f"CREATE MACRO is_left_out(flag) AS flag AND {skips_no_mining}")
        create_view(database, "entries", entries(workspace).files(), schemas.ENTRIES)
        register_around(database, "files", workspace.files, "SELECT file_id FROM entries")
        database.execute(MACROS + _LISTED)
        left_out = column_of(database, "SELECT file_name FROM listed WHERE is_left_out(mining_forbidden)")
        database.register("beside", documents.around(left_out, "file_name"))
        register_around(database, "stored", documents, "SELECT photo_id FROM listed")
        database.execute(_CHANGED)
        beside = database.sql(_BESIDE_LEFT_OUT).to_arrow_table().to_pylist()
        database.execute(_BARRED, [_versions_of_left_out(workspace, beside) if beside else []])
        if database.sql("FROM barred LIMIT 1").fetchall():
            workspace.erasure_mark.touch()
        for table, query in (
            (listed_documents(workspace), "SELECT document_id FROM listed"),
            (workspace.encodings, source_encodings.UPDATED),
            (workspace.new_documents, _NEW),
            (workspace.unread, _UNREAD),
        ):
            table.write(database.sql(query).to_arrow_reader(_ROW_GROUP))
        deleted = database.sql(_DELETED).to_arrow_table()
        documents.change(database.sql(_ADDED).to_arrow_reader(_ROW_GROUP), deleted)


def _versions_of_left_out(workspace: Workspace, documents: list[Row]) -> list[str]:
    """A photo that forbids mining is never shown to a network, so only its perceptual hash is compared."""
    from wdw_core.vision.copies import NEAR_COPY_BITS
    from wdw_core.vision.look import fingerprint_of

    photo_ids = {row["photo_id"] for row in documents}
    pictures, turns, found = pictures_of(workspace, photo_ids), turns_of(workspace, photo_ids), []
    for row in documents:
        stored = bytes.fromhex((pictures.get(row["photo_id"]) or "").partition(":")[2])
        with suppress(UnusableError):
            is_version = row["is_same_photo"] or (row["is_same_caption"] and not any(stored))
            if not is_version and any(stored):
                data, ways_up = read_photo(row["location"]), {NO_TURN, turns.get(row["photo_id"], NO_TURN)}
                marks = (fingerprint_of(TurnedPhoto(data, turn)) for turn in ways_up)
                is_version = any(bits_apart(stored, mark) <= NEAR_COPY_BITS for mark in marks)
            if is_version:
                found.append(row["document_id"])
    return found
