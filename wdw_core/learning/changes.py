"""What differs between two results: photos, people, and the names of faces."""

from enum import StrEnum
from pathlib import Path

import pyarrow as pa

from wdw_core.workspace import schemas
from wdw_core.workspace.results import Result
from wdw_core.workspace.sql import SUREST_FIRST, connect


class Change(StrEnum):
    NEW_PHOTO = "new_photo"
    REMOVED_PHOTO = "removed_photo"
    NEW_PERSON = "new_person"
    GONE_PERSON = "gone_person"
    RESPELT = "respelt_person"
    CHANGED_NAME = "changed_name"


_PEOPLE = (
    "(SELECT name_id, min(name) AS name, count(*) AS faces FROM {} WHERE name NOTNULL GROUP BY 1)".format
)
_PHOTOS = """SELECT '{0}' AS change, photo_id, min(document_id) AS document_id, min(file_name) AS file_name
    FROM {1}_documents ANTI JOIN {2}_documents USING (photo_id) GROUP BY photo_id""".format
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
WITH differing AS (
    SELECT DISTINCT photo_id FROM (
        (FROM {_LABELS("after")} EXCEPT FROM {_LABELS("before")})
        UNION ALL (FROM {_LABELS("before")} EXCEPT FROM {_LABELS("after")})
    ) SEMI JOIN before_documents USING (photo_id) SEMI JOIN after_documents USING (photo_id)
), now AS {_FACES("after")}, was AS {_FACES("before")},
matched AS (
    SELECT DISTINCT ON (now.photo_id, now.person)
        now.*, was.name AS former_name, was.name_id AS former_name_id
    FROM now LEFT JOIN was ON {_SAME_FACE}
    ORDER BY now.photo_id, now.person, abs(now.x0 - was.x0) + abs(now.y0 - was.y0)
)
FROM (
    FROM no_changes
    UNION ALL BY NAME {_PHOTOS(Change.NEW_PHOTO, "after", "before")}
    UNION ALL BY NAME {_PHOTOS(Change.REMOVED_PHOTO, "before", "after")}
    UNION ALL BY NAME
    SELECT CASE WHEN old.name IS NULL THEN '{Change.NEW_PERSON}'
               WHEN new.name IS NULL THEN '{Change.GONE_PERSON}' ELSE '{Change.RESPELT}' END AS change,
           new.name, new.name_id, old.name AS former_name, old.name_id AS former_name_id,
           coalesce(new.faces, old.faces) AS faces
    FROM {_PEOPLE("after")} new FULL JOIN {_PEOPLE("before")} old ON new.name_id = old.name_id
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


def changes_between(before: Result | None, after: Result, spill: Path | None = None) -> pa.Table:
    """With nothing before, every photo and person is new."""
    with connect(
        spill,
        before=before.annotations if before else schemas.ANNOTATIONS.empty_table(),
        before_documents=before.documents if before else schemas.DOCUMENTS.empty_table(),
        after=after.annotations,
        after_documents=after.documents,
        no_changes=schemas.CHANGES.empty_table(),
    ) as database:
        return database.sql(_CHANGES).to_arrow_table().cast(schemas.CHANGES)


def tally(changes: pa.Table) -> dict[str, int]:
    counts = {row["values"]: row["counts"] for row in changes["change"].value_counts().to_pylist()}
    return {str(change): counts[change] for change in Change if change in counts}
