"""Dask as the library's pool."""

from collections.abc import Callable
from typing import Any

from distributed import Client

from wdw_core.pool import Handle


class Cluster:
    """Also hides the client and its futures from Prefect, which would walk through them."""

    def __init__(self, client: Client) -> None:
        self.client = client

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Handle:
        return self.client.submit(function, *arguments, pure=False)

    def gather(self, handles: list[Handle], /) -> list[Any]:
        return list(self.client.gather(handles))

    def run(self, function: Callable[..., Any], /, *arguments: Any) -> Any:
        return self.submit(function, *arguments).result()

    @property
    def threads(self) -> int:
        return max(1, sum(self.client.nthreads().values()))
