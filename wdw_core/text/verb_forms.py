"""Matches a typed verb, in any tense, to the known verbs.

A Snowball stemmer matches regular English forms, and simplemma's dictionaries the irregular ones and those
of other languages. The caption parser's lemmatiser is not used, as it takes longer to load than a search.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import cache, lru_cache

from wdw_core.text.spellings import fold
from wdw_core.text.typed import is_no_value
from wdw_core.text.verb_classes import translated_languages, translations

# simplemma gives a word one lemma, and takes these forms for other words.
_HOMOGRAPHS = {
    "bent": "bend", "bit": "bite", "bore": "bear", "broke": "break", "dove": "dive", "drunk": "drink",
    "gone": "go", "left": "leave", "putted": "putt", "putting": "putt", "rose": "rise", "rung": "ring",
    "shook": "shake", "shot": "shoot", "swore": "swear", "thought": "think", "won": "win", "feet": "foot",
}  # fmt: skip
# Verbs are stored without these words: "raising her arms", "looks on".
_FILLERS = {"a", "an", "the", "his", "her", "their", "is", "are", "was", "were", "on", "up", "down", "out"}
_FILLERS |= {"to", "at", "with"}
_REFLEXIVE = {"sich", "se", "s"}
# Those of the third person and the present participle, in the translated languages.
_ENDINGS = {"t", "et", "end", "e", "ent", "ant", "a", "an", "en", "ando", "iendo"}


class Verbs:
    """The known verbs, each with its class. A verb may have several words, as "shake hands" does."""

    def __init__(self, classes: Mapping[str, str]) -> None:
        self._classes = classes
        self._words = {verb: _without_fillers(fold(verb).split()) for verb in sorted(classes)}

    def classes_of(self, words: Sequence[str]) -> list[str]:
        """'shook hands' gives that class; so does 'shook', unless it is a verb by itself."""
        verbs = self.spelt(words) or self._starting_with(_without_fillers(words), self._words)
        return sorted({self._classes[verb] for verb in verbs})

    def spelt(self, words: Sequence[str]) -> list[str]:
        """Returns the verbs that have just these words, or else those that the words are a form of."""
        typed = _without_fillers(words)
        as_long = [verb for verb, parts in self._words.items() if 0 < len(parts) == len(typed)]
        exact = [verb for verb in as_long if self._words[verb] == typed]
        found = exact or self._starting_with(typed, as_long) or _translated_verbs(words, self._classes)
        return sorted(found, key=len, reverse=True)

    def has_regular_form(self, word: str) -> bool:
        """Whether the word starts a known verb, as far as can be told without loading the dictionary."""
        return any(_is_form(word, parts[0]) for parts in self._words.values() if parts)

    def _starting_with(self, typed: list[str], verbs: Iterable[str]) -> list[str]:
        heads = {
            verb: parts[0]
            for verb in verbs
            if 0 < len(typed) <= len(parts := self._words[verb]) and all(map(_is_form, typed[1:], parts[1:]))
        }
        # The dictionary takes a tenth of a second to load, so it is asked last.
        regular = [verb for verb, head in heads.items() if _is_form(typed[0], head)]
        return regular or [verb for verb, head in heads.items() if base_form(typed[0]) == head]

    def near(self, words: Sequence[str]) -> list[str]:
        """Returns up to three verbs that the words may be a misspelling of."""
        typed = " ".join(words)
        forms = _stem(typed), base_form(typed) if typed else "", typed
        close = (verb for form in forms for verb in get_close_matches(form, self._classes, cutoff=0.66))
        return list(dict.fromkeys(close))[:3]


def _translated_verbs(words: Sequence[str], verbs: Iterable[str]) -> list[str]:
    """Those of the verbs of other languages that the words are a form of: "winkt", "freut sich"."""
    typed = [word for word in words if word not in _REFLEXIVE]
    if len(typed) != 1:
        return []
    found = [verb for verb in verbs if verb in _stems() and _is_translated_form(typed[0], verb)]
    is_reflexive = len(typed) < len(words)
    return [verb for verb in found if (verb != _plain(verb)) == is_reflexive] or found


@cache
def _stems() -> dict[str, tuple[str, str]]:
    """The language and folded stem of each translated verb."""
    return {
        verb: (language, re.sub(r"(?:[aei]r|re|e?n)$", "", fold(_plain(verb))))
        for language in translated_languages()
        for verb in translations(language)
    }


def _plain(verb: str) -> str:
    return re.sub(r"^(?:sich |se |s')|(?<=r)se$", "", verb)


def _is_translated_form(word: str, verb: str) -> bool:
    from simplemma import lemmatize

    language, stem = _stems()[verb]
    if verb.startswith("s'"):  # Folding joins the pronoun to the verb.
        word = word.removeprefix("s")
    if word.startswith(stem) and word.removeprefix(stem) in _ENDINGS:
        return True
    return word[:2] == stem[:2] and lemmatize(word, language, low_memory=True) == _plain(verb)


def _is_form(word: str, base: str) -> bool:
    if base in (word, _HOMOGRAPHS.get(word)):
        return True
    # The stemmer alone would also take "conference" for "confer", and "designating" for "design".
    most_added = 4 if word.endswith("ing") else 3 if word.endswith("ed") else 2 * word.endswith("s")
    return word[:1] == base[:1] and 0 < len(word) - len(base) <= most_added and _stem(word) == _stem(base)


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    import snowballstemmer

    return snowballstemmer.stemmer("english").stemWord(word)  # Threads cannot share a stemmer.


def base_form(word: str) -> str:
    from simplemma import lemmatize

    return _HOMOGRAPHS.get(word) or lemmatize(word, "en").lower()


def _without_fillers(words: Sequence[str]) -> list[str]:
    return [word for word in words if word not in _FILLERS] or list(words)


def verb_of(typed: str, verbs: Verbs) -> str | None:
    """Returns the verb as a caption's would be stored: "Juggling the balls." becomes "juggle balls"."""
    if is_no_value(typed) or fold(typed) == "nothing":
        return None
    if known := verbs.spelt(fold(typed).split()):
        return known[0]
    verb, *rest = _without_fillers(typed.lower().strip(" .,;:!?\"'").split() or [typed])
    translated = Verbs(dict.fromkeys([] if _is_english(verb) else _stems(), ""))
    if known := translated.spelt(fold(typed).split()):
        return known[0]
    return " ".join([base_form(verb), *rest])


def _is_english(word: str) -> bool:
    from simplemma import is_known

    return is_known(word, "en")
