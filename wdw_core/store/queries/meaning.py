"""Resolves the words of a filter to a result's names and verbs, and suggests other spellings."""

from dataclasses import replace
from typing import Any

from wdw_core.store.queries.catalog import Catalog
from wdw_core.store.queries.filter import Filter
from wdw_core.store.queries.names import NameMatcher
from wdw_core.store.queries.phrases import PhraseFinder, names_in_a_description
from wdw_core.store.queries.request import Request
from wdw_core.store.queries.strangers import stranger_in
from wdw_core.store.queries.terms import (
    ACTION,
    CAPTION,
    CAPTIONED_WITH,
    LOOKS,
    NAME,
    PICTURED_WITH,
    ROLES,
    STRANGER,
    VERB,
    Meaning,
    Suggestion,
    Term,
)
from wdw_core.store.queries.words import as_typed, texts_of, words_in
from wdw_core.text.spellings import fold


class FilterReader:
    def __init__(self, catalog: Catalog, wanted: Filter) -> None:
        self._catalog, self._wanted, self._meaning = catalog, wanted, Meaning()
        self._given = wanted.given()
        texts = [text for key in ("text", LOOKS, NAME, PICTURED_WITH) for text in self._given.get(key, ())]
        self._names = NameMatcher.for_search(catalog, "annotations", texts)
        self._finder = PhraseFinder(catalog, self._names)

    def read(self) -> Meaning:
        for text in self._given.get("text", ()):
            request = Request(self._catalog, self._names, self._finder, text)
            self._meaning.texts.append(request.terms())
            for better in request.suggestions:
                self._suggest("text", text, better)
        self._meaning.looks = [self._read_looks(text) for text in self._given.get(LOOKS, ())]
        for role in ROLES:
            for typed in self._given.get(role, ()):
                term, others = self._term(role, fold(typed).split(), typed)
                self._meaning.options.append(term)
                for other in others:
                    self._suggest(role, typed, other)
        self._meaning.options += [Term(CAPTION, text, [text]) for text in self._given.get(CAPTION, ())]
        return self._meaning

    def _read_looks(self, text: str) -> list[Term]:
        """A name in the text finds that person by their name, and is kept from the network."""
        words, tables = words_in(text), [self._names, NameMatcher.for_search(self._catalog, "pairs", [text])]
        spans = list(names_in_a_description(self._catalog, words, tables))
        rest = [word for place, word in enumerate(words) if not any(place in span for span in spans)]
        if self._catalog.has_vectors and (stranger := stranger_in(rest)):
            return [Term(STRANGER, stranger, [])]
        if not spans:
            return [Term(LOOKS, text, [text])]
        found: list[Term] = []
        for span in spans:
            name = words[span.start : span.stop]
            found.append(self._term(PICTURED_WITH if found else NAME, texts_of(name), as_typed(name))[0])
        says_more = not all(word.is_filler or word.is_title for word in rest)
        return found + [Term(LOOKS, as_typed(rest), [as_typed(rest)])] * says_more

    def _term(self, role: str, words: list[str], typed: str) -> tuple[Term, list[str]]:
        """Returns the term, and suggestions of what to type in its place."""
        if role in (VERB, ACTION):
            verbs = self._finder.verbs
            values = [typed] if typed in self._catalog.verbs.values() else verbs.classes_of(words)
            return Term(role, typed, values), [] if values else verbs.near(words)
        is_captioned = role == CAPTIONED_WITH
        names = NameMatcher.for_search(self._catalog, "pairs", [typed]) if is_captioned else self._names
        matches = names.matching(words)
        term = Term(role, typed, list(map(str, matches.counts)), list(matches.counts))
        return term, list(matches.longer) if matches.counts else names.near(words)

    def _suggest(self, key: str, typed: str, better: str) -> None:
        change: dict[str, Any] = {key: [better if text == typed else text for text in self._given[key]]}
        self._meaning.suggestions.append(Suggestion(better, replace(self._wanted, **change)))
