"""Runs a stage's batches on the workers."""

from collections.abc import Iterator
from itertools import islice

from distributed import Future, as_completed

from wdw_core.errors import WdwError
from wdw_core.ingest.stages import Stage
from wdw_tasks.cluster import Cluster, WorkersDiedError
from wdw_tasks.reporting import progress
from wdw_tasks.warming import submit_to_warm_worker

_QUEUED_FOR_A_THREAD = 3
_MOST_ATTEMPTS = 8


def fan_out(cluster: Cluster, stage: Stage) -> int:
    """Does what the stage has left to do, and says how much that was."""
    total = cluster.run(stage.plan)
    if total:
        with progress(stage.title, total) as advance:
            for batch in _run_batches(cluster, stage, _batches(stage, total, cluster.threads)):
                advance(len(batch))
        cluster.run(stage.compact)
    cluster.warm_ups.pop(type(stage), None)  # Dask would repeat it whenever its worker died.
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
    running: dict[Future[None], tuple[range, int]] = {}
    finished = as_completed(loop=cluster.client.loop)

    def start(batch: range, attempt: int) -> None:
        if batch.start == 0 and attempt == 1:  # It may be the only one.
            future = submit_to_warm_worker(cluster, type(stage), stage.run, batch)
        else:
            future = cluster.submit(stage.run, batch)
        running[future] = batch, attempt
        finished.add(future)

    for batch in islice(batches, _QUEUED_FOR_A_THREAD * cluster.threads):
        start(batch, 1)
    for future in finished:
        batch, attempt = running.pop(future)
        try:
            cluster.gather([future])
        except WorkersDiedError as error:
            # Dask's own retries see off one deadly photo. A batch may hold several.
            if attempt == _MOST_ATTEMPTS:
                raise WdwError(f"{stage.title}: {error}") from error
            start(batch, attempt + 1)
            continue
        for waiting in islice(batches, max(0, _QUEUED_FOR_A_THREAD * cluster.threads - len(running))):
            start(waiting, 1)
        yield batch
