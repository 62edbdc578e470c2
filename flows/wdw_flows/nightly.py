"""The flow that runs unattended."""

from prefect import flow

from wdw_core.errors import WdwError
from wdw_core.store.results import Summary
from wdw_flows import annotate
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
) -> Summary:
    """Harvests the feeds into the folder `crawl`, then runs on it and on any other sources."""
    sources = list(sources or ())
    if feeds:
        if not crawl:
            raise WdwError("Feeds need a `crawl` folder to be harvested into.")
        harvest_into(feeds, crawl)
        sources.append(crawl)
    if not sources:
        raise WdwError("Give feeds or sources.")
    return annotate.run.fn(
        sources, workspace, faces, learn=learn, columns=columns, workers=workers, scheduler=scheduler
    )
