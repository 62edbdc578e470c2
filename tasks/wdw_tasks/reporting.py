"""How a task shows itself: in Prefect's UI, and on the terminal."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import ParamSpec, TypeVar, cast
from uuid import UUID

from prefect import Task, runtime, task
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.cache_policies import NO_CACHE
from tqdm import tqdm

P = ParamSpec("P")
R = TypeVar("R")

_SECONDS_BETWEEN_REPORTS = 5

last_task_run: deque[UUID] = deque(maxlen=1)
"""The id of the latest task run. Once the server has recorded it, it has recorded all earlier ones."""


def step(name: str, run_name: str | None = None) -> Callable[[Callable[P, R]], Task[P, R]]:
    """Makes a Prefect task without Prefect's cache or stored results, as the workspace serves for both."""
    as_task = task(name=name, task_run_name=run_name or name, cache_policy=NO_CACHE, persist_result=False)

    def decorate(function: Callable[P, R]) -> Task[P, R]:
        @wraps(function)
        def noted(*arguments: P.args, **keywords: P.kwargs) -> R:
            last_task_run.append(UUID(runtime.task_run.id))
            return function(*arguments, **keywords)

        return as_task(noted)

    return decorate


def bar(title: str, total: int | None, unit: str = "") -> "tqdm[None]":
    # A log file keeps every redrawing of the bar, so it gets few.
    pause = 0.2 if sys.stderr.isatty() else 30
    return tqdm(
        desc=f"{title:<24}", total=total, unit=unit, mininterval=pause, maxinterval=60, smoothing=0.05
    )


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields the function to call with each count of items done."""
    artifact = cast(UUID, create_progress_artifact(0, description=f"{title}: {total:,} to do"))
    reported = time.monotonic()

    def advance(count: int) -> None:
        nonlocal reported
        shown.update(count)
        if shown.n == total or time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            update_progress_artifact(artifact, 100 * shown.n / total)
            reported = time.monotonic()

    with bar(title, total) as shown:
        yield advance
