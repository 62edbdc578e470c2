"""Tells a caption's language by its frequent words and by dictionaries. No spaCy model is loaded for this."""

import re
from collections import Counter
from functools import cache, lru_cache
from itertools import groupby, pairwise
from pathlib import Path

from simplemma import is_known, lemmatize

from wdw_core.captions.lexicon import FOLDERS, groups_in, listed
from wdw_core.text.verb_classes import translations

_WORD = re.compile(
    r"\b(?:[a-z]\.){2,}"  # "v.l."
    r"|\b[A-Z]'[A-Z][^\W\d_]*"  # "D'Angelo"
    r"|\b[^\W\d_]{1,4}'(?=\w\w)"  # an elided article
    r"|[^\W\d_]+(?:-\w+)*"
)
# A film's title may be in any language, and so may a credit.
_TITLE = re.compile(r"(?<!\w)[\"“„«'‘](?:[^\"“”„«» ]{0,30} ){0,5}?[^\"“”„«» ]{0,30}?[\"”“»'’](?!\w)")
_SIDE = re.compile(r"\(\d?[a-z]\.?\)")  # the Spanish "(i)" is no word
_CREDIT = re.compile(r"(?:©|picture alliance|\b(?:Foto|Photo|Bild\w{0,6}|Quelle) ?:)[^.]{0,100}$")
_SENTENCE_END = re.compile(r"(?<=[a-zà-ÿ\d)]{3}[.!?]) |\n")
_CLEAR_LEAD = 2  # frequent words by which one language must lead for a single sentence to settle it
_MOST_WORDS = 30  # looked up in a dictionary
_SHORT = 3  # letters; so short a word with a capital is more often part of a name than a frequent word


def language_of(text: str) -> str | None:
    """The code of the language to read the text in, or None if that has no reader.

    A bilingual text goes by its first sentence in a language with a reader. A text that gives no sign, such
    as a list of names, counts as English.
    """
    text = _SIDE.sub("", _CREDIT.sub("", text))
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
    titles = {code: _count_titles(words, code) for code in FOLDERS}
    most, unread = max(votes.values()), max(votes[code] for code in votes if code not in FOLDERS)
    english = sum(_is_known(word, "en") for word in plain)
    if votes["en"] == most and not any(titles.values()) and 2 * english >= len(plain) + bool(not most):
        return "en"
    scores = {
        code: votes[code] + titles[code] + sum(_is_known(word, code) for word in plain)
        for code in FOLDERS
        if code == "en"
        or (votes[code] >= unread and (titles[code] or _shows(code, words)) and _fits(code, words, share=0.6))
    }
    best = max(scores, key=lambda code: (scores[code], code == "en", _count_known(words, code)))
    has_foreign_words = unread and not votes["en"] and len(plain) > max(english, 1)
    return None if best == "en" and (most - votes["en"] >= _CLEAR_LEAD or has_foreign_words) else best


def _shows(language: str, words: list[str]) -> bool:
    """Whether the text has more of the language than one loanword, or a first word as in "Die Hard"."""
    frequent = _frequent_words()[language] - _frequent_words()["en"]
    if words[1:] and len(words[0]) <= _SHORT and words[1].istitle() and not _is_own(words[1], language):
        words = [words[0].upper(), *words[1:]]
    own = [word for word in _plain(words) if _is_own(word, language)]
    is_inflected = any(
        _lemma(word, language).lower() not in (word, word.removesuffix("s")) or is_scene_verb(word, language)
        for word in own
    )
    return is_inflected or len(own) > 1 or not frequent.isdisjoint(_outside_names(words))


@cache
def _frequent_words() -> dict[str, frozenset[str]]:
    others = groups_in(Path(__file__).with_name("other-languages.txt"))
    return {language: listed("common", language) for language in FOLDERS} | others


@cache
def _name_parts() -> frozenset[str]:
    return listed("particles") | listed("place-starts")


def _words(text: str) -> list[str]:
    words = _WORD.findall(_TITLE.sub(" ", text).replace("’", "'"))
    if not text.isupper():
        return words
    return [word.title() for word in words[:1]] + [_in_ordinary_case(word) for word in words[1:]]


def _in_ordinary_case(word: str) -> str:
    """A word of a text in capitals counts as a name unless it is known as something else."""
    key = word.lower()
    is_ordinary = key not in _name_parts() and (
        any(key in words for words in _frequent_words().values())
        or (_is_known(key, "en") and _lemma(key, "en").islower())
        or any(is_scene_verb(key, code) for code in FOLDERS if code != "en")
    )
    return key if is_ordinary else word.title()


def _plain(words: list[str]) -> list[str]:
    return [word for word in words if word.islower() and len(word) > _SHORT and word.isalpha()][:_MOST_WORDS]


def _votes(words: list[str]) -> Counter[str]:
    keys = _outside_names(words)
    return Counter({code: sum(key in words for key in keys) for code, words in _frequent_words().items()})


def _outside_names(words: list[str]) -> list[str]:
    """The words in lower case, without the small words of "Oscar de la Renta" or "Kim Jong Un"."""
    runs = [list(run) for _, run in groupby(words, key=lambda word: word.lower() in _name_parts())]
    kept = []
    for before, run, after in zip([[""], *runs], runs, [*runs[1:], [""]], strict=False):
        if not (run[0].lower() in _name_parts() and before[-1].istitle() and after[0].istitle()):
            kept += run
    return [
        word.lower()
        for index, word in enumerate(kept)
        if word.islower() or len(word) > _SHORT or word.endswith("'") or (index == 0 and _opens_prose(words))
    ]


def _opens_prose(words: list[str]) -> bool:
    """Whether the first word owes its capital to its place, unlike that of "El Paso" or "UN"."""
    is_name = words[0].lower() in _name_parts() and not "".join(words[1:2]).islower()
    return not is_name and (len(words[0]) == 1 or not words[0].isupper())


def _count_titles(words: list[str], language: str) -> int:
    """Counts the titles that English does not share: "Kanzler", and "Bundestrainer" before a name."""
    titles = _long_titles(language)
    return sum(
        (key in titles or (after.istitle() and key.endswith(titles) and _is_known(key, language)))
        and not _is_known(key, "en")
        for word, after in pairwise([*words, ""])
        for key in [word.lower().rpartition("-")[2]]
    )


@cache
def _long_titles(language: str) -> tuple[str, ...]:
    return tuple(title for title in listed("titles", language) if len(title) > 5 and language != "en")


def _count_known(words: list[str], language: str) -> int:
    """Counts the words of names too, which can settle a tie."""
    keys = [word.lower() for word in words[:_MOST_WORDS]]
    return sum(_is_known(key, language) + (key in _frequent_words()[language]) for key in keys)


def is_scene_verb(word: str, language: str) -> bool:
    """Whether the word is an inflected form of a verb that photos show, and not spelt as "Marquez" is."""
    # The dictionary takes "saluda" and "pose" for nouns, but their plurals for verbs.
    lemmas = {_lemma(word + ending, language) for ending in ("", "n", "nt") if not ending or word[-1] in "ae"}
    is_verb = not (lemmas - {word}).isdisjoint(translations(language))
    return is_verb and len(word) > _SHORT and word[-1] not in "oz"


def _is_own(word: str, language: str) -> bool:
    return not _is_known(word, "en") and _is_known(word, language)


def _fits(language: str, words: list[str], share: float) -> bool:
    """Whether the dictionary has that share of the words. The English reader checks that for itself."""
    plain = [] if language == "en" else _plain(words)
    known = sum(word in _frequent_words()[language] or _is_known(word, language) for word in plain)
    return known >= share * len(plain)


@lru_cache(20_000)
def _is_known(word: str, language: str) -> bool:
    return is_known(word, language, low_memory=True)


@lru_cache(20_000)
def _lemma(word: str, language: str) -> str:
    return lemmatize(word, language, low_memory=True)
