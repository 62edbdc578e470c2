"""The real command, in a process of its own."""

import json
import os
import re
import socket
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
import pyarrow.parquet as pq

BIN = Path(sys.executable).parent
SHARED = Path(__file__).resolve().parents[3] / "shared"


def environment(**extra):
    """No server, profile or models of the developer's takes part."""
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(("PREFECT_", "WDW_MODELS"))
    }
    return kept | {"PREFECT_PROFILES_PATH": os.devnull} | {name: str(value) for name, value in extra.items()}


def wdw(*arguments, succeeds=True, prefix=(), input=None, quiet=True, **extra):
    command = [*prefix, BIN / "wdw", *map(str, arguments)]
    done = subprocess.run(
        command, env=environment(**extra), input=input, capture_output=True, text=True, timeout=600
    )
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    assert not quiet or "Traceback" not in done.stderr, done.stderr
    return done


def table(workspace, name="annotations"):
    return pq.read_table(workspace / f"{name}.parquet").to_pylist()


def who_does_what(workspace):
    people = {}
    for row in table(workspace):
        people.setdefault(row["file_name"], []).append((row["name"], row["verb"]))
    return people


def write_manifest(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def score(task, output, truth):
    command = [sys.executable, SHARED / "tools" / "score.py", task, output, truth]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


@contextmanager
def started(*command, output=None, **extra):
    """A program in the background. Yields it, and a function that lists whatever it has left running."""
    mark = uuid.uuid4().hex

    def survivors():
        processes = psutil.process_iter(["environ", "status"])
        marked = (
            process for process in processes if (process.info["environ"] or {}).get("TEST_MARK") == mark
        )
        return [process for process in marked if process.info["status"] != psutil.STATUS_ZOMBIE]

    arguments = [BIN / command[0], *map(str, command[1:])]
    with subprocess.Popen(
        arguments,
        env=environment(TEST_MARK=mark, **extra),
        start_new_session=True,
        stdout=output,
        stderr=output,
    ) as process:
        try:
            yield process, survivors
        finally:
            for survivor in survivors():
                with suppress(psutil.NoSuchProcess):
                    survivor.kill()


@contextmanager
def serving(log, *arguments, **extra):
    """Starts `wdw ui` or `wdw schedule`. Yields what `started` does, and the address that it printed."""
    with log.open("w") as output, started("wdw", *arguments, output=output, **extra) as (process, survivors):
        wait_for(lambda: "Ctrl-C" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        yield process, survivors, re.search(r"http://\S+", log.read_text())[0]


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return outcome


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def history(workspace, query):
    """Rows from the workspace's Prefect database."""
    with closing(
        sqlite3.connect(workspace / "prefect" / "prefect.db", timeout=60, isolation_level=None)
    ) as database:
        return database.execute(query).fetchall()
