"""What differs between two results: photos, people, and the names of faces."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path

import pyarrow as pa

from wdw_core.workspace import schemas
from wdw_core.workspace.difference import Difference
from wdw_core.workspace.results import Result
from wdw_core.workspace.sql import SUREST_FIRST, connect
from wdw_core.workspace.tables import RESULT_ROW_GROUP


class Change(StrEnum):
    NEW_PHOTO = "new_photo"
    REMOVED_PHOTO = "removed_photo"
    NEW_PERSON = "new_person"
    GONE_PERSON = "gone_person"
    RESPELT = "respelt_person"
    CHANGED_NAME = "changed_name"


# Only the parts that differ are compared. The others may still hold a person's faces, or a photo's documents.
_PEOPLE = """(SELECT name_id, min(name) AS name, count(*) AS faces FROM (
    SELECT name_id, name FROM {} WHERE name NOTNULL UNION ALL FROM elsewhere) GROUP BY 1)""".format
_PHOTOS = """SELECT '{0}' AS change, photo_id, min(document_id) AS document_id, min(file_name) AS file_name
    FROM {1} ANTI JOIN {2} USING (photo_id) ANTI JOIN known USING (photo_id) GROUP BY photo_id""".format
_LABELS = "(SELECT photo_id, x0, y0, name_id FROM {})".format
_FACES = f"""(
    SELECT DISTINCT ON (photo_id, person)
        photo_id, document_id, file_name, person, x0, y0, x1, y1, name, name_id
    FROM {{}} SEMI JOIN differing USING (photo_id)
    ORDER BY photo_id, person, {SUREST_FIRST}
)""".format
# Another face model draws other boxes. Two are one face if each holds the other's centre.
_HOLDS = """({1}.x0 + {1}.x1) / 2 BETWEEN {0}.x0 AND {0}.x1
    AND ({1}.y0 + {1}.y1) / 2 BETWEEN {0}.y0 AND {0}.y1""".format
_SAME_FACE = f"now.photo_id = was.photo_id AND {_HOLDS('now', 'was')} AND {_HOLDS('was', 'now')}"

_CHANGES = f"""
WITH known AS MATERIALIZED (
    SELECT photo_id FROM documents_kept
    SEMI JOIN (FROM documents_came UNION ALL FROM documents_gone) USING (photo_id)
), new_photos AS MATERIALIZED (
    {_PHOTOS(Change.NEW_PHOTO, "documents_came", "documents_gone")}
), removed_photos AS MATERIALIZED (
    {_PHOTOS(Change.REMOVED_PHOTO, "documents_gone", "documents_came")}
), elsewhere AS MATERIALIZED (
    SELECT name_id, name FROM kept
    SEMI JOIN (SELECT name_id FROM came UNION ALL SELECT name_id FROM gone) USING (name_id) WHERE name NOTNULL
), differing AS (
    SELECT photo_id FROM (
        SELECT *, true AS is_new FROM {_LABELS("came")} UNION ALL SELECT *, false FROM {_LABELS("gone")}
    ) ANTI JOIN new_photos USING (photo_id) ANTI JOIN removed_photos USING (photo_id)
    GROUP BY photo_id, x0, y0, name_id HAVING min(is_new) = max(is_new)
), now AS {_FACES("came")}, was AS {_FACES("gone")},
matched AS (
    SELECT DISTINCT ON (now.photo_id, now.person)
        now.*, was.name AS former_name, was.name_id AS former_name_id
    FROM now LEFT JOIN was ON {_SAME_FACE}
    ORDER BY now.photo_id, now.person, abs(now.x0 - was.x0) + abs(now.y0 - was.y0)
)
FROM (
    FROM no_changes
    UNION ALL BY NAME FROM new_photos
    UNION ALL BY NAME FROM removed_photos
    UNION ALL BY NAME
    SELECT CASE WHEN old.name IS NULL THEN '{Change.NEW_PERSON}'
               WHEN new.name IS NULL THEN '{Change.GONE_PERSON}' ELSE '{Change.RESPELT}' END AS change,
           new.name, new.name_id, old.name AS former_name, old.name_id AS former_name_id,
           coalesce(new.faces, old.faces) AS faces
    FROM {_PEOPLE("came")} new FULL JOIN {_PEOPLE("gone")} old ON new.name_id = old.name_id
    WHERE new.name IS DISTINCT FROM old.name
    UNION ALL BY NAME
    SELECT '{Change.CHANGED_NAME}' AS change, * FROM matched WHERE name_id IS DISTINCT FROM former_name_id
    UNION ALL BY NAME
    SELECT '{Change.CHANGED_NAME}' AS change, * RENAME (name AS former_name, name_id AS former_name_id)
    FROM was ANTI JOIN now ON {_SAME_FACE} WHERE name NOTNULL
)
ORDER BY list_position({[*map(str, Change)]}, change), faces DESC, file_name, photo_id, person, name_id,
    former_name_id
"""


def changes_between(before: Result | None, after: Result) -> pa.Table:
    return pa.Table.from_batches(batches_of_changes(before, after), schemas.CHANGES)


def batches_of_changes(
    before: Result | None, after: Result, spill: Path | None = None
) -> Iterator[pa.RecordBatch]:
    """With nothing before, every photo and person is new."""
    with connect(spill, no_changes=schemas.CHANGES.empty_table()) as database:
        Difference.between(before.annotations if before else None, after.annotations).register(database)
        Difference.between(before.documents if before else None, after.documents).register(
            database, "documents_"
        )
        for batch in database.sql(_CHANGES).to_arrow_reader(RESULT_ROW_GROUP):
            yield batch.cast(schemas.CHANGES)


def tally(changes: pa.Table) -> dict[str, int]:
    counts = {row["values"]: row["counts"] for row in changes["change"].value_counts().to_pylist()}
    return {str(change): counts[change] for change in Change if change in counts}
