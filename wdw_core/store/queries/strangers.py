"""Finds the name of somebody whom the workspace does not know, in a description of looks."""

import threading

import numpy as np

from wdw_core.captions.lexicon import listed
from wdw_core.store.queries.words import DETERMINERS, Word

# Among English word vectors, the words of other languages lie near each other and far from names.
_FOREIGN = "und nicht machen Haus Wasser avec faire maison pour hacer casa para della niet"
_NAMES = "Smith Rodriguez Schmidt Ivanov Maria Ahmed Reagan Thatcher Gorbachev Chirac Mandela Maradona"
_one_caller = threading.Lock()


def stranger_in(words: list[Word]) -> str | None:
    """The first words that the English caption parser takes for a person. It misses some."""
    rare = [
        word
        for before, word in zip([None, *words], words, strict=False)
        if word.text.isascii() and word.text.isalpha() and not word.is_ordinary
        if not (before and before.text in DETERMINERS)
    ]
    if not rare or _is_plainly_foreign(words):
        return None
    with _one_caller:  # The gallery has threads, and spaCy serves one.
        return _first_name(words, rare)


def _is_plainly_foreign(words: list[Word]) -> bool:
    if (listed("foreign") - listed("particles")).intersection(word.text for word in words):
        return True
    return len(words) == 1 and words[0].typed.islower() and not words[0].is_proper


def _first_name(words: list[Word], rare: list[Word]) -> str | None:
    from wdw_core.captions.english.reader import READER  # spaCy takes a second to load.
    from wdw_core.captions.english.vocabulary import is_given_name
    from wdw_core.captions.known_names import KnownNames

    likely = {word.typed.capitalize() for word in rare if _is_rather_a_name(word)}
    raised = [word for word in words if word.may_be_a_name or is_given_name(word.text)]
    texts = [" ".join(word.typed.capitalize() if word in raised else word.typed for word in words)]
    if words[0].typed in likely and all(word.is_filler for word in words[1:2]):
        texts.append(f"{words[0].typed} smiles.")  # The parser doubts a lone surname that has no verb.
    names = (pair.name for pairs in READER.read(texts, KnownNames(())) for pair in pairs or ())
    return next((name for name in names if likely.intersection(name.split())), None)


def _is_rather_a_name(word: Word) -> bool:
    from wdw_core.captions.english.vocabulary import vector

    names, foreign = (np.sum([*map(vector, typical.split())], axis=0) for typical in (_NAMES, _FOREIGN))
    towards_names = names / np.linalg.norm(names) - foreign / np.linalg.norm(foreign)
    return bool(vector(word.typed.capitalize()) @ towards_names > 0)
