"""Finds the people who are named but not present: said to be absent, on a poster or screen, or mourned."""

import re

from wdw_core.captions.english import vocabulary
from wdw_core.captions.english.candidates import Candidate
from wdw_core.captions.english.grammar import DEPICTS, PICTURE_WORDS, governor, predicates
from wdw_core.captions.english.sentences import POSSESSIVES, Sentence
from wdw_core.captions.lexicon import listed

_ABSENT = (
    r"(?:not (?:pictured|seen|shown|visible|in (?:the )?(?:picture|photo|frame))"
    r"|unseen|unpictured|(?:out of|off)[ -](?:the )?(?:frame|camera|shot|picture))"
)
_ABSENT_AFTER = re.compile(rf"(?:of (?:\w+ ){{1,3}})?(?:[,(] |is |are )(?:both |all )?{_ABSENT}")
_ALL_ABSENT = re.compile(rf"(?:,|and) [^(]+[,(] (?:both|all) {_ABSENT}")
_ABSENT_BEFORE = re.compile(rf"(?:^|[(;] ){_ABSENT} (?:[:,]|is|are) [^)]*$")
_ON_DISPLAY = re.compile(
    r"(?:is )?(?:[,(]|(?:, )?(?:seen|shown|pictured|displayed|projected|appears?|appearing)) (?:\w+ )?"
    r"on (?:\w+ ){0,3}(?:screen|monitor|poster|banner|billboard|television|tv)s?\b"
)
_NEAR_A_PICTURE = {"hold", "carry", "display", "wear", "watch", "burn"}
_NEAR_A_PICTURE |= {"past", "with", "beside", "near", "front", "next", "under"}
_CLAUSE = 20  # the words that a cue may lie from its name


def is_said_to_be_absent(name: Candidate) -> bool:
    before = " ".join(name.sentence.keys(name.start - _CLAUSE, name.start)) + " "
    after = _following(name)
    return bool(_ABSENT_AFTER.match(after) or _ALL_ABSENT.match(after) or _ABSENT_BEFORE.search(before))


def is_a_likeness(name: Candidate) -> bool:
    sentence = name.sentence
    if _ON_DISPLAY.match(_following(name)):
        return True
    owned = sentence.at(name.end + (name.after.key in POSSESSIVES))
    if vocabulary.base_form(owned.key, "noun") in listed("likenesses") and not predicates(name):
        return True  # X's funeral, an X poster
    head = governor(name)
    if head is None:
        return False
    link = sentence[head].key
    if link == "as":
        return sentence.at(head - 1).key in ("dressed", "disguised")
    if vocabulary.base_form(link) in DEPICTS:  # a screen in a shop shows X
        return any(_is_likeness(sentence, index) for index in range(head - 6, head))
    return link in ("of", "for", "to") and _is_likeness(sentence, head - 1)


def _following(name: Candidate) -> str:
    return " ".join(name.sentence.keys(name.end, name.end + _CLAUSE))


def _is_likeness(sentence: Sentence, index: int) -> bool:
    """Whether the word names a likeness in the scene. An opening "A photo of X" is the photo itself."""
    key = sentence.at(index).key
    noun = vocabulary.base_form(key, "noun")
    if key in listed("likenesses") or noun in listed("likenesses"):
        return True
    context = {vocabulary.base_form(word) or word for word in sentence.keys(index - 5, index)}
    return noun in PICTURE_WORDS | {"sign", "flag"} and bool(
        context & (_NEAR_A_PICTURE | listed("likenesses"))
    )
