"""Gives each photo its likeliest topic or label, shard by shard, and writes these as one table."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from wdw_core.bags.storage.collection import Collection
from wdw_core.bags.storage.quantisation import StoredWords
from wdw_core.bags.words import Bag
from wdw_core.model.arrays import Floats, Ints
from wdw_core.pool import Pool
from wdw_core.workspace.outputs import Output
from wdw_core.workspace.spans import KeyRange
from wdw_core.workspace.tables import StoredTable

_ROWS_A_BATCH = 100_000

Predictor = Callable[[list[Bag]], Floats]
"""Returns probabilities: (photos, classes)."""


def predict(
    pool: Pool, words: StoredWords, schema: pa.Schema, model: Predictor, classes: Sequence[object]
) -> list[int]:
    """Stores each photo's likeliest class for `write_predictions`. Returns the number of photos in each."""
    sizes = [pool.submit(_predict_shard, words, schema, model, classes, span) for span in words.shards()]
    return np.sum(pool.gather(sizes), axis=0).tolist()


def write_predictions(
    collection: Collection, schema: pa.Schema, target: Path | Output, each_photo_once: bool = False
) -> Path:
    """Writes a row for each file, or for each photo under its first name. Returns the table's path."""
    distinct = "photo_id" if each_photo_once else "photo_id, file_name"
    with collection.database(predictions=collection.predictions(schema)) as database:
        batches = database.sql(
            f"SELECT DISTINCT ON ({distinct}) {', '.join(schema.names)}"
            " FROM predictions JOIN documents USING (photo_id) ORDER BY file_name, photo_id"
        ).to_arrow_reader(_ROWS_A_BATCH)
        if isinstance(target, Path):
            StoredTable(target, schema).write(batches)
            return target
        with target.writing_table(schema) as writer:
            for batch in batches:
                writer.write_batch(batch.cast(schema))
        return target.path


def _predict_shard(
    words: StoredWords, schema: pa.Schema, model: Predictor, classes: Sequence[object], span: KeyRange
) -> Ints:
    bags = words.read(words.collection.store.documents.read(span, ["photo_id"])["photo_id"].to_pylist())
    chances, table = model(list(bags.values())), words.collection.predictions(schema)
    best = chances.argmax(axis=1)
    table.append(pa.table([list(bags), [classes[n] for n in best], chances.max(axis=1)], schema=table.schema))
    return np.bincount(best, minlength=len(classes))
