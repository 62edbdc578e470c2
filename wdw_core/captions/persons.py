"""Decides which candidates are people: by weighted rules, spaCy's entity recogniser and nearby names."""

import math
from itertools import pairwise

from wdw_core.captions import english
from wdw_core.captions.candidates import Candidate
from wdw_core.captions.evidence_against import EVIDENCE_AGAINST
from wdw_core.captions.evidence_for import EVIDENCE_FOR, acts, is_a_subject_or_owner
from wdw_core.captions.lexicon import listed
from wdw_core.captions.sentences import POSSESSIVES

_EVIDENCE = EVIDENCE_FOR | EVIDENCE_AGAINST
_ENOUGH = 2
_RECOGNISED_WORD, _RECOGNISED_WORDS, _RECOGNISED_AS_THING = 2, 3, -1
_PROPER_NOUN = 4  # outweighs being an ordinary word that opens a sentence
_IN_COMPANY = 2
_LONGEST_LINK = 6  # words between a player and a club
_CONTEXT = 4  # the words either side that the recogniser's network looks at


def find_persons(candidates: list[Candidate]) -> set[Candidate]:
    """The candidates that are people. They may come from many captions, which do not affect each other."""
    scores = {name: _weigh(name) for name in candidates}
    # The recogniser is the costliest step, so it sees only what it could change.
    doubtful = [name for name in candidates if _is_doubtful(name, scores[name])]
    for name, labels in zip(doubtful, english.entity_labels(map(_passage, doubtful)), strict=True):
        own = labels[min(name.start, _CONTEXT) :][: len(name.keys)]
        if _drop_description(name, own):
            scores[name] = _weigh(name)
        scores[name] += _weigh_labels(name, own)
    persons = {name for name in candidates if scores[name] >= _ENOUGH}
    neighbours = [pair for pair in pairwise(candidates) if _stand_together(*pair)]
    for pair in (*neighbours, *reversed(neighbours)):  # along a list of names, in both directions
        if persons.intersection(pair):
            persons.update(name for name in pair if scores[name] + _IN_COMPANY >= _ENOUGH)
    found = [name for name in candidates if name in persons]
    teams = {(id(team.sentence), team.written) for pair in pairwise(found) if (team := _team(*pair))}
    return {name for name in persons if name.known or (id(name.sentence), name.written) not in teams}


def _weigh(name: Candidate) -> float:
    if name.known:
        return math.inf
    return sum(weight for holds, weight in _EVIDENCE.items() if holds(name))


def _is_doubtful(name: Candidate, score: float) -> bool:
    could_pass = not name.known and score + _PROPER_NOUN >= _ENOUGH
    return could_pass and (score + _RECOGNISED_AS_THING < _ENOUGH or _may_open_with_description(name))


def _passage(name: Candidate) -> list[str]:
    return [word.text for word in name.sentence[max(name.start - _CONTEXT, 0) : name.end + _CONTEXT]]


def _weigh_labels(name: Candidate, labels: list[str]) -> float:
    if recognised := labels.count("PERSON"):
        return _RECOGNISED_WORDS if recognised > 1 else _RECOGNISED_WORD
    if labels == ["ORG"]:  # it takes many a bare surname for a firm
        if _is_a_bare_noun(name):
            return _PROPER_NOUN
        if acts(name):
            return _RECOGNISED_WORD
    if "ORG" in labels and len(labels) > 1 and all(map(english.is_common_word, name.keys)):
        return 2 * _RECOGNISED_AS_THING
    # It also takes many full names from outside the English-speaking world for firms and places.
    return _RECOGNISED_AS_THING / min(len(labels), 2) if set(labels) - {"", "NORP"} else 0


def _is_a_bare_noun(name: Candidate) -> bool:
    """A singular noun with no article, as in "Bush had ..." and "Bush's plan", is a name."""
    key = name.keys[0]
    singular = english.base_form(key, "noun") == key and name.after.key not in ("are", "were")
    bare = name.start == 0 or (name.after.key == "'s" and name.before.key != "of")
    return singular and bare and english.is_common_word(key) and is_a_subject_or_owner(name)


def _may_open_with_description(name: Candidate) -> bool:
    keys = name.keys
    return (
        len(keys) > 2
        and not name.title
        and listed("particles").isdisjoint(keys[:2])
        and english.in_dictionary(keys[0])
        and not english.is_name_like(keys[0])
    )


def _drop_description(name: Candidate, labels: list[str]) -> bool:
    """Drops leading words that spaCy leaves out of the name: "Heartthrob", not the "Ram" of a name."""
    start = name.start
    for label in labels:
        if label == "PERSON" or not _may_open_with_description(name):
            break
        name.start += 1
    return name.start > start


def _stand_together(first: Candidate, second: Candidate) -> bool:
    """As in "A and B", "A B, C D" and "A waves to the crowd beside B"."""
    gap, link = second.start - first.end, second.before.key
    if first.sentence is not second.sentence:
        return False
    if link == ",":
        return gap == 1 and min(len(first.keys), len(second.keys)) > 1
    return link in ("beside", "alongside", "near") or (link in ("and", "&", "with") and gap <= 4)


def _team(first: Candidate, second: Candidate) -> Candidate | None:
    """The club or firm of "Harry Kane of Tottenham Hotspur" and "Arsenal's defender William Saliba"."""
    if first.sentence is not second.sentence or second.start - first.end > _LONGEST_LINK:
        return None
    gap = first.sentence.keys(first.end, second.start)
    if gap == ["of"] or (gap[-1:] == ["of"] and gap[0] in ("(", "#")):
        return second
    fields = not listed("players").isdisjoint(gap) and "," not in gap
    owns = fields or (len(gap) == 1 and len(second.keys) > 1)
    return first if first.after.key in POSSESSIVES and owns and not first.title else None
