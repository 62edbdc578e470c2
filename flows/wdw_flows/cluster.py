"""The user's Dask cluster, or a local one for the length of a run."""

import logging
import multiprocessing
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

import dask
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster
from distributed.utils import get_mp_context

from wdw_core.capacity import memory_limit, most_workers
from wdw_core.errors import WdwError
from wdw_tasks.cluster import Cluster

_LOCAL_SETTINGS = {
    # A task goes to whichever worker is free, or to the one that has loaded its models.
    "distributed.scheduler.work-stealing": False,
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.worker.memory.monitor-interval": "1s",
    # A worker's networks cannot be spilled to disk, so a paused worker would never resume.
    "distributed.worker.memory.pause": False,
    # Dask's own setting hands every array back to the system, and fresh pages take an eighth of the time.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 256 << 20,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 32 << 20,
    "distributed.admin.tick.interval": "500ms",
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}

_open_cluster: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


@contextmanager
def dask_cluster(
    workers: int | None = None, scheduler: str | None = None, actions: bool = False
) -> Iterator[Cluster]:
    """Inside another such block, this is that block's cluster. With `actions`, workers need more memory."""
    if cluster := _open_cluster.get():
        yield cluster
        return
    with ExitStack() as stack:
        client = _connect(scheduler) if scheduler else _local(workers, actions)
        cluster = Cluster(stack.enter_context(client))
        stack.enter_context(cluster.watched())
        stack.callback(_open_cluster.reset, _open_cluster.set(cluster))
        yield cluster


@contextmanager
def _local(workers: int | None, actions: bool) -> Iterator[Client]:
    logging.getLogger("distributed").setLevel(logging.WARNING)
    memory = memory_limit()
    workers = _worker_count(workers, memory, actions)
    # Elsewhere, system libraries do not survive a fork.
    method = "forkserver" if sys.platform == "linux" else "spawn"
    # A worker may outgrow its share while the others are small. It is restarted only near the whole limit.
    own = {
        "distributed.worker.multiprocessing-method": method,
        "distributed.worker.memory.terminate": 0.9 * workers,
    }
    with dask.config.set(_LOCAL_SETTINGS | own):
        get_mp_context()  # Its first call sets Dask's own list of imports.
        multiprocessing.set_forkserver_preload(["wdw_flows.worker_imports"])
        with (
            LocalCluster(
                n_workers=workers,
                memory_limit=memory // workers,
                threads_per_worker=1,
                host="127.0.0.1",
                # Left alone, the scheduler's web server listens on every interface.
                dashboard_address="127.0.0.1:0",
                worker_dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                # Keys made for this run: else any user of the machine could have the workers run their code.
                security=True,
                silence_logs=logging.CRITICAL,
            ) as cluster,
            Client(cluster) as client,
        ):
            _send_at_once(client, cluster.scheduler)
            yield client


def _send_at_once(client: Any, scheduler: Any) -> None:
    """Dask gathers messages for up to 10 ms, with no setting for that. A run is a long chain of steps."""
    for stream in (client.scheduler_comm, *scheduler.stream_comms.values(), *scheduler.client_comms.values()):
        stream.interval = 0


def _worker_count(asked: int | None, memory: int, actions: bool) -> int:
    count = min(asked or CPU_COUNT, most_workers(memory, actions))
    if asked and count < asked:
        print(f"Workers: {count}, not {asked}, to fit into {memory / 1e9:.1f} GB of memory", file=sys.stderr)
    return count


def _connect(scheduler: str) -> Client:
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise WdwError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    try:
        client.wait_for_workers(1, timeout=300)
    except TimeoutError as error:
        client.close()
        raise WdwError(f"The Dask scheduler at {scheduler} has had no workers for five minutes.") from error
    return client
