"""Names and verbs as people type them -> as the result spells them."""

from collections.abc import Sequence
from functools import cached_property

from wdw_core.captions.lexicon import listed
from wdw_core.captions.spellings import fold
from wdw_core.errors import WdwError
from wdw_core.store.queries.catalog import Catalog
from wdw_core.store.queries.names import Names
from wdw_core.store.queries.tenses import Verbs, base_form
from wdw_core.store.workspace import Workspace

# What people and spreadsheets write in a cell that has no value.
_NO_VALUE = {"", "n a", "na", "nan", "none", "null", "unknown"}
_NOBODY = {"nobody", "no one"}
_MOST_LISTED = 6


def is_no_value(text: str) -> bool:
    return fold(text) in _NO_VALUE


def is_nobody(text: str) -> bool:
    return fold(text) in _NOBODY


class TypedWords:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @cached_property
    def _catalog(self) -> Catalog:
        return Catalog(self._workspace)

    @cached_property
    def _verbs(self) -> Verbs:
        return Verbs({verb: verb for verb in listed("scene-verbs")} | self._catalog.verbs)

    def verb(self, typed: str) -> str | None:
        """ "Waves." -> "wave"."""
        if is_no_value(typed) or fold(typed) == "nothing":
            return None
        words = fold(typed).split()
        return next(iter(self._verbs.spelt(words)), None) or base_form(typed)

    def name(self, typed: str, in_photo: Sequence[str] = ()) -> str:
        """The name that has these words, or else the one person whom a single word can mean.

        The names `in_photo` come first. A name that is new stays as it was typed.
        """
        if typed in in_photo:
            return typed
        words = fold(typed).split()
        near = [name for name in in_photo if len(words) == 1 and words[0] in fold(name).split()]
        found = list(dict.fromkeys(near)) or self.same_names(typed)
        if not found and len(words) == 1:
            matches = [names.spelt(words) for names in self._names(words)]
            found = list({name: None for match in matches if match.is_whole for name in match.counts})
        if len(found) > 1 and typed not in found:
            raise WdwError(f"{typed!r} may be {' or '.join(found[:_MOST_LISTED])}. Type the whole name.")
        return found[0] if len(found) == 1 else as_new_name(typed)

    def same_names(self, typed: str) -> list[str]:
        """The names that are spelt with just these words, or that a caption writes so."""
        words = fold(typed).split()
        return next(filter(None, (names.with_just(words) for names in self._names(words))), [])

    def _names(self, words: list[str]) -> list[Names]:
        return [Names(self._catalog, table, words) for table in ("annotations", "pairs")]


def as_new_name(typed: str) -> str:
    if is_no_value(typed) or is_nobody(typed):
        raise WdwError(f"{typed!r} is not a name.")
    return typed.title() if typed.islower() else typed
