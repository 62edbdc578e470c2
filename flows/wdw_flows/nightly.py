"""The flow that runs unattended."""

from prefect import State, flow
from prefect.states import Completed

from wdw_core.errors import WdwError
from wdw_core.model.options import LearningOptions
from wdw_core.workspace.results import Summary
from wdw_flows import annotate
from wdw_flows.turns import AlreadyWaitingError, turn_at
from wdw_tasks.harvesting import harvest_into


@flow(name="wdw-nightly", persist_result=False)
def nightly(
    workspace: str,
    feeds: list[str] | None = None,
    crawl: str | None = None,
    sources: list[str] | None = None,
    faces: str | None = None,
    learn: bool = True,
    columns: dict[str, str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    options: LearningOptions = annotate.DEFAULTS,
    actions: bool | None = None,
) -> Summary | State:
    """Harvests the feeds into the folder `crawl`, then runs on it and on any other sources."""
    if feeds and not crawl:
        raise WdwError("Feeds need a `crawl` folder to be harvested into.")
    if not feeds and not sources:
        raise WdwError("Give feeds or sources.")
    sources = list(sources or ())
    try:
        with turn_at(workspace, merge_scheduled=True):
            if feeds and crawl:
                harvest_into(feeds, crawl)
                sources.append(crawl)
            return annotate.run.fn(
                sources,
                workspace,
                faces,
                options,
                learn,
                columns,
                workers=workers,
                scheduler=scheduler,
                actions=actions,
            )
    except AlreadyWaitingError as reason:
        return Completed(name="Skipped", message=str(reason))
