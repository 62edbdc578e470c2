"""A collection's topics: learned on a bounded sample, and given to every photo by folding in."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wdw_core.bags import topics
from wdw_core.bags.storage import schemas
from wdw_core.bags.storage.collection import Collection
from wdw_core.bags.storage.words import StoredWords
from wdw_core.bags.topics import TopicModel
from wdw_core.errors import WdwError
from wdw_core.model.arrays import Ints
from wdw_core.pool import Pool
from wdw_core.workspace.outputs import Output
from wdw_core.workspace.tables import KeyRange

_MOST_LEARNED_FROM = 5000


@dataclass(frozen=True)
class FoundTopics:
    photos: list[int]
    """In each topic."""
    table: Path
    pictures: Path
    skipped: Path


def learn_topics(pool: Pool, words: StoredWords, topic_count: int, doublets: bool) -> TopicModel:
    [photos] = pool.gather([pool.submit(words.count)])
    if photos < topic_count:
        raise WdwError(
            f"{topic_count} topics are more than the {photos} different usable photos of {words.collection}. "
            "Ask for fewer with --topics."
        )
    bags = pool.submit(words.sample, _MOST_LEARNED_FROM)
    restarts = [
        pool.submit(topics.fit_topics, bags, words.vocabulary.size, topic_count, seed)
        for seed in range(topics.RESTARTS)
    ]
    model = pool.submit(topics.likeliest, restarts)
    [learned] = pool.gather([pool.submit(topics.with_doublets, bags, model) if doublets else model])
    return learned


def assign_topics(pool: Pool, words: StoredWords, model: TopicModel) -> list[int]:
    """Decides each photo's topic, and counts the photos of each."""
    sizes = pool.gather([pool.submit(_assign_shard, words, model, span) for span in words.shards()])
    return np.sum(sizes, axis=0).tolist()


def write_topics(collection: Collection, output: Output | None) -> Path:
    """Says where the table is: in `output`, or else in the workspace."""
    table = collection.store.topics
    # Readers of the workspace's own table join it on the photo.
    collection.write_verdicts(schemas.TOPICS, table, each_photo_once=collection.source is None)
    if output:
        collection.export_verdicts(schemas.TOPICS, output)
    return output.path if output else table


def _assign_shard(words: StoredWords, model: TopicModel, span: KeyRange) -> Ints:
    bags = words.read(words.collection.photo_ids(span))
    mixtures = model.mixtures(list(bags.values()))
    words.collection.verdicts(schemas.TOPICS).append(
        [
            {"photo_id": photo_id, "topic": mixture.argmax(), "probability": mixture.max()}
            for photo_id, mixture in zip(bags, mixtures, strict=True)
        ]
    )
    return np.bincount(mixtures.argmax(axis=1), minlength=len(model.topics))
