"""The interface through which the library runs work in parallel. A Dask client implements it."""

from collections.abc import Callable
from typing import Any, Protocol

Handle = Any
"""A future. Passed to `submit`, alone or in a list, it is replaced by its value."""


class Pool(Protocol):
    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Handle: ...

    def gather(self, handles: list[Handle], /) -> list[Any]: ...


class ThisProcess:
    """Does the work at once, for jobs too small to be worth a cluster."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Handle:
        return function(*arguments)

    def gather(self, handles: list[Handle], /) -> list[Any]:
        return handles
