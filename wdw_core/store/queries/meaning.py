"""Resolves the words of a filter to a result's names and verbs, and suggests other spellings."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from wdw_core.store.queries.catalog import Catalog
from wdw_core.store.queries.filter import Filter
from wdw_core.store.queries.names import Matches, NameMatcher
from wdw_core.text.named import Named
from wdw_core.text.spellings import fold
from wdw_core.text.verb_forms import Verbs

NAME, VERB, PICTURED_WITH, CAPTIONED_WITH = "name", "verb", "pictured_with", "captioned_with"
ROLES = (NAME, VERB, PICTURED_WITH, CAPTIONED_WITH)
_JOINING = ("with", "and")
_LONGEST_VERB = 4


@dataclass(frozen=True)
class Term:
    role: str
    typed: str
    values: list[str]
    """The names or verb classes that it stands for. Nobody matches if there are none."""
    people: list[Named] = field(default_factory=list)

    @property
    def keys(self) -> list[str]:
        """The name_ids or verb classes."""
        return self.values if self.role == VERB else [person.name_id for person in self.people]


@dataclass(frozen=True)
class Suggestion:
    label: str
    filter: Filter


@dataclass
class Meaning:
    texts: list[list[Term]] = field(default_factory=list)
    """The terms of each free text. A person must meet all the terms of one text."""
    options: list[Term] = field(default_factory=list)
    """A person must meet one term of each role."""
    suggestions: list[Suggestion] = field(default_factory=list)

    @property
    def terms(self) -> list[Term]:
        return [term for terms in (*self.texts, self.options) for term in terms]


class FilterReader:
    def __init__(self, catalog: Catalog, wanted: Filter) -> None:
        self._catalog, self._wanted, self._meaning = catalog, wanted, Meaning()
        self._given = wanted.given()
        typed = " ".join(text for key in ("text", NAME, PICTURED_WITH) for text in self._given.get(key, ()))
        self._names = NameMatcher(catalog, "annotations", fold(typed).split())

    @cached_property
    def _verbs(self) -> Verbs:
        return Verbs(self._catalog.verbs)

    def read(self) -> Meaning:
        for text in self._given.get("text", ()):
            self._meaning.texts.append(list(self._read_text(text)))
        for role in ROLES:
            for typed in self._given.get(role, ()):
                term, others = self._term(role, fold(typed).split(), typed)
                self._meaning.options.append(term)
                for other in others:
                    self._suggest(role, typed, other)
        return self._meaning

    def _read_text(self, text: str) -> Iterator[Term]:
        words = fold(text).split()
        companion: list[str] = []
        joints = [index for index, word in enumerate(words[1:-1], 1) if word in _JOINING]
        if joints and not self._names.spelt(words).is_whole:
            words, companion = words[: joints[0]], words[joints[0] + 1 :]
        name, verb = self._split(words)
        parts = {NAME: name, VERB: verb, PICTURED_WITH: companion}
        texts = {role: " ".join(part) for role, part in parts.items()}
        for role, part in parts.items():
            if part or (role == NAME and not words):
                term, others = self._term(role, part, texts[role] or text)
                yield term
                for other in others:
                    who, doing, beside = (texts | {role: other}).values()
                    better = " ".join(filter(None, (who, doing, beside and f"with {beside}")))
                    self._suggest("text", text, better)

    def _split(self, words: list[str]) -> tuple[list[str], list[str]]:
        """Splits the words into a name and a verb. 'Tim Cook' is a name, although 'cook' is a verb."""
        as_name = self._names.spelt(words)
        if as_name.is_whole and (len(words) > 1 or not self._verbs.has_regular_form(words[0])):
            return words, []
        splits = []
        for name, verb in _splits(words):
            if not self._verbs.classes_of(verb):
                continue
            if self._names.matching(name).counts if name else not self._is_rather_a_name(as_name, verb):
                return name, verb
            splits.append((name, verb))
        if self._names.matching(words).counts:
            return words, []
        if splits:
            return splits[0]
        # Something is misspelt. After a known name it is a verb, unless it is like the rest of a name.
        is_verb = self._names.matching(words[:-1]).is_whole if words[:-1] else self._verbs.near(words)
        if is_verb and not self._names.near(words):
            return words[:-1], words[-1:]
        return words, []

    def _is_rather_a_name(self, matches: Matches, words: list[str]) -> bool:
        if not matches.is_whole:
            return False
        query = "SELECT count(*) AS persons FROM annotations WHERE list_contains($classes, verb_class)"
        [doers] = self._catalog.rows(query, classes=self._verbs.classes_of(words))
        return sum(matches.counts.values()) > doers["persons"]

    def _term(self, role: str, words: list[str], typed: str) -> tuple[Term, list[str]]:
        """Returns the term, and suggestions of what to type in its place."""
        if role == VERB:
            values = [typed] if typed in self._catalog.verbs.values() else self._verbs.classes_of(words)
            return Term(role, typed, values), [] if values else self._verbs.near(words)
        names = NameMatcher(self._catalog, "pairs", words) if role == CAPTIONED_WITH else self._names
        matches = names.matching(words)
        term = Term(role, typed, list(map(str, matches.counts)), list(matches.counts))
        return term, list(matches.longer) if matches.counts else names.near(words)

    def _suggest(self, key: str, typed: str, better: str) -> None:
        change: dict[str, Any] = {key: [better if text == typed else text for text in self._given[key]]}
        self._meaning.suggestions.append(Suggestion(better, replace(self._wanted, **change)))


def _splits(words: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Yields each split into a name and a verb. The verb is at either end, and longer verbs come first."""
    for length in range(min(_LONGEST_VERB, len(words)), 0, -1):
        yield words[:-length], words[-length:]
        yield words[length:], words[:length]
