"""Finds stock photos: one picture under captions that name more people than it can show."""

import numpy as np

from wdw_core.ingest.copies import copies_table
from wdw_core.model.arrays import Bools, Ints
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import Column, looked_up, numbers
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.tables import KeyRange, StoredTable

# For each caption of a picture that has several: the share of them that have its commonest word of a name.
_AGREEMENT = """
WITH named AS (
    SELECT document_id, photo_id, copy_group, unnest(coalesce(documents.pairs, readings.pairs)).name AS name
    FROM documents JOIN copies USING (photo_id) LEFT JOIN readings USING (reading_id) WHERE copies.copies > 2
), words AS (
    SELECT DISTINCT document_id, photo_id, copy_group,
           unnest(regexp_extract_all(strip_accents(lower(name)), '\\pL{2,}')) AS word
    FROM named
), shares AS (
    SELECT document_id, photo_id, count(*) OVER (PARTITION BY copy_group, word) / captions AS share FROM words
    JOIN (SELECT copy_group, count(DISTINCT document_id) AS captions FROM words GROUP BY 1) USING (copy_group)
)
SELECT document_id, photo_id, max(share) AS share FROM shares GROUP BY ALL ORDER BY photo_id
"""


def measure_agreement(workspace: Workspace) -> None:
    """Stores how far each caption agrees with the other captions of its picture. Copies must be grouped."""
    with workspace.database(readings=workspace.readings, copies=copies_table(workspace)) as database:
        _agreement(workspace).write(database.sql(_AGREEMENT).to_arrow_reader(16_384))


def is_stock_use(
    workspace: Workspace, key_range: KeyRange, document_ids: Column, person_count: Ints
) -> Bools:
    """Whether each document's names are too rare among its picture's captions to be those of its faces."""
    shares = looked_up(document_ids, _agreement(workspace).read(key_range))["share"].fill_null(1)
    return np.asarray(numbers(shares) * person_count < 0.5)


def _agreement(workspace: Workspace) -> StoredTable:
    return StoredTable(workspace.scratch / "agreement.parquet", schemas.AGREEMENT)
