"""All that the library asks of whatever runs its work. A Dask client fits."""

from collections.abc import Callable
from typing import Any, Protocol

Handle = Any
"""A result that stays where it was computed. As an argument, alone or in a list, it stands for its value."""


class Pool(Protocol):
    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Handle: ...

    def gather(self, handles: list[Handle], /) -> list[Any]: ...


class ThisProcess:
    """Does the work at once, for jobs too small to be worth a cluster."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Handle:
        return function(*arguments)

    def gather(self, handles: list[Handle], /) -> list[Any]:
        return handles
