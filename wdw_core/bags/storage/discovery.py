"""Discovers a collection's topics on a bounded sample, and gives every photo one by folding in."""

from dataclasses import dataclass
from pathlib import Path

from wdw_core.bags import topics
from wdw_core.bags.storage import schemas
from wdw_core.bags.storage.collection import Collection
from wdw_core.bags.storage.predictions import predict, write_predictions
from wdw_core.bags.storage.quantisation import StoredWords
from wdw_core.bags.topics import TopicModel
from wdw_core.errors import WdwError
from wdw_core.pool import Pool
from wdw_core.workspace.outputs import Output

_MOST_LEARNED_FROM = 5000


@dataclass(frozen=True)
class FoundTopics:
    photos: list[int]
    """The number of photos in each topic."""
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
    return predict(pool, words, schemas.TOPICS, model.mixtures, range(len(model.topics)))


def write_topics(collection: Collection, output: Output | None) -> Path:
    """Writes the workspace's table, and the user's if there is one. Returns the path of the last."""
    # Readers of the workspace's own table join it on the photo.
    table = write_predictions(collection, schemas.TOPICS, collection.store.topics, not collection.source)
    return write_predictions(collection, schemas.TOPICS, output) if output else table
