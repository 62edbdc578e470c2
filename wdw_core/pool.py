"""The interface through which the library runs work in parallel. A Dask client implements it."""

import sys
from collections.abc import Callable
from typing import Any, Protocol

Handle = Any
"""A future. Passed to `submit`, alone or in a list, it is replaced by its value."""


class ArrayRecord:
    """A record whose size includes its arrays, so that a scheduler moves tasks to it and does not copy it."""

    def __sizeof__(self) -> int:
        return sum(getattr(value, "nbytes", None) or sys.getsizeof(value) for value in vars(self).values())


class Pool(Protocol):
    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Handle: ...

    def gather(self, handles: list[Handle], /) -> list[Any]: ...


class ThisProcess:
    """Does the work at once, for jobs too small to be worth a cluster."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Handle:
        return function(*arguments)

    def gather(self, handles: list[Handle], /) -> list[Any]:
        return handles
