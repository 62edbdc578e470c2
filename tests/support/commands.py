"""The real command, in a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq

BIN = Path(sys.executable).parent
SHARED = Path(__file__).resolve().parents[3] / "shared"


def environment(**extra):
    """No server or profile of the developer's takes part."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    return kept | {"PREFECT_PROFILES_PATH": os.devnull} | {name: str(value) for name, value in extra.items()}


def wdw(*arguments, succeeds=True, prefix=(), input=None, **extra):
    command = [*prefix, BIN / "wdw", *map(str, arguments)]
    done = subprocess.run(
        command, env=environment(**extra), input=input, capture_output=True, text=True, timeout=600
    )
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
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
