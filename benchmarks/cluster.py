"""Counts a learning's tasks and bytes, and repeats it on a scheduler whose worker is killed on the way.

python benchmarks/cluster.py FOLDER count DOCUMENTS ...
python benchmarks/cluster.py FOLDER kill DOCUMENTS
"""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import psutil
from measuring import WDW, measure
from scale import generated

from wdw_core.learning.loop import learn
from wdw_core.model.options import LearningOptions
from wdw_core.pool import ThisProcess
from wdw_core.pool.records import RecordFile
from wdw_core.workspace.opening import open_workspace, writing
from wdw_core.workspace.sql import reader


def count(root: Path) -> None:
    """Learns in this process."""
    counts, write, read, mapped = Counter(), RecordFile.write, RecordFile.read, RecordFile.mapped

    class Counting(ThisProcess):
        def submit(self, function, *arguments):
            counts["tasks"] += 1
            done = function(*arguments)
            if function.__name__ == "_task" and not arguments[-1]:  # once for each step
                held = sum(path.stat().st_size for path in root.glob("scratch/steps/*"))
                counts["most bytes on disk"] = max(counts["most bytes on disk"], held)
            return done

    def written(file: RecordFile, values: list) -> None:
        write(file, values)
        counts["bytes shuffled" if len(values) > 1 else "other bytes written"] += file.path.stat().st_size

    def piece(file: RecordFile, number: int) -> object:
        counts["pieces read"] += 1
        return read(file, number)

    def whole(file: RecordFile) -> object:
        counts["files mapped"] += 1
        return mapped(file)

    with patch.multiple(RecordFile, write=written, read=piece, mapped=whole), writing(root) as workspace:
        learn(workspace, LearningOptions(), Counting())
    print(
        f"{root.name} documents:",
        ", ".join(f"{value:,} {name}" for name, value in counts.items()),
        flush=True,
    )


def kill(root: Path) -> None:
    """Two local workers give the answer to compare with."""
    measure(WDW, "learn", "--workspace", root, "--workers", 2)
    expected, dask = digest(root), WDW.with_name("dask")
    with TemporaryDirectory() as folder, ExitStack() as stack:

        def started(*command: object) -> psutil.Popen:
            process = stack.enter_context(
                psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            )
            stack.callback(lambda: process.poll() is None and process.terminate())
            return process

        file, local = Path(folder, "scheduler.json"), ("--host", "127.0.0.1", "--no-dashboard")
        started(
            dask,
            "scheduler",
            *local,
            "--port",
            0,
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            file,
        )
        while not file.exists() or not file.read_text().endswith("}"):
            time.sleep(0.2)
        address = json.loads(file.read_text())["address"]
        # With no nanny, the killed worker stays dead. A nanny would also keep BLAS to one thread.
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
        workers = [started(dask, "worker", address, *local, "--nthreads", 1, "--no-nanny") for _ in range(4)]
        began, learning = (
            time.perf_counter(),
            started(WDW, "learn", "--workspace", root, "--scheduler", address),
        )
        # By then the worker has written shards that the others need.
        while workers[0].cpu_times().user < int(root.name) / 50_000 and learning.poll() is None:
            time.sleep(0.2)
        if learning.poll() is not None:
            sys.exit("The learning ended before a worker was killed")
        workers[0].kill()
        print(f"One of four workers was killed after {time.perf_counter() - began:.0f} s", flush=True)
        if status := learning.wait():
            sys.exit(f"The learning ended with {status}")
        seconds = time.perf_counter() - began
    print(f"{seconds:.0f} s; the annotations are {'the same' if digest(root) == expected else 'DIFFERENT'}")


def digest(root: Path) -> list[tuple]:
    with reader(annotations=open_workspace(root).result.annotations) as database:
        return database.sql("SELECT count(*), bit_xor(hash(annotations)) FROM annotations").fetchall()


if __name__ == "__main__":
    for documents in sys.argv[3:]:
        {"count": count, "kill": kill}[sys.argv[2]](generated(Path(sys.argv[1]), int(documents)))
