"""Runs a whole command, and watches the memory of all its processes."""

import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

WDW = Path(sys.executable).parent / "wdw"


@dataclass(frozen=True)
class Measured:
    seconds: float
    total_bytes: list[int]
    """Resident, over all processes, each second."""
    worker_bytes: list[int]
    """Of the largest Dask worker, each second."""


def measure(*command: object) -> Measured:
    began, total, worker = time.perf_counter(), [0], [0]
    with psutil.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while True:
            with suppress(psutil.TimeoutExpired):
                if status := process.wait(1):
                    sys.exit(f"{' '.join(map(str, command))} ended with {status}")
                return Measured(time.perf_counter() - began, total, worker)
            with suppress(psutil.NoSuchProcess):
                family = {member: member.memory_info().rss for member in (process, *process.children(True))}
                workers = [size for member, size in family.items() if "forkserver" in str(member.cmdline())]
                total.append(sum(family.values()))
                worker.append(max(workers, default=0))
