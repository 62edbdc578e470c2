"""Finds stock photos: one picture under captions that name more people than it can show."""

import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.ingest.copies import copies_table
from wdw_core.model.arrays import Bools
from wdw_core.text.spellings import full_words, sound
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import Column, mapped, numbers
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.tables import RESULT_ROW_GROUP, KeyRange, StoredTable

# The names in the captions of each picture that has at least three documents.
_NAMED = """
CREATE TEMP TABLE named AS
SELECT document_id, photo_id, copy_group, most_persons,
       unnest(coalesce([p.name FOR p IN documents.pairs], [p.name FOR p IN readings.pairs])) AS name
FROM documents JOIN copies USING (photo_id) LEFT JOIN readings USING (reading_id) WHERE copies.copies > 2
"""

# A name's last sound is its surname's. `most_persons` counts the faces of the picture's fullest crop.
_STOCK_USES = """
WITH crowded AS (
    SELECT copy_group, count(DISTINCT document_id) AS captions, any_value(most_persons) AS faces
    FROM named JOIN sounded USING (name) GROUP BY copy_group HAVING count(DISTINCT sounds[-1]) > faces
), words AS (
    SELECT DISTINCT document_id, photo_id, copy_group, unnest(sounds) AS word
    FROM named JOIN sounded USING (name)
), shares AS (
    SELECT document_id, photo_id, faces, count(*) OVER (PARTITION BY copy_group, word) / captions AS share
    FROM words JOIN crowded USING (copy_group)
)
SELECT document_id, photo_id FROM shares GROUP BY ALL HAVING max(share * faces) < 0.5 ORDER BY photo_id
"""


def find_stock_uses(workspace: Workspace) -> None:
    """Stores the documents whose names are too rare among their picture's captions to be those of its faces.

    Words are compared by sound, so that transliterations agree. `find_copies` must have run.
    """
    with workspace.database(readings=workspace.readings, copies=copies_table(workspace)) as database:
        database.execute(_NAMED)
        names = database.sql("SELECT DISTINCT name FROM named").to_arrow_table()
        sounds = mapped(names["name"], lambda name: [*map(sound, full_words(name))], pa.list_(pa.string()))
        database.register("sounded", names.append_column("sounds", sounds))
        _stock_uses(workspace).write(database.sql(_STOCK_USES).to_arrow_reader(RESULT_ROW_GROUP))


def is_stock_use(workspace: Workspace, key_range: KeyRange, document_ids: Column) -> Bools:
    """Whether each of these documents uses its picture as a stock photo."""
    uses = _stock_uses(workspace).read(key_range)["document_id"]
    return numbers(pc.is_in(document_ids, uses.combine_chunks()))


def _stock_uses(workspace: Workspace) -> StoredTable:
    return StoredTable(workspace.scratch / "stock-uses.parquet", schemas.STOCK_USES)
