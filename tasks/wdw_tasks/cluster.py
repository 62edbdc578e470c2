"""Dask as the library's pool."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from distributed import Client, Future, KilledWorker

from wdw_core.errors import WdwError
from wdw_core.pool import Handle


class WorkersDiedError(WdwError):
    """One piece of work killed every worker that tried it."""


class Cluster:
    """Submits work to Dask, and hides the client and futures from Prefect, which would inspect them."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.warm_ups: dict[type, Handle] = {}
        """By stage, the task that has loaded its models into one of the workers."""
        self._why_cancelled = "The connection to the Dask scheduler was lost, or it cancelled the work."

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Handle:
        with self._plain_errors():
            return self.client.submit(function, *arguments, pure=False)

    def gather(self, handles: list[Handle], /) -> list[Any]:
        with self._plain_errors():
            return list(self.client.gather(handles))

    def run(self, function: Callable[..., Any], /, *arguments: Any) -> Any:
        return self.gather([self.submit(function, *arguments)])[0]

    @property
    def threads(self) -> int:
        return max(1, sum(self.client.nthreads().values()))

    @contextmanager
    def watched(self, patience: float = 120) -> Iterator[None]:
        """Cancels work that no worker could start for `patience` seconds. Dask would wait for ever."""
        done = threading.Event()

        def watch() -> None:
            last_healthy = time.monotonic()
            while not done.wait(patience / 20):
                # If the scheduler has gone, the client cancels the work itself.
                with suppress(Exception):
                    if not (obstacle := self._obstacle()):
                        last_healthy = time.monotonic()
                    elif time.monotonic() - last_healthy > patience:
                        self._why_cancelled = f"No work was done for {patience:g} seconds: {obstacle}"
                        self.client.cancel([Future(key, self.client) for key in list(self.client.futures)])

        threading.Thread(target=watch, name="cluster watch", daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _obstacle(self) -> str | None:
        """Why the cluster stands still, if it does."""
        workers = self.client.scheduler_info(n_workers=-1)["workers"]
        if not workers:
            return "the Dask cluster has no workers left."
        paused = {address for address, worker in workers.items() if worker["status"] == "paused"}
        assigned = {address for address, tasks in self.client.processing().items() if tasks}
        # A paused worker still finishes the task that it has begun.
        is_executing = any(workers[address]["metrics"]["task_counts"].get("executing") for address in paused)
        if is_executing or assigned - paused or not (assigned or paused == set(workers)):
            return None
        return (
            f"Dask has paused {len(paused)} of {len(workers)} workers for lack of memory. "
            "Start fewer workers, with at least 1 GB each."
        )

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise WorkersDiedError("The workers keep dying. If memory is short, use fewer.") from error
        except CancelledError as error:
            raise WdwError(self._why_cancelled) from error
