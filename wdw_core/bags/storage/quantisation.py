"""Quantises each photo's patches to visual words, stores them with their places, and reads them back."""

import math
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.bags import kmeans
from wdw_core.bags.storage import schemas
from wdw_core.bags.storage.collection import Collection
from wdw_core.bags.storage.vocabulary import Vocabulary, centres_of, patches_of
from wdw_core.bags.words import Bag
from wdw_core.ingest.stages import NEW_PHOTOS, PhotoStage
from wdw_core.workspace.columns import looked_up, numbers
from wdw_core.workspace.rows import Row
from wdw_core.workspace.spans import KeyRange, key_ranges
from wdw_core.workspace.tables import Parts, is_among

_PHOTOS_A_SHARD = 2000

_WITH_WORDS = "SELECT DISTINCT photo_id FROM documents SEMI JOIN done USING (photo_id)"
_SKIPPED = """
SELECT DISTINCT file_name, reason, detail, source FROM documents JOIN failures ON key = photo_id
UNION ALL FROM unread ORDER BY ALL
"""


@dataclass(frozen=True)
class FindWords(PhotoStage):
    stored: Parts
    vocabulary: Vocabulary

    title = "Finding visual words"
    smallest_batch, largest_batch = 16, 256
    wanted = NEW_PHOTOS

    @property
    def results(self) -> Parts:
        return self.stored

    def work_on(self, item: Row) -> Row:
        patches = patches_of(item)
        words = kmeans.nearest(patches.descriptors, centres_of(self.vocabulary))
        x, y = np.ascontiguousarray(patches.places.T, np.float16)
        return {"words": words.astype(np.int16), "x": x, "y": y}


@dataclass(frozen=True)
class StoredWords:
    """A collection's photos as bags of words. The vocabulary may be that of another collection."""

    collection: Collection
    vocabulary: Vocabulary

    @property
    def stored(self) -> Parts:
        return Parts(self.collection.home / self.vocabulary.words_folder, schemas.WORDS)

    @property
    def stage(self) -> FindWords:
        return FindWords(self.collection.store, self.stored, self.vocabulary)

    def count(self) -> int:
        """Counts the photos that have words."""
        with self.collection.database(done=self.stored.keys()) as database:
            return len(database.sql(_WITH_WORDS))

    def shards(self) -> list[KeyRange]:
        return key_ranges(max(1, math.ceil(self.count() / _PHOTOS_A_SHARD)))

    def read(self, photo_ids: list[str]) -> dict[str, Bag]:
        """Returns the bags of those photos that have one, in the order of their ids."""
        if not (ids := sorted(set(photo_ids))):
            return {}
        column = pc.field("photo_id")  # Its range lets whole row groups be skipped.
        wanted = (column >= ids[0]) & (column <= ids[-1]) & is_among("photo_id", ids)
        rows = looked_up(pa.array(ids), self.stored.dataset().to_table(filter=wanted)).drop_null()
        return {
            photo_id.as_py(): Bag(numbers(words.values), np.stack([numbers(x.values), numbers(y.values)], 1))
            for photo_id, words, x, y in zip(*rows.columns, strict=True)
        }

    def sample(self, most: int) -> list[Bag]:
        with self.collection.database(done=self.stored.keys()) as database:
            first = database.sql(_WITH_WORDS).order("photo_id").limit(most).to_arrow_table()
        return list(self.read(first["photo_id"].to_pylist()).values())

    def write_skipped(self) -> None:
        """Lists the files that gave no words. `wdw run` has already listed the workspace's unread files."""
        collection, store = self.collection, self.collection.store
        unread = store.unread if collection.source else store.unread.schema.empty_table()
        with collection.database(failures=store.failures(self.stored), unread=unread) as database:
            collection.skipped.write(database.sql(_SKIPPED).to_arrow_reader())
