"""Finds known people's full names in a text. This needs no model, so it works in any language."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from wdw_core.text.spellings import fold

# A possessive "'s" and an elided article ("d'Emmanuel") are words of their own, but "O'Neal" is one.
_WORD = re.compile(r"\b[a-z]{1,4}['’](?=[^\W\da-z])|['’][sS]\b|\w+(?:['’](?![sS]\b)\w+)*")
_INSIDE_A_NAME = re.compile(r"[-‐‑]| ?[\"“”]? ?")
_HYPHENS = ("-", "‐", "‑")
_LONGEST_ABBREVIATION = 2  # "W." and "St." may stand inside a name; a longer word ends its sentence


class KnownNames:
    """An index of names of two words or more. Case, accents and hyphens do not matter."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._names = {words for name in names if len(words := folded_words(name)) > 1}
        self._first_words = {words[0] for words in self._names}
        self._longest = max(map(len, self._names), default=0)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Yields the start and end of each known name in the text. Of two that overlap, the first wins."""
        words = list(_WORD.finditer(text)) if self._names else []
        keys = [fold(word[0]) for word in words]
        start = 0
        while start < len(words):
            ends = range(min(start + self._longest, len(words)), start + 1, -1)
            for end in ends if keys[start] in self._first_words else ():
                if tuple(keys[start:end]) in self._names and _is_written_as_a_name(text, words[start:end]):
                    yield words[start].start(), words[end - 1].end()
                    start = end - 1
                    break
            start += 1

    def found_in(self, text: str) -> list[str]:
        """Returns each known name once, in order, as the text first writes it."""
        found: dict[str, str] = {}
        for start, end in self.spans(text):
            found.setdefault(fold(text[start:end]), text[start:end])
        return list(found.values())


def folded_words(name: str) -> tuple[str, ...]:
    return tuple(map(fold, _WORD.findall(name)))


def _is_written_as_a_name(text: str, words: list[re.Match[str]]) -> bool:
    """Whether the words have capitals, have no punctuation between them, and are no part of a compound."""
    start, end = words[0].start(), words[-1].end()
    in_compound = (text[start - 1 : start] in _HYPHENS and text[start - 2 : start - 1].isalpha()) or (
        text[end : end + 1] in _HYPHENS and text[end + 1 : end + 2].isalpha()
    )
    if in_compound or sum(not word[0].islower() for word in words) < 2:
        return False
    for word, following in pairwise(words):
        gap = text[word.end() : following.start()]
        if not _INSIDE_A_NAME.fullmatch(
            gap.removeprefix(".") if len(word[0]) <= _LONGEST_ABBREVIATION else gap
        ):
            return False
    return True
