"""The main job as Prefect flows."""

import os
from dataclasses import replace

from prefect import flow, get_run_logger, runtime

from wdw_core.captions import pairs
from wdw_core.model.options import LearningOptions
from wdw_core.sources.crawls import check_usable, locate
from wdw_core.store import results
from wdw_core.store.choices import best_precision, choose_faces
from wdw_core.store.results import Summary
from wdw_core.store.workspace import Workspace
from wdw_core.vision import options as vision
from wdw_flows.cluster import dask_cluster
from wdw_flows.history import has_run
from wdw_flows.turns import turn_at
from wdw_tasks import artifacts, learning, reading
from wdw_tasks.cluster import Cluster
from wdw_tasks.reporting import bar

_DEFAULTS = LearningOptions()


@flow(name="wdw-run", persist_result=False)
def run(
    sources: list[str],
    workspace: str,
    faces: str | None = None,
    options: LearningOptions = _DEFAULTS,
    learn: bool = True,
    columns: dict[str, str] | None = None,
    skip_no_mining: bool | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Summary:
    """Adds crawls to a workspace, and works out who is doing what in all that it holds."""
    sources = list(dict.fromkeys(map(locate, sources)))
    for source in sources:
        check_usable(source, columns)
    with turn_at(workspace) as store, dask_cluster(workers, scheduler) as cluster:
        store = _settled(cluster, store, faces, skip_no_mining)
        if not learn:
            results.reusable(store, results.current_result(store) if results.has_result(store) else None)
        if not results.has_result(store):  # Else readers need the old settings until the new result is in.
            store.save()
        reading.read_crawls(cluster, store, sources, columns)
        parsing = reading.parse_captions.submit(cluster, store)
        reading.look_at_photos(cluster, store)
        parsing.result()
        return _label(cluster, store, options if learn else None)


@flow(name="wdw-learn", persist_result=False)
def learn(
    workspace: str,
    options: LearningOptions = _DEFAULTS,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Summary:
    """Learns afresh from the persons and pairs that a workspace holds."""
    with Workspace.writing(workspace) as store, dask_cluster(workers, scheduler) as cluster:
        return _label(cluster, store, options)


def _settled(cluster: Cluster, store: Workspace, asked: str | None, skip_no_mining: bool | None) -> Workspace:
    """With the models that this run's results are keyed by."""
    faces, why = choose_faces(asked, store.settings.faces)
    get_run_logger().info("Faces: %s, %s", faces, why)
    settings = replace(
        store.settings,
        faces=faces,
        precision=store.settings.precision or cluster.run(best_precision),
        vision_version=vision.VERSION,
        parser_version=pairs.VERSION,
        skips_no_mining=store.settings.skips_no_mining if skip_no_mining is None else skip_no_mining,
    )
    return replace(store, settings=settings)


def _label(cluster: Cluster, store: Workspace, options: LearningOptions | None) -> Summary:
    summary = None
    while summary is None:
        labelling = learning.start(cluster, store, options)
        if state := labelling.learning:
            with bar("Learning", None, unit=" iterations") as shown:
                while not state.is_finished:
                    learning.iterate(state, len(state.history) + 1)
                    shown.update()
        summary = learning.write_result(cluster, labelling)
    artifacts.report(cluster, store, summary, with_sheet=_may_show_faces(store))
    return summary


def _may_show_faces(store: Workspace) -> bool:
    """A sheet of named faces stays in the workspace's own Prefect database, unless the user asks for more."""
    return os.environ.get("WDW_SEND_SHEETS") == "1" or has_run(store.prefect_home, runtime.flow_run.id)
