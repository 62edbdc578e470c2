"""Turns the phrases of one free text into terms, and suggests other spellings."""

import re
from collections.abc import Iterator

from wdw_core.captions.lexicon import listed
from wdw_core.store.queries import terms
from wdw_core.store.queries.caption_text import is_in_a_caption, is_written_as_a_name
from wdw_core.store.queries.catalog import Catalog
from wdw_core.store.queries.names import NameMatcher
from wdw_core.store.queries.phrases import Kind, Phrase, PhraseFinder, expects_a_name
from wdw_core.store.queries.terms import Term
from wdw_core.store.queries.words import (
    ANYBODY,
    DETERMINERS,
    NEGATIONS,
    Word,
    as_typed,
    qualifies,
    texts_of,
    words_in,
)

# A word of the dictionary is taken for a misspelt name only if it is this much like one.
_VERY_LIKE = 0.88
_PARTICLES = {"up", "down", "out"}
_MINUS = re.compile(r"(?<!\S)-[^\W\d]+")


class Request:
    def __init__(self, catalog: Catalog, names: NameMatcher, finder: PhraseFinder, text: str) -> None:
        self._catalog, self._names, self._finder, self._text = catalog, names, finder, text
        self._phrases = finder.phrases(words_in(text))
        self.suggestions: list[str] = []
        """Texts to type in its place. `terms` fills this."""

    def terms(self) -> list[Term]:
        others = (self._words(place)[0] for place in self._places(Kind.OTHER))
        if negations := [word.typed for word in others if word.text in NEGATIONS] + _MINUS.findall(
            self._text
        ):
            return [Term(terms.NEGATION, " ".join(negations), [])]
        found = [*self._people(), *self._verb_and_other_words()]
        if not found and not any(
            self._words(place)[0].text in ANYBODY for place in self._places(Kind.FILLER)
        ):
            return [Term(terms.UNKNOWN, self._text, [])]
        titles = as_typed([word for place in self._places(Kind.TITLE) for word in self._words(place)])
        return found + [Term(terms.TITLE, titles, [titles])] * bool(titles)

    def _places(self, kind: Kind) -> list[int]:
        return [place for place, phrase in enumerate(self._phrases) if phrase.kind == kind]

    def _words(self, place: int) -> list[Word]:
        return self._phrases[place].words

    def _at(self, place: int) -> Phrase | None:
        return self._phrases[place] if 0 <= place < len(self._phrases) else None

    def _is(self, place: int, kind: Kind) -> bool:
        return (phrase := self._at(place)) is not None and phrase.kind == kind

    def _people(self) -> list[Term]:
        """The first name is the person wanted, unless it follows 'with'. The others are in the photo too."""
        found: list[Term] = []
        for place in self._places(Kind.NAME):
            matches, typed = self._names.matching(texts_of(self._words(place))), as_typed(self._words(place))
            joiner = self._joiner_before(place)
            role, people = terms.PICTURED_WITH if found or joiner == "with" else terms.NAME, [*matches.counts]
            if joiner == "or" and found:
                either = found.pop()
                role, typed, people = either.role, f"{either.typed} or {typed}", either.people + people
            found.append(Term(role, typed, list(map(str, people)), people))
            self._suggest(place, place, list(matches.longer))
            if self._is(place - 1, Kind.NAME):  # "Barak Obama" is two names, if Ehud Barak is known.
                self._suggest_name(place - 1, place)
        return found

    def _verb_and_other_words(self) -> Iterator[Term]:
        catalog, described, exact = self._catalog, [], []
        for place in self._places(Kind.OTHER):
            if self._describes(place) and not self._is_part_of_a_proper_name(place):
                described.append(place)
            elif is_in_a_caption(catalog, self._words(place)[0]):
                exact += self._words(place)
                self._suggest_with_neighbour(place)
            else:
                self._suggest_for(place)
                yield Term(terms.UNKNOWN, as_typed(self._words(place)), [])
        verbs = self._places(Kind.VERB)
        if verbs and not self._is_usable_verb(verbs[0]):
            described, verbs = sorted(described + verbs), []  # Captions or photos may still show it.
        words = [word for place in described for word in self._words(place) if not word.is_filler]
        if verbs:
            yield self._verb(verbs[0], words)
        if exact:
            yield Term(terms.CAPTION, as_typed(exact), [as_typed(exact)])
        if verbs and not described and catalog.has_vectors and self._joiner_before(verbs[0]) == "with":
            described, words = verbs, self._words(verbs[0])  # "With folded hands" also describes a look.
        if described:
            yield Term(terms.DESCRIPTION, as_typed(words), [self._description(sorted({*described, *verbs}))])

    def _joiner_before(self, place: int) -> str | None:
        return next((p.joiner for p in reversed(self._phrases[:place]) if p.kind != Kind.TITLE), None)

    def _is_usable_verb(self, place: int) -> bool:
        """Somebody must do it. Some words change its meaning: 'holding hands', 'looking tired'."""
        if "look" in self._phrases[place].classes and self._is(place + 1, Kind.OTHER):
            return False
        after = [word for phrase in self._phrases[place + 1 :] for word in phrase.words]
        noun = next((word.text for word in after if word.text not in DETERMINERS), None)
        is_found = self._catalog.classes_found.intersection(self._phrases[place].classes)
        return bool(is_found) and noun not in listed("body-parts")

    def _verb(self, place: int, objects: list[Word]) -> Term:
        verb = self._phrases[place]
        may_be_missed = objects or not self._catalog.classes_said.intersection(verb.classes)
        in_caption = as_typed([word for word in verb.words if not word.is_filler] + objects)
        is_mutual = bool(listed("mutual-verbs").intersection(verb.classes))
        return Term(
            terms.DOING,
            as_typed(verb.words),
            list(verb.classes),
            in_caption=in_caption if may_be_missed else None,
            is_shared=is_mutual and sum(name < place for name in self._places(Kind.NAME)) > 1,
        )

    def _description(self, places: list[int]) -> str:
        """These phrases with their small words: 'waving to the crowd', 'thumbs up'. It has no name."""
        kept = set(places)
        if self._is(end := places[-1] + 1, Kind.FILLER) and self._words(end)[0].text in _PARTICLES:
            kept.add(end)
        for place in reversed(range(places[-1])):
            if place + 1 in kept and self._is(place, Kind.FILLER):
                kept.add(place)
        # The network would take 'waves' for the sea's.
        verbs = [self._words(place)[0] for place in self._places(Kind.VERB) if not self._is_noun(place)]
        words = (word for place in sorted(kept) for word in self._words(place))
        return " ".join(word.participle if word in verbs else word.typed for word in words)

    def _is_noun(self, place: int) -> bool:
        """An article or a preposition also makes a noun or an adjective of a verb."""
        return self._phrases[place].is_noun or (place > 0 and self._words(place - 1)[-1].leads_a_noun)

    def _describes(self, place: int) -> bool:
        """Whether the word may say how a photo looks. Any other may be a name, so a caption must have it."""
        [word] = self._words(place)
        if self._is(place + 1, Kind.OTHER) and qualifies(word, self._words(place + 1)[0]):
            return True
        if not word.is_ordinary or self._is_an_unpictured_name(word):
            return False
        stands_as_a_name = expects_a_name(self._phrases, place) and not self._is(place + 1, Kind.OTHER)
        if word.may_be_a_name and (stands_as_a_name or word.typed.istitle()):
            return False
        if word.text.endswith("ing"):  # 'Serena serving' has no misspelt name.
            return True
        is_like_a_name = any(self._near(*pair) for pair in self._with_neighbours(place)) or (
            stands_as_a_name and self._names.near([word.text], _VERY_LIKE)
        )
        return not is_like_a_name or is_in_a_caption(self._catalog, word)

    def _is_part_of_a_proper_name(self, place: int) -> bool:
        """'House' goes with 'White', if both have a capital."""
        return self._words(place)[0].typed.istitle() and any(
            self._is(other, Kind.OTHER)
            and self._words(other)[0].typed.istitle()
            and not self._describes(other)
            for other in (place - 1, place + 1)
        )

    def _is_an_unpictured_name(self, word: Word) -> bool:
        return word.may_be_a_name and bool(is_written_as_a_name(self._catalog, word))

    def _with_neighbours(self, place: int) -> list[tuple[int, int]]:
        """The first and last places of the word joined to a name beside it."""
        return [
            (min(place, other), max(place, other))
            for other in (place - 1, place + 1)
            if self._is(other, Kind.NAME)
        ]

    def _suggest_with_neighbour(self, place: int) -> bool:
        return any(self._suggest_name(*pair) for pair in self._with_neighbours(place))

    def _suggest_for(self, place: int) -> None:
        """Tries the word as part of a name beside it, and then as a name or a verb by itself."""
        is_last_of_two = self._is(place - 1, Kind.OTHER) and self._near(place - 1, place)
        if is_last_of_two or self._suggest_with_neighbour(place):
            self._suggest(place - 1, place, is_last_of_two or [])
        elif not (self._is(place + 1, Kind.OTHER) and self._suggest_name(place, place + 1)):
            names = self._near(place, place)
            verbs = [] if self._places(Kind.VERB) else self._finder.verbs.near(texts_of(self._words(place)))
            self._suggest(
                place, place, (verbs or names) if self._is(place - 1, Kind.NAME) else names or verbs
            )

    def _near(self, first: int, last: int) -> list[str]:
        return self._names.near(
            [word.text for phrase in self._phrases[first : last + 1] for word in phrase.words]
        )

    def _suggest_name(self, first: int, last: int) -> bool:
        self._suggest(first, last, names := self._near(first, last))
        return bool(names)

    def _suggest(self, first: int, last: int, others: list[str]) -> None:
        typed = [as_typed(phrase.words) for phrase in self._phrases]
        texts = (" ".join([*typed[:first], other, *typed[last + 1 :]]) for other in others)
        self.suggestions += [text for text in texts if text not in self.suggestions]
