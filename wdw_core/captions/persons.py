"""Decides which candidates are people, by adding up the evidence for and against each."""

import re
from collections.abc import Callable

from wdw_core.captions import english
from wdw_core.captions.candidates import Candidate, is_title
from wdw_core.captions.dates import MONTH_WORDS
from wdw_core.captions.lexicon import listed
from wdw_core.captions.positions import position_at
from wdw_core.captions.sentences import ARTICLES, POSSESSIVES, Sentence

_ENOUGH = 2
# The recogniser is the costliest step, so it sees only the candidates that it could turn, with the
# few words either side that its network looks at.
_RECOGNISED, _RECOGNISED_AS_THING = 2, -1
_CONTEXT = 4


def _titled(name: Candidate) -> bool:
    return name.title is not None


def _follows_office(name: Candidate) -> bool:
    """As in "his wife, Michelle" and "Secretary of State John Kerry"."""
    at = name.sentence.at
    if name.before.key == ",":
        return is_title(at(name.start - 2))
    return name.before.capitalised and len(name.keys) > 1


def _has_position(name: Candidate) -> bool:
    return position_at(name.sentence, name.end) is not None


def _is_described(name: Candidate) -> bool:
    """An age, "who", a party or a trade follows."""
    following = name.sentence.keys(name.end, name.end + 6)
    if re.match(r"(, )?whos?e? |, \d\d? ,|[,(] [dr]-", " ".join(following) + " "):
        return True
    apposition = name.sentence[name.end + 1 : name.end + 6] if name.after.key == "," else []
    for index, word in enumerate(apposition, name.end + 1):
        if not word.key[0].isalnum() and word.key not in POSSESSIVES:
            break
        if is_title(word) and not word.capitalised:
            return not name.sentence.at(index + 1).capitalised
    return False


def _acts(name: Candidate) -> bool:
    key = name.after.key
    verb = english.base_form(key)
    if name.after.key == "is":
        verb, key = english.base_form(name.sentence.at(name.end + 1).key), ""
    human = verb in listed("scene-verbs") or verb in ("say", "tell")
    return human and verb != key and not name.after.capitalised and not _follows_place_word(name)


def _plays_for(name: Candidate) -> bool:
    """As in "Britain's Andy Murray" and "Andy Murray of Britain"."""
    at = name.sentence.at
    owned = name.before.key in POSSESSIVES and at(name.start - 2).capitalised
    return len(name.keys) > 1 and (owned or (name.after.key == "of" and at(name.end + 1).capitalised))


def _starts_like_a_name(name: Candidate) -> bool:
    return english.is_name_like(name.keys[0])


def _has_the_shape_of_a_name(name: Candidate) -> bool:
    keys = name.keys
    return len(keys) > 1 and not any(english.is_common_word(key) for key in keys if len(key) > 3)


def _is_ordinary_words(name: Candidate) -> bool:
    return all(map(english.is_common_word, name.keys))


def _is_an_opening_word(name: Candidate) -> bool:
    """Its capital says nothing."""
    opens = name.before.key in (".", ":", '"', "“")
    return opens and len(name.keys) == 1 and _is_ordinary_words(name) and not _acts(name)


def _has_article(name: Candidate) -> bool:
    start = name.start
    while name.sentence.at(start - 1).capitalised and start > 1 and not name.title:
        start -= 1
    return name.sentence.at(start - 1).key in ARTICLES and (start == name.start or not _follows_office(name))


def _follows_place_word(name: Candidate) -> bool:
    """As in "in Tunica" and "in Tunica, Mississippi"."""
    at, index = name.sentence.at, name.start - 1
    if name.before.key == "," and at(index - 1).capitalised and len(name.keys) == 1:
        index -= 1
        while at(index).capitalised:
            index -= 1
    owner = name.after.key in POSSESSIVES and not at(name.end + 1).capitalised
    return not owner and at(index).key in ("in", "at", "outside", "inside", "across", "into", "throughout")


def _precedes_region(name: Candidate) -> bool:
    at = name.sentence.at
    closed = not at(name.end + 2).key[0].isalpha() or at(name.end + 2).key in listed("prepositions")
    region = at(name.end + 1).key in listed("places") and at(name.end + 2).key not in POSSESSIVES
    return name.after.key == "," and region and closed


def _is_a_place(name: Candidate) -> bool:
    keys = name.keys
    known = " ".join(keys) in listed("places") or (len(keys) == 1 and keys[0] in MONTH_WORDS)
    return known or (len(keys) > 1 and keys[0] in listed("place-starts"))


def _ends_like_a_place(name: Candidate) -> bool:
    return len(name.keys) > 1 and any(name.keys[-1] in listed(kind) for kind in ("things-or-names", "places"))


def _holds_a_thing(name: Candidate) -> bool:
    return any(key in listed("things") for key in name.keys)


def _modifies_a_noun(name: Candidate) -> bool:
    """As in "the Trump administration" and "Spotify chief"."""
    word = name.after
    if not word.text.islower() or english.is_function_word(word.key) or word.key in listed("prepositions"):
        return False
    if is_title(word):
        return True
    return bool(english.base_form(word.key, "noun")) and not english.base_form(word.key)


def _is_quoted(name: Candidate) -> bool:
    closing = name.sentence.at(name.end + (name.after.key == ","))
    return name.before.key in ('"', "“", "‘", "'") and not name.words[0].spaced and closing.key in "\"”'."


_EVIDENCE: dict[Callable[[Candidate], bool], float] = {
    _titled: 3.5,
    _has_position: 3,
    _acts: 2.5,
    _is_described: 2,
    _follows_office: 1,
    _plays_for: 0.5,
    _starts_like_a_name: 1,
    _has_the_shape_of_a_name: 1.5,
    _is_ordinary_words: -1,
    _is_an_opening_word: -1.5,
    _ends_like_a_place: -1.5,
    _has_article: -3,
    _follows_place_word: -3,
    _precedes_region: -3,
    _modifies_a_noun: -2,
    _is_quoted: -3,
    _is_a_place: -3.5,
    _holds_a_thing: -7,
}


def find_persons(candidates: list[Candidate]) -> set[Candidate]:
    """The candidates that are people. They may come from many captions: each is judged alone."""
    scores = {name: sum(weight for holds, weight in _EVIDENCE.items() if holds(name)) for name in candidates}
    doubtful = [
        name
        for name, score in scores.items()
        if score + _RECOGNISED >= _ENOUGH > score + _RECOGNISED_AS_THING
    ]
    passages = [_passage(name.sentence, name.start - _CONTEXT, name.end + _CONTEXT) for name in doubtful]
    for name, labels in zip(doubtful, english.entity_labels(passages), strict=True):
        own = labels[min(name.start, _CONTEXT) :][: len(name.keys)]
        scores[name] += _RECOGNISED if "PERSON" in own else _RECOGNISED_AS_THING * any(own)
    return {name for name, score in scores.items() if score >= _ENOUGH}


def _passage(sentence: Sentence, start: int, end: int) -> list[str]:
    return [word.text for word in sentence[max(start, 0) : end]]
