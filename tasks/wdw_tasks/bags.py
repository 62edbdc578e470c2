"""The Prefect tasks that turn photos into visual words, and those into topics and labels."""

from pathlib import Path

from prefect import get_run_logger
from prefect.artifacts import create_table_artifact

from wdw_core.bags.storage import classifier, discovery, examples, pictures, vocabulary
from wdw_core.bags.storage.collection import Collection
from wdw_core.bags.storage.quantisation import StoredWords
from wdw_core.bags.topics import TopicModel
from wdw_core.workspace.outputs import Output
from wdw_tasks.cluster import Cluster
from wdw_tasks.fan_out import fan_out
from wdw_tasks.reporting import step


@step("learn vocabulary")
def find_vocabulary(cluster: Cluster, collection: Collection, afresh: bool) -> vocabulary.Vocabulary:
    if not afresh and (kept := cluster.run(vocabulary.kept_vocabulary, collection)):
        return kept
    fan_out(cluster, vocabulary.SamplePatches(collection.store))
    return cluster.run(vocabulary.learn_vocabulary, collection)


@step("find visual words")
def find_words(cluster: Cluster, collection: Collection, known: vocabulary.Vocabulary) -> StoredWords:
    words = StoredWords(collection, known)
    get_run_logger().info("Looked at %d new photos", fan_out(cluster, words.stage))
    cluster.run(words.write_skipped)
    return words


@step("learn topics")
def learn_topics(cluster: Cluster, words: StoredWords, topic_count: int, doublets: bool) -> TopicModel:
    model = discovery.learn_topics(cluster, words, topic_count, doublets)
    get_run_logger().info("Log-likelihood %.4f a word", model.log_likelihood)
    return model


@step("write topics")
def write_topics(
    cluster: Cluster, words: StoredWords, model: TopicModel, output: Output | None, sheets: dict[str, Output]
) -> discovery.FoundTopics:
    sizes = discovery.assign_topics(cluster, words, model)
    table = discovery.write_topics(words.collection, output)
    folder = pictures.draw_topics(cluster, words, model, sheets)
    rows = [{"topic": topic, "photos": size} for topic, size in enumerate(sizes)]
    create_table_artifact(rows, "topics", f"The topics of {words.collection}")
    return discovery.FoundTopics(sizes, table, folder, words.collection.skipped.path)


@step("train naive Bayes")
def train(cluster: Cluster, words: StoredWords, classes: list[str]) -> classifier.Classifier:
    trained = classifier.train(cluster, cluster.run(examples.list_examples, words, classes))
    rows = [
        {"true/predicted": name, **dict(zip(classes, row, strict=True))}
        for name, row in zip(classes, trained.confusion.tolist(), strict=True)
    ]
    create_table_artifact(rows, "confusion", f"Cross-validated accuracy {trained.accuracy:.3f}")
    return trained


@step("write labels")
def write_labels(
    cluster: Cluster, words: StoredWords, trained: classifier.Classifier, output: Output | None
) -> tuple[list[int], Path]:
    """Returns the number of photos with each label, and the table's path."""
    return classifier.label_photos(cluster, words, trained), classifier.write_labels(words.collection, output)
