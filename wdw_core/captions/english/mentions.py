"""Joins the occurrences of one person's name in a caption: "Barack Obama ... Mr. Obama"."""

from dataclasses import dataclass
from itertools import pairwise

from wdw_core.captions.english import vocabulary
from wdw_core.captions.english.candidates import Candidate
from wdw_core.captions.english.positions import position_at
from wdw_core.captions.english.sentences import Word
from wdw_core.captions.english.signs import follows_place_word
from wdw_core.captions.lexicon import listed


@dataclass
class Mention:
    name: str
    keys: list[str]
    occurrences: list[Candidate]


def join_mentions(candidates: list[Candidate], persons: set[Candidate]) -> list[Mention]:
    """One mention a person, in caption order. Candidates too weak to stand alone may still join one."""
    mentions: list[Mention] = []
    places = {name.written for name in candidates if follows_place_word(name)}
    for index, candidate in enumerate(candidates):
        if candidate.written in places and len(candidate.keys) == 1 and not candidate.title:
            continue  # "in Ferguson ... Ferguson police"
        name, keys = candidate.written, candidate.keys
        if surname := _shared_surname(candidates[index : index + 4], persons):
            name, keys = f"{name} {surname.written}", [*keys, surname.key]
        if known := _same_person(candidate, keys, mentions):
            if candidate in persons or len(keys) == 1:
                known.occurrences.append(candidate)
            if candidate in persons and len(keys) > len(known.keys):
                known.name, known.keys = name, keys
        elif candidate in persons or surname:
            mentions.append(Mention(name, keys, [candidate]))
    return mentions


def _shared_surname(run: list[Candidate], persons: set[Candidate]) -> Word | None:
    """The "Trump" that the first of "Donald and Melania Trump" lacks."""
    for first, second in pairwise(run):
        gap = first.sentence.keys(first.end, second.start)
        if position_at(first.sentence, first.end):
            gap = gap[-1:]
        given = len(first.keys) == 1 and vocabulary.is_given_name(first.keys[0])
        if not given or second.sentence is not first.sentence or first.title in listed("titles-or-names"):
            break
        if gap in (["and"], ["&"], [",", "and"]) and len(second.keys) == 2 and second in persons:
            verb = second.after.key
            singular = verb in ("is", "was", "has") or (verb[-1] == "s" and vocabulary.base_form(verb))
            return None if singular else second.words[-1]
        if gap != [","]:
            break
    return None


def _same_person(candidate: Candidate, keys: list[str], mentions: list[Mention]) -> Mention | None:
    fitting = [mention for mention in mentions if _may_be(candidate, keys, mention)]
    # Of two relatives, the one with this title; else the one whose surname it is; else the first.
    return min(
        fitting,
        key=lambda mention: (
            mention.keys != keys,
            not candidate.title or mention.occurrences[0].title != candidate.title,
            mention.keys[-1] != keys[-1],
        ),
        default=None,
    )


def _may_be(candidate: Candidate, keys: list[str], mention: Mention) -> bool:
    first = mention.occurrences[0]
    if keys == mention.keys:
        return True
    if len(keys) == 1 < len(mention.keys) and _is_misspelt(keys[0], mention.keys[-1]):
        return True
    if len(keys) <= len(mention.keys):
        # "Barack Obama and Mrs. Obama" are two.
        beside = first.sentence is candidate.sentence and candidate.title in ("mrs", "lady")
        # So are a man's whole name and the same with "Jr.", or in one sentence with "III".
        is_senior = len(keys) > 1 and mention.keys[-1] in listed("suffixes") and keys[-1] != mention.keys[-1]
        if is_senior and (mention.keys[-1] == "jr" or first.sentence is candidate.sentence):
            return False
        return _shortens(keys, mention.keys) and not (beside and first.title != candidate.title)
    if len(mention.keys) > 1:
        return _shortens(mention.keys, keys) and keys[-1] not in listed("suffixes")
    # A bare surname before a full name is a relative's, unless a headline or the same title gave it.
    if first.title:
        same_title = first.title == candidate.title or candidate.title is None
        return keys[-1] == mention.keys[0] and same_title and first.sentence is not candidate.sentence
    return _shortens(mention.keys, keys) and first.sentence is not candidate.sentence


def _is_misspelt(word: str, surname: str) -> bool:
    """One slip in the middle of a long surname. Relatives differ at the end: Kowalski, Kowalska."""
    if (
        word == surname
        or not len(word) == len(surname) > 5
        or (word[0], word[-1]) != (surname[0], surname[-1])
    ):
        return False
    if sum(a != b for a, b in zip(word, surname, strict=True)) > 2:
        return False
    from nltk import edit_distance  # takes a second to import, and few captions get this far

    return edit_distance(word, surname, transpositions=True) == 1


def _shortens(short: list[str], full: list[str]) -> bool:
    remaining = (key.removeprefix("al-").removeprefix("el-") for key in full)
    return all(key.removeprefix("al-").removeprefix("el-") in remaining for key in short)
