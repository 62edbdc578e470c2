"""Runs a stage's batches on the workers."""

from collections.abc import Iterator
from itertools import islice

from distributed import as_completed

from wdw_core.store.stages import Stage
from wdw_tasks.cluster import Cluster
from wdw_tasks.reporting import progress

_QUEUED_FOR_A_THREAD = 3


def fan_out(cluster: Cluster, stage: Stage) -> int:
    """Does what the stage has left to do, and says how much that was."""
    total = cluster.run(stage.plan)
    if total:
        with progress(stage.title, total) as advance:
            for batch in _run_batches(cluster, stage, _batches(stage, total, cluster.threads)):
                advance(len(batch))
        cluster.run(stage.results.compact)
    return total


def _batches(stage: Stage, total: int, threads: int) -> Iterator[range]:
    """Batches shrink toward the end, so that the workers finish together."""
    start = 0
    while start < total:
        size = min(max((total - start) // (4 * threads), stage.smallest_batch), stage.largest_batch)
        yield range(start, min(start + size, total))
        start += size


def _run_batches(cluster: Cluster, stage: Stage, batches: Iterator[range]) -> Iterator[range]:
    """Yields each batch when it is done. Only a few wait at a time, however large the crawl."""
    running, finished = {}, as_completed(loop=cluster.client.loop)

    def top_up() -> None:
        for batch in islice(batches, max(0, _QUEUED_FOR_A_THREAD * cluster.threads - len(running))):
            future = cluster.submit(stage.run, batch)
            running[future] = batch
            finished.add(future)

    top_up()
    for future in finished:
        future.result()
        batch = running.pop(future)
        top_up()
        yield batch
