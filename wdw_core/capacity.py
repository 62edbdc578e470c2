"""How many workers the cores and the memory of this machine allow."""

import os
import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from wdw_core.errors import WdwError

# Bytes. A run with one worker peaks just under the first figure; a further worker needs 4/5 of the second.
_RUN_WITH_ONE_WORKER = 1_250_000_000
_FURTHER_WORKER = 900_000_000
# With --actions, each worker has SigLIP in its own arithmetic, and all share the pages of its mapped file.
_SIGLIP_IN_A_WORKER = 600_000_000
_SIGLIP_MAPPED = 700_000_000
# The threads of one process share its libraries.
_PROCESS_WITH_ONE_THREAD = 500_000_000
_FURTHER_THREAD = 200_000_000


def memory_limit(root: Path = Path("/")) -> int:
    """The least of physical memory, RLIMIT_RSS and the cgroup limits, in bytes."""
    physical = psutil.virtual_memory().total
    limits = [physical, *resource.getrlimit(resource.RLIMIT_RSS), *_cgroup_limits(root)]
    return min(limit for limit in limits if limit > 0)


def most_workers(memory: int, actions: bool = False) -> int:
    """How many worker processes fit into `memory` bytes, beside the driver and Prefect's server."""
    least = _RUN_WITH_ONE_WORKER + actions * (_SIGLIP_IN_A_WORKER + _SIGLIP_MAPPED)
    if memory < least:
        raise WdwError(
            f"A run {'with --actions ' * actions}needs {least / 1e9:.2f} GB of memory, "
            f"and this machine or container allows {memory / 1e9:.2f} GB."
        )
    return 1 + (memory - least) // (_FURTHER_WORKER + actions * _SIGLIP_IN_A_WORKER)


def default_threads(actions: bool = False) -> int:
    """One thread a core for looking at photos, or as many as fit into memory."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    spare = memory_limit() - _PROCESS_WITH_ONE_THREAD - actions * (_SIGLIP_IN_A_WORKER + _SIGLIP_MAPPED)
    return min(cores, 1 + max(0, spare) // (_FURTHER_THREAD + actions * _SIGLIP_IN_A_WORKER))


def _cgroup_limits(root: Path) -> Iterator[int]:
    """Dask reads only the topmost cgroup, and so misses the limit of a systemd unit or a Slurm job."""
    try:
        memberships = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for membership in memberships:
        _, controllers, path = membership.split(":", 2)
        if not controllers:  # cgroup v2
            mount, names = root / "sys/fs/cgroup", ["memory.max", "memory.high"]
        elif "memory" in controllers.split(","):
            mount, names = root / "sys/fs/cgroup/memory", ["memory.limit_in_bytes"]
        else:
            continue
        group = Path(path.lstrip("/"))
        for file in (mount / folder / name for folder in (group, *group.parents) for name in names):
            with suppress(OSError, ValueError):  # A group with no limit has no file, or "max" in it.
                yield int(file.read_text())
