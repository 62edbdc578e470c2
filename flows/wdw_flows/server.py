"""The user's Prefect server, or a local one for the length of a run."""

import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from wdw_core.errors import WdwError

_MOST_SECONDS_TO_START = 180
_MOST_SECONDS_TO_RECORD = 10


@contextmanager
def prefect_server(home: Path) -> Iterator[Callable[[], None]]:
    """Yields at once, with the function that waits for the server: other things can start meanwhile."""
    from prefect.settings import (
        PREFECT_API_AUTH_STRING,
        PREFECT_API_URL,
        get_current_settings,
        temporary_settings,
    )

    if url := get_current_settings().api.url:
        yield lambda: _check_server(f"The Prefect server at {url} does not answer")
        return
    # The password keeps out the machine's other users, and web pages that try loopback ports.
    password = f"wdw:{secrets.token_hex()}"
    with (
        _server_process(home, password) as url,
        temporary_settings({PREFECT_API_URL: url, PREFECT_API_AUTH_STRING: password}),
    ):
        try:
            yield lambda: _check_server(f"The local Prefect server did not start; see {home / 'server.log'}")
        finally:
            _wait_until_recorded()


@contextmanager
def _server_process(home: Path, password: str) -> Iterator[str]:
    home.mkdir(parents=True, exist_ok=True)
    # The user's own settings could point this server at their database.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")} | {
        "PREFECT_HOME": str(home),
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_SERVER_API_AUTH_STRING": password,
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": "",
        "PREFECT_SERVER_UI_ENABLED": "false",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT__SERVER_EPHEMERAL": "1",
    }
    with socket.create_server(("127.0.0.1", 0)) as listener, (home / "server.log").open("w") as log:
        port = listener.getsockname()[1]
        process = subprocess.Popen(
            [sys.executable, "-m", "wdw_flows.server_process", str(listener.fileno())],
            cwd=home,
            env=environment,
            pass_fds=[listener.fileno()],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,  # Ctrl-C must leave it alive to record the interruption.
        )
    with process:
        yield f"http://127.0.0.1:{port}/api"


def _check_server(complaint: str) -> None:
    from prefect import get_client

    with get_client(sync_client=True, httpx_settings={"timeout": _MOST_SECONDS_TO_START}) as client:
        if error := client.api_healthcheck():
            raise WdwError(f"{complaint} ({error})")


def _wait_until_recorded() -> None:
    """Logs and task runs reach the server in the background."""
    from prefect import get_client
    from prefect.events.worker import EventsWorker
    from prefect.exceptions import ObjectNotFound
    from prefect.logging.handlers import APILogWorker

    from wdw_tasks.reporting import last_task_run

    if not last_task_run:
        return
    last, deadline = last_task_run.pop(), time.monotonic() + _MOST_SECONDS_TO_RECORD
    APILogWorker.drain_all(timeout=_MOST_SECONDS_TO_RECORD)
    EventsWorker.drain_all(timeout=_MOST_SECONDS_TO_RECORD)
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            try:
                if (state := client.read_task_run(last).state) and state.is_final():
                    return
            except ObjectNotFound:
                pass
            time.sleep(0.05)
