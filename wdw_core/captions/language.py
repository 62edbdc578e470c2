"""Tells a caption's language by its frequent words and by dictionaries. No spaCy model is loaded for this."""

import re
from collections import Counter
from functools import cache, lru_cache
from pathlib import Path

from simplemma import is_known

from wdw_core.captions.lexicon import FOLDERS, groups_in, listed

_WORD = re.compile(r"\b[^\W\d_]{1,4}'(?=\w\w)|[^\W\d_]+")
# A film's title may be in any language, and so may a credit.
_TITLE = re.compile(r"(?<!\w)[\"“„«'‘](?:[^\"“”„«» ]{0,30} ){0,5}?[^\"“”„«» ]{0,30}?[\"”“»'’](?!\w)")
_CREDIT = re.compile(r"(?:©|picture alliance|\b(?:Foto|Photo|Bild\w{0,6}|Quelle) ?:)[^.]{0,100}$")
_SENTENCE_END = re.compile(r"(?<=[a-zà-ÿ\d)]{3}[.!?]) |\n")
_CLEAR_LEAD = 2  # frequent words by which one language must lead for a single sentence to settle it
_MOST_WORDS = 30  # looked up in a dictionary


def language_of(text: str) -> str | None:
    """The code of the language to read the text in, or None if that has no reader.

    A bilingual text goes by its first sentence in a language with a reader. A text that gives no sign, such
    as a list of names, counts as English.
    """
    text = _CREDIT.sub("", text)
    for words in map(_words, _SENTENCE_END.split(text)):
        (language, most), (_, second) = _votes(words).most_common(2)
        if language in FOLDERS and most - second >= _CLEAR_LEAD and _fits(language, words, share=0.4):
            return language
    return _by_dictionary(_words(text))


def is_clearly_not_in(language: str, sentence: str) -> bool:
    votes = _votes(_words(sentence))
    return max(votes.values()) - votes[language] > _CLEAR_LEAD


def _by_dictionary(words: list[str]) -> str | None:
    """Settles a text that frequent words leave open, such as "Olaf Scholz winkt"."""
    votes, plain = _votes(words), _plain(words)
    titles = {code: sum(_is_own_title(word, code) for word in words) for code in FOLDERS}
    most, unread = max(votes.values()), max(votes[code] for code in votes if code not in FOLDERS)
    is_mostly_english = 2 * sum(_is_known(word, "en") for word in plain) >= len(plain)
    if votes["en"] == most and not any(titles.values()) and is_mostly_english:
        return "en"
    scores = {
        code: votes[code] + titles[code] + sum(_is_known(word, code) for word in plain)
        for code in FOLDERS
        if code == "en" or (votes[code] >= unread and _fits(code, words, share=0.6))
    }
    # In a tie, capitalised words count too.
    known = {code: sum(_is_known(word.lower(), code) for word in words[:_MOST_WORDS]) for code in scores}
    best = max(scores, key=lambda code: (scores[code], code == "en", known[code]))
    is_foreign = most - votes["en"] >= _CLEAR_LEAD or (unread and not votes["en"] and len(plain) > 1)
    return None if best == "en" and is_foreign else best


@cache
def _frequent_words() -> dict[str, frozenset[str]]:
    others = groups_in(Path(__file__).with_name("other-languages.txt"))
    return {language: listed("common", language) for language in FOLDERS} | others


@cache
def _name_starts() -> frozenset[str]:
    return listed("particles") | listed("place-starts")


def _words(text: str) -> list[str]:
    return _WORD.findall(_TITLE.sub(" ", text).replace("’", "'"))


def _plain(words: list[str]) -> list[str]:
    return [word for word in words if word.islower() and len(word) > 3 and word.isalpha()][:_MOST_WORDS]


def _votes(words: list[str]) -> Counter[str]:
    """Counts each language's frequent words, apart from those in names such as "Leonardo da Vinci"."""
    keys = []
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        is_particle = word.lower() in listed("particles") and before.istitle() and after.istitle()
        is_name = word[0].isupper() and len(word) < 4 and not word.endswith("'")
        in_capitals = word.isupper() and before.isupper() and after.isupper()
        if not is_particle and (
            in_capitals
            or not is_name
            or (not before and (after.islower() or word.lower() not in _name_starts()))
        ):
            keys.append(word.lower())
    return Counter({code: sum(key in words for key in keys) for code, words in _frequent_words().items()})


def _is_own_title(word: str, language: str) -> bool:
    """Whether the word is a title that English does not share, such as "Kanzler"."""
    key = word.lower()
    return (
        language != "en" and len(key) > 5 and key in listed("titles", language) and not _is_known(key, "en")
    )


def _fits(language: str, words: list[str], share: float) -> bool:
    """Whether the dictionary has that share of the words. The English reader checks that for itself."""
    plain = [] if language == "en" else _plain(words)
    return sum(_is_known(word, language) for word in plain) >= share * len(plain)


@lru_cache(20_000)
def _is_known(word: str, language: str) -> bool:
    return is_known(word, language, low_memory=True)
