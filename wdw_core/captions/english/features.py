"""What the classifier in `persons.py` sees of a candidate: named features, and its words' vectors."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from wdw_core.captions.english import vocabulary
from wdw_core.captions.english.candidates import Candidate, is_title
from wdw_core.captions.english.sentences import Word
from wdw_core.captions.english.signs import SIGNS
from wdw_core.captions.lexicon import listed

_LISTS = ("things", "things-or-names", "places", "particles", "suffixes", "players", "kinds")
_LONGEST_PHRASE = 8  # words between a preposition and its object


def features_of(name: Candidate, whole: Candidate, others: list[Candidate]) -> set[str]:
    """`name` is the end of the run of capitalised words `whole`, one of the caption's `others`."""
    size = "one" if len(name.keys) == 1 else "several"
    signs = [sign.__name__ for sign in SIGNS if sign(name)]
    general = ["any", *signs, *_entities(name), *_company(name, whole, others)]
    return {*general, *(f"{size}: {feature}" for feature in general), *_words(name, whole), *_context(name)}


def vector_of(name: Candidate) -> NDArray[np.float32]:
    """The vectors of the first word, the last word and the word before, end to end."""
    words = name.words[0], name.words[-1], name.before
    return np.concatenate([vocabulary.vector(word.text) for word in words])


def _entities(name: Candidate) -> Iterator[str]:
    first, last = name.words[0].entity, name.words[-1].entity
    yield f"first entity {first}"
    yield f"last entity {last}"
    if first and name.before.entity == first:
        yield f"{first} starts earlier"
    if last and name.after.entity == last:
        yield f"{last} ends later"


def _words(name: Candidate, whole: Candidate) -> Iterator[str]:
    yield f"{min(len(name.keys), 5)} words"
    yield f"first is {_kind(name.words[0])}"
    yield f"last is {_kind(name.words[-1])}"
    yield "kinds " + ", ".join(map(_kind, name.words[:3]))
    yield f"ends in -{name.keys[-1][-2:]}"
    yield from (f"has {key}" for key in name.keys)
    if name.start < whole.start:
        yield f"keeps the title {name.keys[0]}"
        yield f"keeps the title {name.keys[0]} before a {_kind(name.words[1])}"
    if name.start > whole.start:
        yield f"cut to {min(len(name.keys), 3)} words"
        yield f"cut after {_kind(name.before)}"
        yield f"cut after {_kind(name.before)} to {min(len(name.keys), 2)} words"


def _context(name: Candidate) -> Iterator[str]:
    at = name.sentence.at
    before, earlier, after, later = (
        _token(at(index)) for index in (name.start - 1, name.start - 2, name.end, name.end + 1)
    )
    yield from (f"after {before}", f"after {earlier} {before}", f"before {after}", f"before {after} {later}")
    yield from (f"between {before} {after}", f"after a {_kind(name.before)}", f"before a {_kind(name.after)}")
    yield f"after a {_kind(at(name.start - 2))} and {before}"
    yield f"before {after} and a {_kind(at(name.end + 1))}"
    for word in reversed(name.sentence[max(name.start - _LONGEST_PHRASE, 0) : name.start]):
        if word.key in listed("prepositions"):
            yield f"governed by {word.key}"
            break
        if word.capitalised and word.key in listed("things"):
            yield "near a thing"


def _company(name: Candidate, whole: Candidate, others: list[Candidate]) -> Iterator[str]:
    """What links the name to its neighbours: "A and B" are alike, and "A of B" are not."""
    index = others.index(whole)
    for side, neighbours in (("previous", others[:index][-1:]), ("next", others[index + 1 :][:1])):
        for other in neighbours:
            gap = name.sentence.keys(min(other.end, whole.end), max(other.start, whole.start))
            if other.sentence is not name.sentence:
                continue
            looks = "person" if other.words[-1].entity == "PERSON" else "thing"
            if len(gap) < 3:
                yield f"{side} {looks} across {' '.join(gap)}"
            if len(gap) < 6 and gap[-1:] in (["and"], ["&"]):
                yield f"listed with the {side} {looks}"
    if index == 0:
        yield "opens the caption"
    if not name.sentence.sets_scene:
        yield "after the scene"


def _token(word: Word) -> str:
    return "Xx" if word.capitalised else "9" if word.key[0].isdigit() else word.key.replace("&", "and")


def _kind(word: Word) -> str:
    if not word.key[0].isalpha():
        return "number" if word.key[0].isdigit() else "mark"
    if is_title(word):
        return "title"
    if kind := next((kind for kind in _LISTS if word.key in listed(kind)), None):
        return kind
    if not word.capitalised:
        return "inflected verb" if vocabulary.base_form(word.key) not in (None, word.key) else "small word"
    if word.text.isupper():
        return "initial" if "." in word.text or len(word.text) == 1 else "acronym"
    return vocabulary.kind_of(word.key)
