"""The main job as Prefect flows."""

from dataclasses import replace

from prefect import flow, get_run_logger

from wdw_core.captions import pairs
from wdw_core.model.options import CUES, METHODS, LearningOptions
from wdw_core.sources.crawls import check_usable, locate
from wdw_core.store.choices import best_precision, choose_faces
from wdw_core.store.results import Summary
from wdw_core.store.workspace import Workspace
from wdw_core.vision import options as vision
from wdw_flows.cluster import dask_cluster
from wdw_tasks import learning, reading
from wdw_tasks.cluster import Cluster
from wdw_tasks.reporting import bar


@flow(name="wdw-run", persist_result=False)
def run(
    sources: list[str],
    workspace: str,
    faces: str | None = None,
    method: str = METHODS[0],
    cues: tuple[str, ...] = CUES,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Summary:
    """Adds crawls to a workspace, and works out who is doing what in all that it holds."""
    options = LearningOptions(method, cues)
    sources = list(dict.fromkeys(map(locate, sources)))
    for source in sources:
        check_usable(source)
    with Workspace.writing(workspace, create=True) as store, dask_cluster(workers, scheduler) as cluster:
        store = _settle(cluster, store, faces)
        reading.read_crawls(cluster, store, sources)
        reading.parse_captions(cluster, store)
        reading.look_at_photos(cluster, store)
        return _learn(cluster, store, options)


@flow(name="wdw-learn", persist_result=False)
def learn(
    workspace: str,
    method: str = METHODS[0],
    cues: tuple[str, ...] = CUES,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Summary:
    """Learns afresh from the persons and pairs that a workspace holds."""
    options = LearningOptions(method, cues)
    with Workspace.writing(workspace) as store, dask_cluster(workers, scheduler) as cluster:
        return _learn(cluster, store, options)


def _settle(cluster: Cluster, store: Workspace, asked: str | None) -> Workspace:
    """Fixes the models that this run's results are keyed by."""
    faces, why = choose_faces(asked, store.settings.faces)
    get_run_logger().info("Faces: %s, %s", faces, why)
    precision = store.settings.precision or cluster.run(best_precision)
    return store.save(
        replace(
            store.settings,
            faces=faces,
            precision=precision,
            vision_version=vision.VERSION,
            parser_version=pairs.VERSION,
        )
    )


def _learn(cluster: Cluster, store: Workspace, options: LearningOptions) -> Summary:
    spans = learning.plan(cluster, store)
    state = learning.start_learning(cluster, store, spans, options)
    with bar("Learning", None, unit=" iterations") as shown:
        while not state.is_finished:
            learning.iterate(state, len(state.history) + 1)
            shown.update()
    return learning.write_result(cluster, store, spans, state, options)
