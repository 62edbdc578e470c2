"""What the words of a filter mean in one result: which names, which verbs, and what else might be meant."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from wdw_core.captions.spellings import fold
from wdw_core.store.queries.catalog import Catalog
from wdw_core.store.queries.filter import Filter
from wdw_core.store.queries.names import Matches, Names
from wdw_core.store.queries.tenses import Verbs

NAME, VERB, PICTURED_WITH, CAPTIONED_WITH = "name", "verb", "pictured_with", "captioned_with"
_JOINING = ("with", "and")
_LONGEST_VERB = 4

Words = list[str]


@dataclass(frozen=True)
class Term:
    role: str
    typed: str
    values: list[str]
    """The names or verb classes that it stands for. Nobody matches if there are none."""


@dataclass(frozen=True)
class Suggestion:
    label: str
    filter: Filter


@dataclass
class Meaning:
    terms: list[Term] = field(default_factory=list)
    suggestions: list[Suggestion] = field(default_factory=list)


def meaning_of(catalog: Catalog, wanted: Filter) -> Meaning:
    return _Reader(catalog, wanted).read()


class _Reader:
    def __init__(self, catalog: Catalog, wanted: Filter) -> None:
        self._catalog, self._wanted, self._meaning = catalog, wanted, Meaning()
        typed = " ".join(filter(None, (wanted.text, wanted.name, wanted.pictured_with)))
        self._names = Names(catalog, "annotations", fold(typed).split())

    @cached_property
    def _verbs(self) -> Verbs:
        return Verbs(self._catalog.verbs)

    def read(self) -> Meaning:
        if self._wanted.text is not None:
            self._read_text(fold(self._wanted.text).split())
        for role in (NAME, VERB, PICTURED_WITH, CAPTIONED_WITH):
            if (typed := getattr(self._wanted, role)) is not None:
                for other in self._add(role, fold(typed).split(), typed):
                    self._suggest(other, role)
        return self._meaning

    def _read_text(self, words: Words) -> None:
        companion: Words = []
        joints = [index for index, word in enumerate(words[1:-1], 1) if word in _JOINING]
        if joints and not self._names.spelt(words).is_whole:
            words, companion = words[: joints[0]], words[joints[0] + 1 :]
        name, verb = self._split(words)
        parts = {NAME: name, VERB: verb, PICTURED_WITH: companion}
        texts = {role: " ".join(part) for role, part in parts.items()}
        for role, part in parts.items():
            if part or (role == NAME and not words):
                for other in self._add(role, part, texts[role] or str(self._wanted.text)):
                    who, doing, beside = (texts | {role: other}).values()
                    self._suggest(" ".join(filter(None, (who, doing, beside and f"with {beside}"))), "text")

    def _split(self, words: Words) -> tuple[Words, Words]:
        """The name's words and the verb's. 'Tim Cook' is a name, though 'cook' be a verb."""
        as_name = self._names.spelt(words)
        if as_name.is_whole and len(words) > 1:
            return words, []
        splits = [(name, verb) for name, verb in _splits(words) if self._verbs.classes_of(verb)]
        for name, verb in splits:
            if self._names.matching(name).counts if name else not self._is_rather_a_name(as_name, verb):
                return name, verb
        if self._names.matching(words).counts:
            return words, []
        if splits:
            return splits[0]
        # Something is misspelt. After a known name it is a verb, unless it is like the rest of a name.
        is_verb = self._names.matching(words[:-1]).is_whole if words[:-1] else self._verbs.near(words)
        if is_verb and not self._names.near(words):
            return words[:-1], words[-1:]
        return words, []

    def _is_rather_a_name(self, matches: Matches, words: Words) -> bool:
        if not matches.is_whole:
            return False
        [doers] = self._catalog.rows(
            "SELECT count(*) AS persons FROM annotations WHERE list_contains($classes, verb_class)",
            classes=self._verbs.classes_of(words),
        )
        return sum(matches.counts.values()) > doers["persons"]

    def _add(self, role: str, words: Words, typed: str) -> list[str]:
        """Notes the term, and returns what might be typed in its place."""
        if role == VERB:
            values = [typed] if typed in self._catalog.verbs.values() else self._verbs.classes_of(words)
            others = [] if values else self._verbs.near(words)
        else:
            names = Names(self._catalog, "pairs", words) if role == CAPTIONED_WITH else self._names
            matches = names.matching(words)
            values = list(matches.counts)
            others = list(matches.longer) if values else names.near(words)
        self._meaning.terms.append(Term(role, typed, values))
        return others

    def _suggest(self, text: str, role: str) -> None:
        self._meaning.suggestions.append(Suggestion(text, Filter.parse(self._wanted.typed() | {role: text})))


def _splits(words: Words) -> Iterator[tuple[Words, Words]]:
    """The verb comes last or first, the longest first."""
    for length in range(min(_LONGEST_VERB, len(words)), 0, -1):
        yield words[:-length], words[-length:]
        yield words[length:], words[:length]
