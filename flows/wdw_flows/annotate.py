"""The main job as Prefect flows."""

import os

from prefect import flow, get_run_logger, runtime

from wdw_core.ingest.checks import best_precision, check_has_model, checked_run
from wdw_core.ingest.stages import Look
from wdw_core.learning.loop import options_without_learning
from wdw_core.model.options import LearningOptions
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.opening import writing
from wdw_core.workspace.results import Summary
from wdw_flows.cluster import dask_cluster
from wdw_flows.history import has_run
from wdw_flows.turns import turn_at
from wdw_tasks import artifacts, reading
from wdw_tasks.cluster import Cluster
from wdw_tasks.learning import learn_in_tasks
from wdw_tasks.warming import submit_to_warm_worker

DEFAULTS = LearningOptions()


@flow(name="wdw-run", persist_result=False)
def run(
    sources: list[str],
    workspace: str,
    faces: str | None = None,
    options: LearningOptions = DEFAULTS,
    learn: bool = True,
    columns: dict[str, str] | None = None,
    skip_no_mining: bool | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    actions: bool | None = None,
) -> Summary:
    """Adds crawls to a workspace, and works out who is doing what in all that it holds."""
    with (
        checked_run(sources, workspace, faces, learn, columns, turn_at, actions) as run,
        dask_cluster(workers, scheduler, run.actions) as cluster,
    ):
        get_run_logger().info("Faces: %s, %s", run.faces, run.why)
        held = run.with_settings(lambda: _precision_for(cluster), skip_no_mining)
        if not learn:
            check_has_model(held)
        if not held.has_result:  # Otherwise readers need the old settings until the new result is in.
            held.save()
        reading.read_crawls(cluster, held, run.sources, columns)
        parsing = reading.parse_captions.submit(cluster, held)
        reading.look_at_photos(cluster, held)
        parsing.result()
        if run.actions:
            reading.see_actions(cluster, held)
            reading.embed_phrases(cluster, held)
        chosen = options if learn else options_without_learning(held, options.recognition)
        return _learn_and_report(cluster, held, chosen)


@flow(name="wdw-learn", persist_result=False)
def learn(
    workspace: str,
    options: LearningOptions = DEFAULTS,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Summary:
    """Learns afresh from the persons and pairs that a workspace holds."""
    with writing(workspace) as held, dask_cluster(workers, scheduler) as cluster:
        return _learn_and_report(cluster, held, options)


def _precision_for(cluster: Cluster) -> str:
    return cluster.gather([submit_to_warm_worker(cluster, Look, best_precision)])[0]


def _learn_and_report(cluster: Cluster, held: Workspace, options: LearningOptions | None) -> Summary:
    summary = learn_in_tasks(cluster, held, options)
    artifacts.report(cluster, held, summary, with_sheet=_may_show_faces(held))
    return summary


def _may_show_faces(held: Workspace) -> bool:
    """A sheet of named faces stays in the workspace's own Prefect database, unless the user asks for more."""
    return os.environ.get("WDW_SEND_SHEETS") == "1" or has_run(held.prefect_home, runtime.flow_run.id)
