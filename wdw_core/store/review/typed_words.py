"""Finds the people and verbs of a result that typed words mean."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import chain

from wdw_core.captions.lexicon import known_verbs
from wdw_core.errors import WdwError
from wdw_core.store.queries.catalog import Catalog
from wdw_core.store.queries.names import WholeNameMatcher
from wdw_core.text.named import Named, before_the_digits, ends_in_an_id
from wdw_core.text.spellings import fold
from wdw_core.text.typed import as_new_name
from wdw_core.text.verb_forms import Verbs, verb_of
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import Row
from wdw_core.workspace.sql import among

_MOST_LISTED = 6


class AmbiguousNameError(WdwError):
    """A typed name fits several people. `examples` help to tell namesakes apart, by their ids."""

    def __init__(self, typed: str, people: list[Named], examples: dict[str, str]) -> None:
        super().__init__(typed, people, examples)
        self.typed, self.people, self._examples = typed, people, examples

    def __str__(self) -> str:
        listed = (f"{one}{self._examples.get(one.name_id, '')}" for one in self.people[:_MOST_LISTED])
        advice = "Type the whole name, with its #id." if self._examples else "Type the whole name."
        return f"{self.typed!r} may be {' or '.join(listed)}. {advice}"


class TypedWords:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._people_with = cache(self._look_up)  # A batch gives one name to hundreds of faces.

    @cached_property
    def _catalog(self) -> Catalog:
        return Catalog(self._workspace)

    @cached_property
    def _verbs(self) -> Verbs:
        return known_verbs(self._catalog.verbs)

    def verb(self, typed: str) -> str | None:
        return verb_of(typed, self._verbs)

    def person(self, typed: str, in_photo: Sequence[Row] = ()) -> tuple[str, str | None]:
        """The name that the words mean, or else a new one; with its id if several people have that name.

        `in_photo` are the photo's rows, whose names come first.
        """
        if not (found := self._find(typed, [self._catalog.named(row) for row in in_photo if row["name"]])):
            return as_new_name(typed), None
        return found.name, found.name_id if found.has_namesake else None

    def known_person(self, typed: str) -> Named:
        if not (person := self._find(typed)):
            raise WdwError(f"Nobody is named {typed!r} here. `wdw search` suggests near misses.")
        return person

    def merge(self, typed: str, typed_into: str) -> tuple[Named, str, str | None]:
        """The person to be merged; and the other's name and id, or a new spelling with no id."""
        person, into = self.known_person(typed), as_new_name(typed_into)
        name, words = person.name, _words(person.name)
        if not ends_in_an_id(typed) and not _words(typed) <= words:
            raise WdwError(f"{typed} is now {name}. Merge that name, or undo the earlier merge.")
        respelling = person, into, None
        if sorted(_letters(into)) == sorted(_letters(name)) and not person.has_namesake:
            has_capitals = not (typed_into.isupper() or typed_into.islower())
            mends_capitals = has_capitals and into.casefold() == name.casefold()
            return respelling if mends_capitals else (person, name, person.name_id)
        if len(_words(typed_into)) == 1 and _words(typed_into) < words:
            return respelling
        other = self._find(typed_into, but=person if person.has_namesake else None)
        if other is None or (other == person and not ends_in_an_id(typed_into)):
            return respelling
        return person, other.name, other.name_id

    def _find(self, typed: str, in_photo: Sequence[Named] = (), but: Named | None = None) -> Named | None:
        """The person who has just these words as a name, or else the only one whom a single word can mean."""
        candidates = self._among(in_photo, typed) or self._people_with(*fold(typed).split())
        found = [one for one in dict.fromkeys(candidates) if one != but]
        found = [one for one in found if one.name == typed] or found
        if len(found) > 1:
            raise AmbiguousNameError(typed, found, self._examples(found))
        if not found and (ends_in_an_id(typed) or self._is_cut_short(typed)):
            raise WdwError(f"Nobody here is {typed!r}. `wdw count --by name,name-id` lists the ids.")
        return next(iter(found), None)

    def _among(self, in_photo: Sequence[Named], typed: str) -> list[Named]:
        """Those of a photo's people who have this name or this one word, and their namesakes.

        Which of two namesakes a caption means is the model's guess, and may be what is being corrected.
        """
        found, words = [person for person in in_photo if person.name == typed], fold(typed).split()
        if not found and len(words) == 1:
            found = [person for person in in_photo if words[0] in _words(person.name)]
        shared = (self._people_with(*fold(person.name).split()) for person in found if person.has_namesake)
        return [*(person for person in found if not person.has_namesake), *chain(*shared)]

    def _is_cut_short(self, typed: str) -> bool:
        """Whether this is somebody's name with too little of an id. "Unknown #2" is a new name."""
        name = fold(before_the_digits(typed))
        return bool(name) and any(fold(one.name) == name for one in self._people_with(*name.split()))

    def _look_up(self, *words: str) -> list[Named]:
        tables = [WholeNameMatcher(self._catalog, table, words) for table in ("annotations", "pairs")]
        found = next(filter(None, (names.with_just(words) for names in tables)), [])
        if not found and len(words) == 1:
            matches = (names.spelt(words) for names in tables)
            found = [person for match in matches if match.is_whole for person in match.counts]
        return found

    def _examples(self, people: list[Named]) -> dict[str, str]:
        query = f"""SELECT name_id, count(*) AS faces, arg_max(file_name, confidence) AS surest
            FROM annotations WHERE {among("name_id", "ids")} GROUP BY 1"""
        rows = self._catalog.rows(query, ids=[person.name_id for person in people if person.has_namesake])
        return {row["name_id"]: f" (faces: {row['faces']:,}, as in {row['surest']})" for row in rows}


def _words(name: str) -> set[str]:
    return set(fold(name).split())


def _letters(name: str) -> list[str]:
    """The words with their accents."""
    return re.findall(r"\w+", name.casefold())
