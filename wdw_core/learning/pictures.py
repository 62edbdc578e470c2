"""Works out what each shard must know of the others: which photos are one picture, and which are stock."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from wdw_core.ingest.copies import Copies, Prints, copies_table, find_copies
from wdw_core.learning.shards import Captions, LoadedShard
from wdw_core.learning.stock_photos import FEWEST_USES, Uses, stock_uses
from wdw_core.model.arrays import Bools, Ints, owners_of
from wdw_core.pool.map_reduce import MapReduce, Spread, derived, numbered
from wdw_core.pool.shuffle import Deal
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import key_numbers, numbers, packed, table_of


@dataclass(frozen=True)
class _Marks:
    copy_group: Ints
    copies: Ints
    pictured: Bools
    """(pairs,)"""


def with_pictures(
    steps: MapReduce, loaded: Spread, prints: Spread, captions: Spread
) -> tuple[Spread, Spread]:
    """Returns the shards with their copies and stock photos marked, and each one's `copies_table`."""
    count = len(loaded)
    copies, uses = steps.map(_uses, numbered(count), prints, find_copies(steps, prints), captions, count)
    marks = steps.map(_marks, loaded, copies, steps.map(stock_uses, uses, count))
    return derived(_marked, loaded, marks), copies


def prints_table(prints: Prints, copies: pa.Table) -> pa.Table:
    """What a result keeps, so that a later run finds copies without reading descriptors."""
    edges = np.searchsorted(prints.faces.photo, np.arange(len(prints.ids) + 1))
    columns = packed(prints.faces.code), packed(prints.faces.frame.reshape(-1, 4))
    faces = pa.ListArray.from_arrays(
        edges.astype(np.int32), pa.StructArray.from_arrays(columns, ["code", "frame"])
    )
    return table_of(schemas.PRINTS, copies, fingerprint=packed(prints.fingerprints), faces=faces)


def _uses(
    number: int, prints: Prints, found: Copies, captions: Captions, shards: int
) -> tuple[pa.Table, Deal]:
    copies = copies_table(prints, found)
    rows = np.flatnonzero(numbers(copies["copies"])[captions.photo] >= FEWEST_USES)
    pictures = copies.take(captions.photo[rows])
    group, faces = key_numbers(pictures["copy_group"]), numbers(pictures["most_persons"])
    names = numbers(captions.name.take(rows))
    uses = Uses(np.full(len(rows), number), captions.document[rows], group, faces, names)
    return copies, Deal(uses, group % shards, shards)


def _marks(loaded: LoadedShard, copies: pa.Table, stock: Ints) -> _Marks:
    documents, pictures = loaded.shard.documents, copies.take(loaded.photo)
    pictured = loaded.shard.pairs.pictured & ~np.isin(documents.key, stock)[owners_of(documents.pair_count)]
    return _Marks(key_numbers(pictures["copy_group"]), numbers(pictures["copies"]), pictured)


def _marked(loaded: LoadedShard, marks: _Marks) -> LoadedShard:
    shard = loaded.shard
    documents = replace(shard.documents, copy_group=marks.copy_group, copies=marks.copies)
    pairs = replace(shard.pairs, pictured=marks.pictured)
    return replace(loaded, shard=replace(shard, documents=documents, pairs=pairs))
