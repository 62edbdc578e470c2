"""A collection's vocabulary: learned from a bounded sample, and reused while that sample is typical."""

import functools
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wdw_core.bags import sift, words
from wdw_core.bags.storage import schemas
from wdw_core.bags.storage.collection import Collection
from wdw_core.errors import Reason, UnusableError, WdwError
from wdw_core.ingest.photos import read_known_photo
from wdw_core.ingest.stages import NEW_PHOTOS, PhotoStage
from wdw_core.keys import key_of, key_of_bytes, number_of
from wdw_core.model.arrays import Floats
from wdw_core.vision.decode import decode_at_least
from wdw_core.workspace.columns import looked_up, numbers, vectors
from wdw_core.workspace.rows import Row
from wdw_core.workspace.tables import Parts, write_table

_FILE = "vocabulary.parquet"


@dataclass(frozen=True)
class Vocabulary:
    path: Path
    key: str
    size: int

    @property
    def words_folder(self) -> str:
        """The name, in any collection's home, of the table of these words."""
        return f"words-{self.key}"


@functools.lru_cache(maxsize=1)
def centres_of(vocabulary: Vocabulary) -> Floats:
    return numbers(pc.list_flatten(pq.read_table(vocabulary.path)["centre"])).reshape(-1, sift.WIDTH)


def patches_of(item: Row) -> sift.Patches:
    data = read_known_photo(item["key"], item["locations"])
    patches = sift.describe(decode_at_least(data, sift.DECODED_SIDE).image)
    if not len(patches.places):
        raise UnusableError(Reason.BLANK_PHOTO, "it is blank: no edges to make visual words of")
    return patches


class SamplePatches(PhotoStage):
    title = "Sampling patches"
    smallest_batch, largest_batch = 16, 64
    # Ids are hashes, so the first are a fair sample.
    wanted = f"FROM ({NEW_PHOTOS}) ORDER BY key LIMIT {words.SAMPLED_PHOTOS}"

    @property
    def results(self) -> Parts:
        return Parts(self.workspace.scratch / "samples", schemas.SAMPLES)

    def work_on(self, item: Row) -> Row:
        sample = words.sampled(patches_of(item).descriptors, number_of(item["key"]))
        return {"descriptors": sample.astype(np.float16).ravel()}


def kept_vocabulary(collection: Collection) -> Vocabulary | None:
    """Returns the stored vocabulary if it was learned from most of the photos that would be sampled now."""
    path = collection.home / _FILE
    if not path.exists():
        return None
    about, sample = _about(path), _sampled_ids(collection)
    still_fits = about["version"] == words.VERSION and 2 * len({*sample} & {*about["photos"]}) > len(sample)
    return _stored(path) if still_fits else None


def learn_vocabulary(collection: Collection) -> Vocabulary:
    """Clusters the descriptors that `SamplePatches` has stored. Deletes the last vocabulary's words."""
    results, photo_ids = SamplePatches(collection.store).results, _sampled_ids(collection)
    sample = pc.list_flatten(looked_up(pa.array(photo_ids, pa.string()), results.read())["descriptors"])
    if not len(sample):
        details = collection.store.failures(results).read().sort_by("key")["detail"].to_pylist()
        cause = f". The first: {details[0]}" if details else ""
        raise WdwError(f"{collection} has no usable photo{cause}")
    centres = words.learn_vocabulary(numbers(sample).reshape(-1, sift.WIDTH))
    key = key_of(words.VERSION, key_of_bytes(centres.tobytes()))[:12]
    about = {"about": json.dumps({"key": key, "version": words.VERSION, "photos": photo_ids})}
    path = collection.home / _FILE
    write_table(pa.table([vectors(centres)], schema=schemas.VOCABULARY.with_metadata(about)), path)
    _delete_orphaned_words(collection.home.parent)
    return _stored(path)


def _sampled_ids(collection: Collection) -> list[str]:
    with collection.database() as database:
        first = database.sql("SELECT DISTINCT photo_id FROM documents ORDER BY 1").limit(words.SAMPLED_PHOTOS)
        return [photo_id for (photo_id,) in first.fetchall()]


def _about(path: Path) -> Row:
    return json.loads(pq.read_schema(path).metadata[b"about"])


def _stored(path: Path) -> Vocabulary:
    return Vocabulary(path, _about(path)["key"], pq.read_metadata(path).num_rows)


def _delete_orphaned_words(bags: Path) -> None:
    in_use = tuple(_stored(path).words_folder for path in bags.glob(f"*/{_FILE}"))
    for folder in bags.glob("*/words-*"):
        if not folder.name.startswith(in_use):
            shutil.rmtree(folder)
