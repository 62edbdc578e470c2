"""Finds the result's spelling of the names and verbs that people type."""

import re
from collections.abc import Sequence
from functools import cache, cached_property

from wdw_core.captions.lexicon import known_verbs
from wdw_core.errors import WdwError
from wdw_core.store.queries.catalog import Catalog
from wdw_core.store.queries.names import NameMatcher
from wdw_core.text.spellings import fold
from wdw_core.text.typed import as_new_name
from wdw_core.text.verb_forms import Verbs, verb_of
from wdw_core.workspace.layout import Workspace

_MOST_LISTED = 6


class TypedWords:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._names_with = cache(self._look_up)  # A batch gives one name to hundreds of faces.

    @cached_property
    def _catalog(self) -> Catalog:
        return Catalog(self._workspace)

    @cached_property
    def _verbs(self) -> Verbs:
        return known_verbs(self._catalog.verbs)

    def verb(self, typed: str) -> str | None:
        return verb_of(typed, self._verbs)

    def name(self, typed: str, in_photo: Sequence[str] = ()) -> str:
        """The person whom the words mean, where the names `in_photo` come first; or else a new name."""
        return typed if typed in in_photo else self._find(typed, in_photo) or as_new_name(typed)

    def known_name(self, typed: str) -> str:
        if not (name := self._find(typed)):
            raise WdwError(f"Nobody is named {typed!r} here. `wdw search` suggests near misses.")
        return name

    def merge(self, typed: str, typed_into: str) -> tuple[str, str]:
        """The name to be merged, and the other person or the new spelling that it is merged into."""
        name, words, into = self.known_name(typed), set(fold(typed_into).split()), as_new_name(typed_into)
        if not set(fold(typed).split()) <= set(fold(name).split()):
            raise WdwError(f"{typed} is now {name}. Merge that name, or undo the earlier merge.")
        if sorted(_letters(into)) == sorted(_letters(name)):  # Only a mended capital is a new spelling.
            is_mended = into.casefold() == name.casefold() and not (
                typed_into.isupper() or typed_into.islower()
            )
            return name, into if is_mended else name
        other = None if len(words) == 1 and words < set(fold(name).split()) else self._find(typed_into)
        return name, into if other in (None, name) else str(other)

    def _find(self, typed: str, in_photo: Sequence[str] = ()) -> str | None:
        """The name that has just these words, or else the one person whom a single word can mean."""
        words = fold(typed).split()
        found = [name for name in in_photo if len(words) == 1 and words[0] in fold(name).split()]
        found = found or self._names_with(*words)
        if len(found := list(dict.fromkeys(found))) > 1 and typed not in found:
            raise WdwError(f"{typed!r} may be {' or '.join(found[:_MOST_LISTED])}. Type the whole name.")
        return typed if typed in found else next(iter(found), None)

    def _look_up(self, *words: str) -> list[str]:
        tables = [NameMatcher(self._catalog, table, words) for table in ("annotations", "pairs")]
        found = next(filter(None, (names.with_just(words) for names in tables)), [])
        if not found and len(words) == 1:
            matches = (names.spelt(words) for names in tables)
            found = [name for match in matches if match.is_whole for name in match.counts]
        return found


def _letters(name: str) -> list[str]:
    """The words with their accents."""
    return re.findall(r"\w+", name.casefold())
