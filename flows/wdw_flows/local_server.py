"""A Prefect server on loopback, whose database lies in a folder of our choice."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from filelock import BaseFileLock, FileLock

from wdw_core.access import listen_on_loopback, new_secret
from wdw_core.errors import WdwError
from wdw_core.weights import cache_folder
from wdw_flows.history import is_migrated, keep_blank_database, provide_database, remedy_for_damage, trimming

_MOST_SECONDS_TO_START = 300


@dataclass(frozen=True)
class LocalServer:
    home: Path
    port: int
    secret: str
    """Keeps out the machine's other users."""
    is_first: bool
    """Whether it had to make its database from nothing."""
    starting: BaseFileLock
    process: subprocess.Popen[bytes]

    @property
    def api_url(self) -> str:
        return f"http://127.0.0.1:{self.port}/api"

    def wait(self) -> None:
        """The socket has listened from the start, so one request waits until the server is up or dead."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=_MOST_SECONDS_TO_START)
        try:
            with closing(connection):
                connection.request("GET", "/api/health")
                connection.getresponse()
        except OSError as error:
            raise WdwError(
                f"The local Prefect server did not start; see {self.home}/server.log. "
                + remedy_for_damage(self.home)
            ) from error
        if self.is_first:
            keep_blank_database(self.home)
        self.starting.release()

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Ends this process with status 1 if the server dies during the block.

        An orderly stop needs the server, and Prefect would retry for minutes. The workspace survives a kill.
        """
        ended = threading.Event()

        def exit_with_server() -> None:
            status = self.process.wait()
            if not ended.is_set():
                cause = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
                message = f"Error: The local Prefect server {cause}; see {self.home}/server.log."
                try:
                    print(message, file=sys.stderr, flush=True)
                finally:
                    os._exit(1)

        def after_the_watcher(record: logging.LogRecord) -> bool:
            """Holds a traceback back for a moment. Prefect sees its connections drop before the exit."""
            if record.exc_info:
                watcher.join(0.5)
            return True

        watcher, handlers = threading.Thread(target=exit_with_server, daemon=True), logging.root.handlers[:]
        watcher.start()
        for handler in handlers:
            handler.addFilter(after_the_watcher)
        try:
            yield
        finally:
            ended.set()
            for handler in handlers:
                handler.removeFilter(after_the_watcher)


@contextmanager
def local_server(
    home: Path, ui_port: int | None = None, password: str | None = None
) -> Iterator[LocalServer]:
    """Starts the server without waiting for it. With `ui_port`, it also serves the UI and schedules.

    Prefect's clients get in with the server's random secret as their auth string, or with `password`.
    """
    secret = new_secret()
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / ".starting") as starting:  # Two servers must not migrate one database at once.
        is_first = not provide_database(home)
        with listen_on_loopback(ui_port or 0) as listener, (home / "server.log").open("w") as log:
            port = listener.getsockname()[1]
            process = subprocess.Popen(
                [sys.executable, "-m", "wdw_flows.server_process", str(listener.fileno())],
                cwd=home,
                env=_environment(home, secret, password, with_ui=ui_port is not None),
                pass_fds=[listener.fileno()],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C must leave it alive to record the interruption.
            )
        with trimming(home), process:
            yield LocalServer(home, port, secret, is_first, starting, process)


def _environment(home: Path, secret: str, password: str | None, with_ui: bool) -> dict[str, str]:
    # The user's own settings could point this server at their database.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")} | {
        "PREFECT_HOME": str(home),
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": "",
        "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": str(not is_migrated(home)),
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(cache_folder() / "prefect-ui"),
        "PY_KEY_VALUE_DISABLE_BEARTYPE": "true",  # A library of Prefect's would compile checks of its types.
        "PYDANTIC_DISABLE_PLUGINS": "1",  # Looking for them reads the metadata of every installed package.
        # Other users can read a process's arguments, but not its environment.
        "WDW_SERVER_SECRET": secret,
        "WDW_SERVER_PASSWORD": password or "",
    }
    if not with_ui:
        environment |= {"PREFECT_SERVER_UI_ENABLED": "false", "PREFECT__SERVER_EPHEMERAL": "1"}
        environment["PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED"] = "false"
    return environment
