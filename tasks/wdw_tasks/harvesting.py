"""From feeds to a crawl."""

from pathlib import Path

from prefect import get_run_logger
from prefect.artifacts import create_table_artifact

from wdw_core.sources.harvest import harvest
from wdw_tasks.reporting import step


@step("harvest")
def harvest_into(feeds: list[str], crawl: str) -> None:
    summary = harvest(feeds, Path(crawl))
    get_run_logger().info(
        "%d pages and %d photos are new; the crawl has %d rows", summary.pages, summary.photos, summary.rows
    )
    if summary.skipped:
        rows = [{"reason": str(reason), "rows": count} for reason, count in summary.skipped.items()]
        create_table_artifact(
            rows, "not-harvested", f"What the harvest left; {summary.skipped_file} names each"
        )
