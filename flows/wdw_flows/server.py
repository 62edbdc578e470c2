"""The user's Prefect server, or a local one for as long as it is needed."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterDeploymentId, FlowRunFilterState
from prefect.events.worker import EventsWorker
from prefect.exceptions import ObjectNotFound
from prefect.logging.handlers import APILogWorker
from prefect.settings import (
    PREFECT_API_AUTH_STRING,
    PREFECT_API_URL,
    PREFECT_CLIENT_CSRF_SUPPORT_ENABLED,
    PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED,
    get_current_settings,
    temporary_settings,
)
from prefect.states import Crashed

from wdw_core.access import with_secret
from wdw_core.errors import WdwError
from wdw_flows.local_server import LocalServer, local_server
from wdw_tasks.reporting import last_task_run

_MOST_SECONDS_TO_RECORD = 10


@contextmanager
def using_server(local: LocalServer | None) -> Iterator[None]:
    """The server of the user's Prefect profile or environment, if they name one, and else the local one."""
    if get_current_settings().api.url or not local:
        _check_users_server()
        yield
        return
    local.wait()
    with local.watched(), _as_client_of(local):
        # The caller holds the workspace, so no other command's run can be going on.
        close_killed_runs(FlowRunFilterDeploymentId(is_null_=True))
        try:
            yield
        finally:
            _wait_until_recorded()


@contextmanager
def server_with_ui(home: Path, port: int) -> Iterator[str]:
    """Yields the address of the UI. SIGTERM ends the block, and then the process with status 0."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    settings = get_current_settings()
    if settings.api.url:
        _check_users_server()
        try:
            yield settings.ui_url or settings.api.url
        except Exception:
            _check_users_server()  # If Prefect gave up on the server, this says so in one line.
            raise
        return
    password = settings.api.auth_string.get_secret_value() if settings.api.auth_string else None
    with local_server(home, port, password) as server, _as_client_of(server):
        server.wait()
        with server.watched():
            yield with_secret(server.api_url.removesuffix("api"), server.secret)


def _as_client_of(server: LocalServer) -> AbstractContextManager[object]:
    """The server is of this same Prefect, and has its secret in place of CSRF tokens. So neither is asked."""
    return temporary_settings(
        {
            PREFECT_API_URL: server.api_url,
            PREFECT_API_AUTH_STRING: server.secret,
            PREFECT_CLIENT_CSRF_SUPPORT_ENABLED: False,
            PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED: False,
        }
    )


def _check_users_server() -> None:
    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise WdwError(f"The Prefect server at {client.api_url} does not answer ({error}).")


def close_killed_runs(deployments: FlowRunFilterDeploymentId) -> None:
    """Marks the unfinished runs of these deployments as crashed. The caller knows that none is alive."""
    running = FlowRunFilter(
        state=FlowRunFilterState.model_validate({"type": {"any_": ["RUNNING", "PENDING", "CANCELLING"]}}),
        deployment_id=deployments,
    )
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(flow_run_filter=running):
            client.set_flow_run_state(run.id, Crashed(message="Its process was killed."), force=True)


def _wait_until_recorded() -> None:
    """Logs and task runs reach the server in the background."""
    if not last_task_run:
        return
    last, deadline = last_task_run.pop(), time.monotonic() + _MOST_SECONDS_TO_RECORD
    APILogWorker.drain_all(timeout=_MOST_SECONDS_TO_RECORD)
    EventsWorker.drain_all(timeout=_MOST_SECONDS_TO_RECORD)
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            with suppress(ObjectNotFound):
                if (state := client.read_task_run(last).state) and state.is_final():
                    return
            time.sleep(0.05)
