"""The interface of a language's reader, which is `READER` in the `reader.py` of the language's folder."""

from collections.abc import Sequence
from importlib import import_module
from typing import Protocol

from wdw_core.captions.known_names import KnownNames
from wdw_core.captions.lexicon import FOLDERS
from wdw_core.captions.pairs import Pair


class Reader(Protocol):
    def read(self, texts: Sequence[str], known: KnownNames) -> Sequence[tuple[Pair, ...] | None]:
        """Returns the pairs of each text, or None for one that proves to be in another language.

        The texts have no credits or datelines. This raises `WdwError` if the model cannot be fetched.
        """


def reader_of(language: str) -> Reader:
    """Imports the reader when it is first needed, so that a crawl loads only its own languages."""
    return import_module(f"wdw_core.captions.{FOLDERS[language]}.reader").READER
