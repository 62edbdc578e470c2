"""Finds stock photos: one picture under captions that name more people than it can show."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from wdw_core.model.arrays import Columns, Ints, Texts
from wdw_core.pool.shuffle import Deal
from wdw_core.text.spellings import full_words, sound
from wdw_core.workspace.columns import mapped, numbers
from wdw_core.workspace.sql import reader

FEWEST_USES = 3

# A name's last sound is its surname's.
_STOCK_USES = """
WITH crowded AS (
    SELECT copy_group, count(DISTINCT document) AS captions, any_value(most_persons) AS faces
    FROM named GROUP BY copy_group HAVING count(DISTINCT sounds[-1]) > faces
), words AS (
    SELECT DISTINCT document, shard, copy_group, unnest(sounds) AS word FROM named
), shares AS (
    SELECT document, shard, faces, count(*) OVER (PARTITION BY copy_group, word) / captions AS share
    FROM words JOIN crowded USING (copy_group)
)
SELECT document, shard FROM shares GROUP BY ALL HAVING max(share * faces) < 0.5
"""


@dataclass(frozen=True)
class Uses(Columns):
    """One row for each name in the captions of pictures that have `FEWEST_USES` documents or more."""

    shard: Ints
    document: Ints
    """The document's key."""
    copy_group: Ints
    most_persons: Ints
    """The faces of the picture's fullest crop."""
    name: Texts


def stock_uses(uses: Uses, shards: int) -> Deal:
    """Deals out the keys of the documents whose names are too rare among their picture's captions.

    Words are compared by sound, so that transliterations agree. `uses` has all the uses of its pictures.
    """
    if not len(uses.name):
        return Deal(uses.document, uses.shard, shards)
    named = pa.table(vars(uses))
    sounds = mapped(named["name"], lambda name: [*map(sound, full_words(name))], pa.list_(pa.string()))
    with reader(named=named.append_column("sounds", sounds)) as database:
        found = database.sql(_STOCK_USES).to_arrow_table()
    return Deal(numbers(found["document"]).astype(np.int64), numbers(found["shard"]), shards)
