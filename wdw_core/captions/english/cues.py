"""What a sentence says of its people's place in the photo."""

import re
from itertools import pairwise

from wdw_core.captions.english import vocabulary
from wdw_core.captions.english.absence import is_a_likeness, is_said_to_be_absent
from wdw_core.captions.english.candidates import Candidate
from wdw_core.captions.english.grammar import PICTURE_WORDS, governor, predicates
from wdw_core.captions.english.positions import Position, listing_orders, position_at, position_in
from wdw_core.captions.english.sentences import POSSESSIVES
from wdw_core.captions.lexicon import listed

_PARTY_OFFICES = frozenset({"sen", "rep", "gov"})
_CUE_ENDS = frozenset({",", ":", ")", "is"})
_ABOUT = frozenset({"of", "against", "about", "over", "for", "between", "like", "under", "on", "than"})
_DIGRESSIONS = frozenset(
    {"after", "before", "following", "ahead", "when", "where", "because", "who", "that", "said", "says"}
)


def stated_positions(names: list[Candidate]) -> dict[Candidate, Position]:
    """The positions of one sentence's names."""
    ends = [name.start for name in names[1:]] + [len(names[0].sentence)]
    stated = {name: _cue_after(name, end) for name, end in zip(names, ends, strict=True)}
    if first := _cue_before(names[0], 0):  # Then the later cues may come before their names too.
        stated[names[0]] = first
        for previous, name in pairwise(names):
            stated[name] = (
                stated[name] if _has_own_cue(name) else _cue_before(name, previous.end) or stated[name]
            )
    if [position for position in stated.values() if position] == ["right"]:
        stated = {name: position for name, position in stated.items() if not _is_republican(name)}
    return _ranks(names) | {name: position for name, position in stated.items() if position}


def _has_own_cue(name: Candidate) -> bool:
    return name.after.key == "(" and position_at(name.sentence, name.end) is not None


def _cue_after(name: Candidate, end: int) -> Position | None:
    """The first cue before the next name. Further than just past the name's verb, a cue may be anybody's."""
    sentence = name.sentence
    if name.after.key in POSSESSIVES:
        return position_at(sentence, name.end + 1)
    verbs = [verb.index for verb in predicates(name) if verb.form != "ing"]
    last = min([end, *verbs])
    for index in range(name.end, last):
        if sentence[index].key in ("with", "and") and sentence.at(index + 1).key in ("a", "an", "his", "her"):
            return None  # someone unnamed
        if position := position_at(sentence, index):
            return position
    if last == end:
        return None
    if sentence.at(last + 1).key == "at":  # X stands at left
        return position_in(sentence, last + 1, last + 3)
    return position_at(sentence, last + 1) if sentence.at(last + 1).key == "(" else None


def _cue_before(name: Candidate, start: int) -> Position | None:
    """As in "At left, X", "(Left) X" and "on the right is X". The cue begins soon after `start`."""
    keys = name.sentence.keys(0, name.start)
    for first in range(start, min(start + 3, len(keys))):
        end = next(
            (end for end in range(first + 1, first + 6) if name.sentence.at(end).key in _CUE_ENDS), len(keys)
        )
        between = keys[end + 1 :]
        is_near = keys[end : end + 1] == [":"] or (
            len(between) <= 5 and not {",", "and", "with"} & set(between)
        )
        is_free = first == 0 or (start < first and name.sentence[first - 1].key in ("(", ",", "and", "with"))
        if end < len(keys) and is_near and is_free and (position := position_in(name.sentence, first, end)):
            return position
    return None


def _is_republican(name: Candidate) -> bool:
    """The letter of "Gov. X (R)" is a party, unless someone else has a position too."""
    return name.title in _PARTY_OFFICES and name.sentence.keys(name.end, name.end + 3) == ["(", "r", ")"]


def _ranks(names: list[Candidate]) -> dict[Candidate, Position]:
    """Numbers the names after "from left". If that follows the first or last name, numbers them all."""
    ranks: dict[Candidate, Position] = {}
    for index, direction in listing_orders(names[0].sentence):
        row = [name for name in names if name.start > index]
        if not row or 0 < index - names[0].end <= 1:
            row = names
        row = [name for name in row if name is row[0] or _takes_a_place(name)]
        ranks |= {name: direction * rank for rank, name in enumerate(row, 1)}
    return ranks


def _takes_a_place(name: Candidate) -> bool:
    return not (is_mere_mention(name) or is_a_likeness(name) or is_said_to_be_absent(name))


def is_mere_mention(name: Candidate) -> bool:
    """True of owners and topics: "X's lawyer", "a supporter of X", "a match against X"."""
    sentence, head = name.sentence, governor(name)
    if name.after.key in POSSESSIVES:
        return True
    if re.match(r"(# |\( )\d\d?\b", " ".join(sentence.keys(name.end, name.end + 2))):
        return False  # a shirt number is given for finding the player
    if head is None:
        return not _DIGRESSIONS.isdisjoint(sentence.keys(name.start - 6, name.start))
    if vocabulary.base_form(sentence.at(head - 1).key, "noun") in PICTURE_WORDS:
        return False
    if sentence[head].key == "to" and _is_an_opponent(name, head):
        return True
    return sentence[head].key in _ABOUT or not _DIGRESSIONS.isdisjoint(sentence.keys(0, head + 1))


def _is_an_opponent(name: Candidate, head: int) -> bool:
    """As in "returns to X" and "plays a forehand to X"."""
    verbs = {vocabulary.base_form(key) for key in name.sentence.keys(head - 4, head)}
    return "lose" in verbs or not listed("strokes").isdisjoint(verbs)
