"""All that the library asks of whatever runs its work. A Dask client fits."""

import sys
from collections.abc import Callable
from typing import Any, Protocol

Handle = Any
"""A result that stays where it was computed. As an argument, alone or in a list, it stands for its value."""


class ArrayRecord:
    """A record of arrays that tells its true size, so that a scheduler brings the work to it."""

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
