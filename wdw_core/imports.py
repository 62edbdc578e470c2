"""Keeps slow modules out of our own processes, where libraries would import them only because they can."""

import sys
from importlib.abc import MetaPathFinder


class _Refusing(MetaPathFinder):
    def __init__(self, names: tuple[str, ...]) -> None:
        self._names = names

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> None:
        if fullname in self._names:
            raise ModuleNotFoundError(f"{fullname} is not used in this process", name=fullname)


def do_without(*names: str) -> None:
    """From now on, importing these modules raises ModuleNotFoundError, and so does `find_spec`."""
    sys.meta_path.insert(0, _Refusing(names))
