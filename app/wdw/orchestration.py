"""What a command sets up around a flow."""

import gc
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wdw_core.workspace.layout import Workspace


@contextmanager
def orchestrated(workspace: "Workspace", workers: int | None, scheduler: str | None) -> Iterator[None]:
    """A Prefect server and a Dask cluster. The server takes longest, so all else starts behind it."""
    # The terminal has progress bars and plain errors; Prefect's UI has the logs.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    from wdw_flows.local_server import local_server

    with ExitStack() as stack:
        local = None
        if not os.environ.get("PREFECT_API_URL"):
            local = stack.enter_context(local_server(workspace.prefect_home))
        with _without_collecting():
            from wdw_flows.cluster import dask_cluster

            stack.enter_context(dask_cluster(workers, scheduler))
            from wdw_flows import annotate  # noqa: F401
            from wdw_flows.server import using_server
        with using_server(local):
            yield


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Imports make millions of objects and free none."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
