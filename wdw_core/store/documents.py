"""Sources' entries -> the workspace's documents."""

from itertools import islice

import pyarrow as pa

from wdw_core.errors import Reason
from wdw_core.sources.crawls import read_crawl
from wdw_core.sources.entries import Entry, Skip
from wdw_core.store import schemas
from wdw_core.store.parts import Parts, dataset, write_stream
from wdw_core.store.rows import entry_row
from wdw_core.store.sql import connect
from wdw_core.store.workspace import Workspace

_ENTRIES_A_PART = 20_000
_ROW_GROUP = 4096

# A document's key leaves out its source, so a crawl that moves is still the same crawl.
_LISTED = """
CREATE TEMP TABLE listed AS
WITH identified AS (
    SELECT e.* EXCLUDE (file_id) REPLACE (
               coalesce(nullif(e.caption, ''), f.caption, e.caption) AS caption,
               coalesce(e.credit, f.credit) AS credit,
               nullif(concat_ws('; ', e.rights, nullif(f.rights, e.rights)), '') AS rights,
               e.mining_forbidden OR f.mining_forbidden AS mining_forbidden,
               CASE WHEN e.pairs IS NULL AND coalesce(e.caption, '') = '' AND len(f.people) > 0
                   THEN [{'name': name, 'verb': NULL, 'position': NULL, 'pictured': true, 'background': false}
                         FOR name IN f.people[:200]]
                   ELSE e.pairs END AS pairs),
           f.photo_id, f.taken AS embedded_taken
    FROM entries e JOIN (SELECT DISTINCT ON (file_id) * FROM files) f USING (file_id)
)
SELECT *,
       sha256(concat_ws(chr(31), photo_id, file_name, words(caption, pairs), page_url,
                        outlet, published))[:32] AS document_id,
       CASE WHEN pairs IS NULL AND caption <> '' THEN photo_id || md5(caption) END AS reading_id,
       row_number() OVER (
           PARTITION BY document_id, source ORDER BY taken, credit, rights, extra
       ) AS repeat
FROM identified
"""
_MACROS = """
CREATE MACRO words(caption, pairs) AS concat(caption, chr(30), array_to_string(
    [concat_ws(chr(29), p.name, p.verb, p.position, p.pictured, p.background) FOR p IN pairs], chr(30)));
CREATE MACRO same_page(a, b) AS coalesce(a = b, true);
"""
# An old document goes if a new one is its row edited, or its row under another file name.
_MERGED = """
WITH new AS (FROM listed ANTI JOIN documents USING (document_id))
SELECT DISTINCT ON (photo_id, document_id) * FROM (
    SELECT *, list_position(getvariable('sources'), source) AS turn FROM listed WHERE repeat = 1
    UNION ALL BY NAME
    SELECT old.*, 0 AS turn FROM documents old
    ANTI JOIN new edited
        ON edited.source = old.source AND edited.file_name = old.file_name
        AND same_page(edited.page_url, old.page_url)
    ANTI JOIN new inside
        ON inside.location = old.location AND same_page(inside.page_url, old.page_url)
        AND (starts_with(inside.source, old.source || '/') OR starts_with(old.source, inside.source || '/'))
    ANTI JOIN new moved
        ON moved.source = old.source AND moved.photo_id = old.photo_id
        AND words(moved.caption, moved.pairs) = words(old.caption, old.pairs)
        AND same_page(moved.page_url, old.page_url) AND moved.published IS NOT DISTINCT FROM old.published
)
WHERE NOT is_left_out(mining_forbidden)
ORDER BY photo_id, document_id, turn DESC
"""
_UNREAD = f"""
SELECT * FROM (
    SELECT * FROM unread WHERE NOT list_contains(getvariable('sources'), source)
    UNION ALL SELECT * FROM skips
    UNION ALL SELECT file_name, reason, detail, source
        FROM entries JOIN (SELECT DISTINCT * FROM failures) ON key = file_id
    UNION ALL SELECT file_name, '{Reason.DUPLICATE_ROW}', 'the same photo and caption as another row', source
        FROM listed WHERE repeat > 1
    UNION ALL SELECT file_name, '{Reason.MINING_FORBIDDEN}', rights, source FROM (
        SELECT file_name, rights, source FROM listed WHERE is_left_out(mining_forbidden)
        UNION SELECT file_name, rights, source FROM documents WHERE is_left_out(mining_forbidden))
) ORDER BY ALL
"""


def entries(workspace: Workspace) -> Parts:
    return Parts(workspace.scratch / "entries", schemas.ENTRIES)


def _skips(workspace: Workspace) -> Parts:
    return Parts(workspace.scratch / "skips", schemas.SKIPPED)


def list_source(workspace: Workspace, source: str, columns: dict[str, str] | None = None) -> int:
    """Notes what the source lists now, without opening its photos."""
    crawl, count = read_crawl(source, columns), 0
    while items := list(islice(crawl, _ENTRIES_A_PART)):
        entries(workspace).append([entry_row(item, source) for item in items if isinstance(item, Entry)])
        _skips(workspace).append(
            [vars(item) | {"source": source} for item in items if isinstance(item, Skip)]
        )
        count += len(items)
    return count


def merge_documents(workspace: Workspace, sources: list[str]) -> None:
    """Adds the listed entries, whose files have been identified, to the documents."""
    with connect(
        workspace.scratch / "spill",
        entries=entries(workspace).dataset(),
        skips=_skips(workspace).dataset(),
        files=workspace.files.dataset(),
        failures=workspace.failures(workspace.files).dataset(),
        documents=dataset(workspace.documents, schemas.DOCUMENTS),
        unread=dataset(workspace.unread, schemas.SKIPPED),
    ) as database:

        def rows(query: str) -> pa.RecordBatchReader:
            return database.sql(query).to_arrow_reader(_ROW_GROUP)

        database.execute("SET VARIABLE sources = ?", [sources])
        database.execute(
            f"CREATE MACRO is_left_out(flag) AS flag AND {workspace.settings.skips_no_mining is True}"
        )
        database.execute(_MACROS)
        database.execute(_LISTED)
        write_stream(rows(_UNREAD), schemas.SKIPPED, workspace.unread)
        write_stream(rows(_MERGED), schemas.DOCUMENTS, workspace.documents)
