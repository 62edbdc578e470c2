"""The words of a typed request, and what English says about each."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from wdw_core.captions.lexicon import listed
from wdw_core.text.spellings import fold
from wdw_core.text.verb_forms import base_form

JOINERS = {"and", "with", "or"}
NEGATIONS = {"not", "no", "without", "except"}
DETERMINERS = {"a", "an", "the", "his", "her", "their", "its", "some", "this", "that", "another"}
ANYBODY = {"anyone", "anybody", "someone", "somebody", "everyone", "everybody", "people", "person", "persons"}
_EMPTY = {"is", "are", "was", "were", "be", "being", "who", "while", "as", "when", "where", "he", "she"}
_EMPTY |= {"they", "him", "them", "it", "together", "both", "all", "any", "up", "down", "out", "please"}
_EMPTY |= {"something", "anything", "each", "other", "pictured", "seen", "shown"}
_PHOTOS = "(photo|picture|image|photograph|pic|shot)"
_OPENING = re.compile(
    rf"(please )?((find|search|get|i need|i want|looking(?= for)|(show|give)(?= me| all| {_PHOTOS}s))"
    rf"( me| for)? )?((all|any|some|an?|the) )*({_PHOTOS}s? (of|with|showing|where|in which) )?"
)
_CLOSING = re.compile(r"(photos|pictures|images|pics)")
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b", re.IGNORECASE)
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


@dataclass(frozen=True)
class Word:
    text: str
    """Without case, accents or punctuation."""
    typed: str

    @property
    def is_filler(self) -> bool:
        """Whether the word says nothing that could be searched for."""
        return any(self.text in kind for kind in (_EMPTY, JOINERS, ANYBODY)) or self.leads_a_noun

    @property
    def leads_a_noun(self) -> bool:
        return self.text in DETERMINERS or self.text in listed("prepositions") - NEGATIONS

    @property
    def is_title(self) -> bool:
        return any(self.text in listed(kind) for kind in ("titles", "titles-or-names", "honorifics"))

    @property
    def is_ordinary(self) -> bool:
        """Whether the English dictionary has the word in lower case."""
        return self.text in _dictionary()

    @property
    def participle(self) -> str:
        """'shook' -> 'shaking'. A word that is no verb stays as it is."""
        base = base_form(self.text)
        forms = (f"{stem}ing" for stem in (base, base.removesuffix("e"), base + base[-1]))
        return next((form for form in forms if _dictionary().get(form) in (base, form)), self.text)

    @property
    def is_adjective(self) -> bool:
        """Whether the word has a superlative."""
        stems = (self.text, self.text.removesuffix("e"), self.text + self.text[-1])
        return any(_dictionary().get(f"{stem}est") == self.text for stem in stems)

    @property
    def is_proper(self) -> bool:
        """Whether the English dictionary has the word with a capital."""
        return self.text.capitalize() in _dictionary()

    @property
    def may_be_a_name(self) -> bool:
        return not self.is_ordinary or self.is_proper


def words_in(text: str) -> list[Word]:
    words: list[Word] = []
    for token in _POSSESSIVE.sub("", text).split():
        pieces, folded = re.findall(r"[\w'’\u0300-\u036f]+", token), fold(token).split()
        is_aligned = list(map(fold, pieces)) == folded
        words += map(Word, folded, pieces if is_aligned else folded)
    return words


def without_framing(words: list[Word]) -> list[Word]:
    """Drops what only frames a request, as in "show me photos of ..." and "... pictures"."""
    opening = _OPENING.match(" ".join(texts_of(words)))
    framing = opening[0].split() if opening else []
    rest = words if DETERMINERS.issuperset(framing) else words[len(framing) :]
    is_closing = len(rest) > 1 and _CLOSING.fullmatch(rest[-1].text) and not rest[-2].text.endswith("ing")
    return rest[:-1] if is_closing else rest


def qualifies(word: Word, following: Word) -> bool:
    """Whether the word is an adjective before a noun, as in 'white dress'."""
    return word.typed.islower() and word.is_adjective and following.is_ordinary and not following.is_filler


def texts_of(words: Sequence[Word]) -> list[str]:
    return [word.text for word in words]


def as_typed(words: Sequence[Word]) -> str:
    return " ".join(word.typed for word in words)


def written_out(text: str) -> str:
    """Like `fold`, but an umlaut becomes two letters: 'Schröder' -> 'schroeder'."""
    return fold(unicodedata.normalize("NFC", text.lower()).translate(_UMLAUTS))


@cache
def _dictionary() -> Mapping[str, str]:
    from simplemma.strategies import DefaultDictionaryFactory  # It takes a tenth of a second to load.

    return DefaultDictionaryFactory().get_dictionary("en")
