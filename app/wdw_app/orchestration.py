"""What a command sets up around a flow."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wdw_core.store.workspace import Workspace


@contextmanager
def orchestrated(workspace: "Workspace", workers: int | None, scheduler: str | None) -> Iterator[None]:
    """A Prefect server and a Dask cluster, started side by side."""
    # The terminal has progress bars and plain errors; Prefect's UI has the logs.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    from wdw_flows.server import server_for_a_run

    with server_for_a_run(workspace.prefect_home) as wait_for_server:
        from wdw_flows.cluster import dask_cluster

        with dask_cluster(workers, scheduler):
            wait_for_server()
            yield
