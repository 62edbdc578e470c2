"""Visual topics and classes as Prefect flows."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from prefect import flow

from wdw_core.bags.options import DEFAULT_TOPICS
from wdw_core.bags.storage.checks import check_classify, check_topics
from wdw_core.bags.storage.classifier import Classified
from wdw_core.bags.storage.collection import collection_of
from wdw_core.bags.storage.discovery import FoundTopics
from wdw_core.bags.storage.quantisation import StoredWords
from wdw_core.bags.storage.vocabulary import Vocabulary
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.opening import writing
from wdw_flows.cluster import dask_cluster
from wdw_tasks import bags, reading
from wdw_tasks.cluster import Cluster


@flow(name="wdw-topics", persist_result=False)
def topics(
    workspace: str,
    folder: str | None = None,
    topic_count: int = DEFAULT_TOPICS,
    doublets: bool = False,
    output: Path | None = None,
    pictures: Path | None = None,
    new_vocabulary: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> FoundTopics:
    """Finds the visual topics of a folder, or of the workspace's own photos."""
    folder, table, sheets = check_topics(Path(workspace), folder, topic_count, output, pictures)
    with (
        writing(workspace, create=folder is not None) as store,
        dask_cluster(workers, scheduler) as cluster,
        _words(cluster, store, folder, afresh=new_vocabulary) as words,
    ):
        model = bags.learn_topics(cluster, words, topic_count, doublets)
        return bags.write_topics(cluster, words, model, table, sheets)


@flow(name="wdw-classify", persist_result=False)
def classify(
    workspace: str,
    folder: str | None = None,
    train: str | None = None,
    output: Path | None = None,
    new_vocabulary: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Classified:
    """Labels a folder or the workspace's own photos, trained on `train` or on the workspace's verbs."""
    folder, labels, train, classes = check_classify(Path(workspace), folder, train, output)
    with (
        writing(workspace, create=folder is not None) as store,
        dask_cluster(workers, scheduler) as cluster,
        _words(cluster, store, train, afresh=new_vocabulary) as taught,
        nullcontext(taught)
        if folder == train
        else _words(cluster, store, folder, taught.vocabulary) as words,
    ):
        trained = bags.train(cluster, taught, classes)
        photos, table = bags.write_labels(cluster, words, trained, labels)
    skipped = dict.fromkeys(each.collection.skipped.path for each in (taught, words))
    return Classified(trained, photos, table, list(skipped))


@contextmanager
def _words(
    cluster: Cluster,
    store: Workspace,
    source: str | None,
    vocabulary: Vocabulary | None = None,
    afresh: bool = False,
) -> Iterator[StoredWords]:
    """Reads the photos and finds their words. With no vocabulary given, they get their own."""
    with collection_of(store, source) as collection:
        if source:
            reading.read_crawls(cluster, collection.store, [source])
        vocabulary = vocabulary or bags.find_vocabulary(cluster, collection, afresh)
        yield bags.find_words(cluster, collection, vocabulary)
