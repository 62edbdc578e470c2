"""Decides whether two spellings may be the same name."""

import re
import unicodedata
from functools import lru_cache
from hashlib import blake2s
from zlib import crc32

_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "'": "", "’": ""})
_SUFFIXES = {"jr", "sr", "ii", "iii", "iv"}
# Letters that transliterations exchange: Gaddafi and Qadhafi, Putin and Poutine, Chernenko and Tschernenko.
_ALIKE = str.maketrans("cqgzwj", "kkksvy")
_SOUNDLESS = str.maketrans("", "", "aeiouyh")
_DOUBLED = re.compile(r"(.)(?=\1)", re.DOTALL)
# The common English short forms that begin with another letter than their name.
_NICKNAMES = {
    short: name
    for name, shorts in {
        "anthony": "tony",
        "edward": "ted teddy ned",
        "elizabeth": "liz beth betty betsy",
        "margaret": "peggy",
        "rebecca": "becky",
        "richard": "dick",
        "robert": "bob bobby",
        "william": "bill billy",
    }.items()
    for short in shorts.split()
}
_PLAIN_WORD = re.compile("[a-z0-9]+")
_ACCENT = re.compile("[\u0300-\u036f]")

WORD_BITS = 21
"""A name's key is three fields of this size: its last word's sound, its first word's, and its letters."""
_FIELD = (1 << WORD_BITS) - 1


@lru_cache(maxsize=16)  # `mention_key` folds each name twice.
def fold(name: str) -> str:
    """'Lula da  SILVA' -> 'lula da silva': no case, Latin accents or punctuation."""
    letters = name.casefold()
    if letters.isascii():
        if letters.replace(" ", "").isalnum():
            return " ".join(letters.split())
        return " ".join(_PLAIN_WORD.findall(letters.replace("'", "")))
    letters = _ACCENT.sub("", unicodedata.normalize("NFKD", letters)).translate(_UNACCENTED)
    return " ".join(
        "".join(" " if unicodedata.category(mark)[0] in "PZCS" else mark for mark in letters).split()
    )


def full_words(name: str) -> list[str]:
    """Returns the name's words without initials and 'Jr.', unless it has no others."""
    words = fold(name).split() or [name]
    return [word for word in words if len(word) > 1 and word not in _SUFFIXES] or words


@lru_cache(maxsize=1 << 16)
def sound(word: str) -> str:
    """Returns a phonetic code that transliterations share: 'Zelenskiy' and 'Zelensky' -> 'slnsk'."""
    if len(word) <= 3:
        return word
    letters = word.replace("ph", "f").translate(_ALIKE)
    start = "a" if letters[0] in "aeiou" else letters[0]
    return _DOUBLED.sub("", start + letters[1:].translate(_SOUNDLESS))


def mention_key(mention: str) -> int:
    """Returns a key that ignores case and accents. Similar names share its fields: see `WORD_BITS`."""
    words = full_words(mention)
    # The letters get a different hash, because in a script with no spaces all three fields hash one text.
    letters = int.from_bytes(blake2s((fold(mention) or mention).encode(), digest_size=4).digest())
    last, first = crc32(sound(words[-1]).encode()), crc32(sound(words[0]).encode())
    return ((last & _FIELD) << WORD_BITS | first & _FIELD) << WORD_BITS | letters & _FIELD


def may_be_one(a: str, b: str) -> bool:
    """Whether one person could go by both: the same surname, and no first names that contradict."""
    shorter, longer = sorted((full_words(a), full_words(b)), key=len)
    if not all(any(_is_form_of(word, other) for other in longer[:-1]) for word in shorter[:-1]):
        return False
    return _is_respelling(shorter[-1], longer[-1])


def is_variant_of(mention: str, name: str) -> bool:
    """Whether the mention is the name's bare surname, or the name with other initials, a title or word order.

    Stricter than `may_be_one`: Maria is not Mario, a "Jr." is not his father, and H. W. is not W.
    """
    words, own = (fold(text).split() or [text] for text in (mention, name))
    if len(words) == 1 or len(own) == 1:
        return words == full_words(name)[-1:]
    if _SUFFIXES.intersection(words) != _SUFFIXES.intersection(own):
        return False
    if words[-len(own) :] == own or ("," in mention and sorted(words) == sorted(own)):
        return True
    words, own = ([word for word in text if word not in _SUFFIXES] or text for text in (words, own))
    if min(len(words), len(own)) > 2 and len(words) != len(own):
        return False
    given = zip(words[:-1], own[:-1], strict=False)
    return _is_respelling(words[-1], own[-1]) and all(a in (b, b[0]) or b == a[0] for a, b in given)


def share_initial_and_surname(a: str, b: str) -> bool:
    """True of 'Tom Daschle' and 'Thomas Daschle', but also of some brothers."""
    first, second = full_words(a), full_words(b)
    return first[0][0] == second[0][0] and first[-1] == second[-1]


def are_near(a: str, b: str) -> bool:
    """Whether two names for one photo are likely one person's: 'Joe Biden' with 'Joseph Biden' or 'Joe'."""
    shorter, longer = sorted((fold(text).split() or [text] for text in (a, b)), key=len)
    if len(shorter) == 1:
        return shorter[0] in longer
    return are_one_generation(a, b) and (may_be_one(a, b) or share_initial_and_surname(a, b))


def are_one_generation(a: str, b: str) -> bool:
    """False if only one of the names has a 'Jr.', or the like."""
    return _SUFFIXES.intersection(fold(a).split()) == _SUFFIXES.intersection(fold(b).split())


def _is_form_of(a: str, b: str) -> bool:
    is_nickname = _NICKNAMES.get(a, a) == _NICKNAMES.get(b, b)
    return is_nickname or a.startswith(b) or b.startswith(a) or _is_respelling(a, b)


def _is_respelling(a: str, b: str) -> bool:
    if a == b or sound(a) != sound(b):
        return a == b
    from nltk import edit_distance  # takes a second to import

    return edit_distance(a, b, transpositions=True) <= max(1, min(len(a), len(b)) // 2.4)
