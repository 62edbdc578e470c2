"""Cuts a typed request into names, a verb and other words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from wdw_core.captions.lexicon import listed, meanings
from wdw_core.store.queries.caption_text import is_written_as_a_name
from wdw_core.store.queries.catalog import Catalog
from wdw_core.store.queries.names import LONGEST_NAME, NameMatcher
from wdw_core.store.queries.words import JOINERS, Word, qualifies, texts_of, without_framing
from wdw_core.text.verb_forms import Verbs, base_form

_LONGEST_VERB = 4
# Articles and prepositions of German, French and Spanish. A noun follows them, which may also be a surname.
_FOREIGN_LEADS = {"am", "auf", "dem", "die", "ein", "eine", "einem", "einen", "einer", "im", "mit"}
_FOREIGN_LEADS |= {"au", "avec", "dans", "les", "sur", "un", "une", "con", "en", "las", "los", "una"}


class Kind(Enum):
    NAME = auto()
    VERB = auto()
    TITLE = auto()
    FILLER = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Phrase:
    kind: Kind
    words: list[Word]
    classes: tuple[str, ...] = ()
    """A verb's classes."""
    is_noun: bool = False
    """Whether a verb is typed as a noun, such as 'fist pump'."""

    @property
    def joiner(self) -> str | None:
        return self.words[0].text if self.kind == Kind.FILLER and self.words[0].text in JOINERS else None


class PhraseFinder:
    """Reads from the left, and takes the longest name or verb that starts at each word."""

    def __init__(self, catalog: Catalog, names: NameMatcher) -> None:
        self._catalog, self._names = catalog, names

    @cached_property
    def verbs(self) -> Verbs:
        return Verbs(self._catalog.verbs)

    @cached_property
    def _nouns(self) -> dict[str, str]:
        """The classes of nouns that verbs with an object give: 'handshake', 'fist pump', 'thumbs up'."""
        nouns: dict[str, str] = {}
        for phrase, verb_class in self._catalog.verbs.items():
            verb, _, thing = phrase.partition(" ")
            if thing in listed("body-parts"):
                nouns |= {f"{thing.removesuffix('s')}{gap}{verb}": verb_class for gap in ("", " ")}
            elif " " in thing:
                nouns[thing.removesuffix("s")] = verb_class
        return nouns

    def phrases(self, words: list[Word]) -> list[Phrase]:
        is_whole = self._names.spelt(texts_of(words)).is_whole
        if is_whole and (len(words) > 1 or not self.verbs.has_regular_form(words[0].text)):
            return [Phrase(Kind.NAME, words)]  # "Tim Cook" is a name, although "cook" is a verb.
        found: list[Phrase] = []
        rest = without_framing(words)
        while rest:
            found.append(self._next(found, rest))
            rest = rest[len(found[-1].words) :]
        found = _with_titles(found)
        return [self._checked(found, place) for place in range(len(found))]

    def _next(self, before: list[Phrase], rest: list[Word]) -> Phrase:
        name = Phrase(Kind.NAME, rest[: self._name_length(rest)])
        is_whole = self._names.matching(texts_of(name.words)).is_whole
        if is_whole and not self.verbs.has_regular_form(rest[0].text):
            return name
        verb = self._verb(before, rest)
        if verb and is_whole and len(verb.words) == len(name.words):
            return name if self._is_rather_a_name(before, verb, rest[len(verb.words) :]) else verb
        if verb and len(verb.words) >= len(name.words):
            return verb
        return name if name.words else Phrase(Kind.FILLER if rest[0].is_filler else Kind.OTHER, rest[:1])

    def _name_length(self, words: list[Word]) -> int:
        for length in range(min(LONGEST_NAME, len(words)), 0, -1):
            span, texts = words[:length], texts_of(words[:length])
            if all(word.is_filler for word in span):
                continue
            if any(word.is_filler or self.verbs.has_regular_form(word.text) for word in span):
                if self._names.spelt(texts).is_whole:
                    return length
            elif self._names.matching(texts).counts:
                # A garbled name may hold "Prime Minister", but before another name that is a title.
                is_title = texts[-1] in listed("titles") and self._name_length(words[length:])
                return 0 if is_title and all(word.is_ordinary for word in span) else length
        return 0

    def _verb(self, before: list[Phrase], rest: list[Word]) -> Phrase | None:
        """A person has one verb, so a second is read as other words. "The show" and "a drink" are nouns."""
        if rest[0].is_filler or any(phrase.kind == Kind.VERB for phrase in before):
            return None
        for length in (2, 1):
            if verb_class := self._nouns.get(" ".join(texts_of(rest[:length])).removesuffix("s")):
                return Phrase(Kind.VERB, rest[:length], (verb_class,), is_noun=True)
        may_be_a_noun = before and before[-1].words[-1].leads_a_noun and not before[-1].joiner
        if may_be_a_noun and not rest[0].text.endswith(("ing", "ed")):
            return None
        for length in range(min(_LONGEST_VERB, len(rest)), 0, -1):
            span, texts = rest[:length], texts_of(rest[:length])
            if span[-1].is_filler:
                continue
            spelt = self.verbs.spelt(texts) or self._meaning_of_light_verb(span)
            classes = sorted({self._catalog.verbs[verb] for verb in spelt})
            # "Shook" alone means "shake hands", but "shook his head" does not.
            after = [word for word in rest[length:] if not word.is_filler]
            if not classes and (not after or self._name_length(after)):
                classes = self.verbs.classes_of(texts)
            if classes:
                return Phrase(Kind.VERB, span, tuple(classes))
        return None

    def _meaning_of_light_verb(self, span: list[Word]) -> list[str]:
        """'Giving a speech' is stored as 'speak'."""
        lights = meanings("light-verbs")
        if len(span) < 2 or not any(light.endswith(f" {span[-1].text}") for light in lights):
            return []
        meaning = lights.get(f"{base_form(span[0].text)} {span[-1].text}", "")
        return [meaning] if meaning in self._catalog.verbs else []

    def _is_rather_a_name(self, before: list[Phrase], verb: Phrase, after: list[Word]) -> bool:
        if before and before[-1].kind == Kind.NAME:
            return False
        if (before and (before[-1].joiner or before[-1].words[-1].is_title)) or (
            after and after[0].text in JOINERS
        ):
            return True
        if after:
            return bool(self._verb([], after))
        query = "SELECT count(*) AS persons FROM annotations WHERE list_contains($classes, verb_class)"
        [doers] = self._catalog.rows(query, classes=list(verb.classes))
        return sum(self._names.matching(texts_of(verb.words)).counts.values()) > doers["persons"]

    def _checked(self, phrases: list[Phrase], place: int) -> Phrase:
        """Among many names, most words are somebody's: 'White House' and 'the crowd' name nobody."""
        phrase, before, after = phrases[place], phrases[:place][-1:], phrases[place + 1 :][:1]
        if phrase.kind != Kind.NAME or len(phrase.words) > 1 or (before and before[0].kind == Kind.TITLE):
            return phrase
        [word] = phrase.words
        is_whole, is_expected = self._names.matching([word.text]).is_whole, expects_a_name(phrases, place)
        if not is_whole and any(other.kind == Kind.NAME for other in before + after):
            return replace(phrase, kind=Kind.OTHER)  # It is rather the misspelt rest of that name.
        if is_whole and is_expected and not (after and after[0].kind in (Kind.OTHER, Kind.NAME)):
            return phrase
        if after and after[0].kind == Kind.OTHER and qualifies(word, after[0].words[0]):
            return replace(phrase, kind=Kind.OTHER)
        is_name = is_written_as_a_name(self._catalog, word)
        if is_name is None:
            is_name = (
                is_expected or not word.is_ordinary or (is_whole and not before[0].words[-1].leads_a_noun)
            )
        return phrase if is_name else replace(phrase, kind=Kind.OTHER)


def expects_a_name(phrases: list[Phrase], place: int) -> bool:
    return place == 0 or bool(phrases[place - 1].joiner) or phrases[place - 1].kind == Kind.TITLE


def _with_titles(phrases: list[Phrase]) -> list[Phrase]:
    """Marks the words before a name if a title is among them: 'former US President', 'Secretary of State'."""
    marked = list(phrases)
    for end in reversed(range(len(marked))):
        start = end
        while marked[end].kind == Kind.NAME and start and _may_be_in_a_title(marked[start - 1], end - start):
            start -= 1
        if any(phrase.words[0].is_title for phrase in marked[start:end]):
            marked[start:end] = [Phrase(Kind.TITLE, phrase.words) for phrase in marked[start:end]]
    return marked


def _may_be_in_a_title(phrase: Phrase, words_after: int) -> bool:
    first = phrase.words[0]
    is_title = len(phrase.words) == 1 and first.is_title
    return is_title or phrase.kind == Kind.OTHER or (words_after > 0 and first.text in ("of", "the", "us"))


def names_in_a_description(catalog: Catalog, words: list[Word], tables: list[NameMatcher]) -> Iterator[range]:
    """Yields the places of the names in a description of looks, in which few words are names."""
    leads, start = _FOREIGN_LEADS | listed("particles"), 0
    while start < len(words):
        word, length = words[start], 0
        if not word.is_filler and word.text not in leads and (word.may_be_a_name or word.typed[0].isupper()):
            texts = texts_of(words[start : start + LONGEST_NAME])
            lengths = range(len(texts), 0, -1)
            length = next((n for n in lengths if any(t.matching(texts[:n]).is_whole for t in tables)), 0)
        if length == 1 and (_is_no_name(words, start) or is_written_as_a_name(catalog, word) is False):
            length = 0
        if length:
            yield range(start, start + length)
        start += length or 1


def _is_no_name(words: list[Word], place: int) -> bool:
    """Whether the words around it make this one a noun or an adjective: 'ein Mann', 'in white'."""
    word = words[place]
    if any(qualifies(word, following) for following in words[place + 1 :][:1]):
        return True
    lead = words[place - 1] if place else None
    if not lead or lead.text in JOINERS:
        return False
    return lead.text in _FOREIGN_LEADS or (lead.leads_a_noun and word.is_ordinary and word.typed.islower())
