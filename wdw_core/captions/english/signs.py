"""Patterns around a candidate that hint at a person, or at something else. The classifier weighs them."""

import re
from itertools import pairwise

from wdw_core.captions.english import vocabulary
from wdw_core.captions.english.candidates import Candidate, is_title
from wdw_core.captions.english.positions import position_at
from wdw_core.captions.english.sentences import ARTICLES, MONTH_WORDS, OPENING_QUOTES, POSSESSIVES
from wdw_core.captions.lexicon import listed

_LONGEST_OFFICE = 15  # words
_DESCRIPTION = re.compile(
    r"(, )?who(se)? |, \d\d? ,|[,(] [dr]-|\( (# )?\d\d? \)|# \d|, (seen|shown|pictured) "
)


def has_honorific(name: Candidate) -> bool:
    return name.title in listed("honorifics")


def has_position(name: Candidate) -> bool:
    return position_at(name.sentence, name.end) is not None


def is_described(name: Candidate) -> bool:
    """An age, a shirt number, "who", a party or a trade follows."""
    if _DESCRIPTION.match(" ".join(name.sentence.keys(name.end, name.end + 4)) + " "):
        return True
    apposition = name.sentence[name.end + 1 : name.end + 6] if name.after.key == "," else []
    for index, word in enumerate(apposition, name.end + 1):
        if (not word.key[0].isalnum() and word.key not in POSSESSIVES) or word.key in listed("prepositions"):
            break
        if is_title(word):
            return not name.sentence.at(index + 1).capitalised
    return False


def acts(name: Candidate) -> bool:
    """A verb of the scene or of speech follows the name, or its team, or the name that it is paired with."""
    at, end, plural = name.sentence.at, _past_team(name), name.before.key in ("and", "&")
    if at(end).key in ("and", "&") and at(end + 1).capitalised:
        end, plural = _past_capitals(name, end + 1), True
    key = at(end + (at(end).key == "is")).key
    verb = vocabulary.base_form(key)
    human = verb in listed("scene-verbs") or verb in listed("speech-verbs")
    passive = at(end).key == "is" and not key.endswith("ing")
    quoted = name.before.key in ("says", "said") and not name.after.key[0].isalpha()
    return quoted or (human and (verb != key or plural) and not passive and not follows_place_word(name))


def acts_first(name: Candidate) -> bool:
    return name.start == 0 and acts(name)


def _past_team(name: Candidate) -> int:
    """The index after the "of the United States" that follows the name, or the name's end."""
    start = name.end + 1 + (name.sentence.at(name.end + 1).key == "the")
    end = _past_capitals(name, start)
    return end if name.after.key == "of" and end > start else name.end


def _past_capitals(name: Candidate, index: int) -> int:
    while name.sentence.at(index).capitalised:
        index += 1
    return index


def starts_like_a_name(name: Candidate) -> bool:
    return vocabulary.is_name_like(name.keys[0]) or vocabulary.is_given_name(name.keys[0])


def is_called_he_or_she(name: Candidate) -> bool:
    """The sentence opens with the name, and a pronoun follows with nobody else in between."""
    if name.start:
        return False
    for word in name.sentence[name.end :]:
        if word.key in ("he", "she", "his", "her", "him"):
            return True
        if word.capitalised or is_title(word) or word.key in ("man", "woman", "boy", "girl"):
            break
    return False


def is_an_opening_word(name: Candidate) -> bool:
    """The name is one common word, capitalised only because it opens the sentence."""
    opens = name.before.key in (".", ":", *OPENING_QUOTES)
    return opens and len(name.keys) == 1 and vocabulary.is_common_word(name.keys[0])


def has_article(name: Candidate) -> bool:
    """As in "the Trump administration", but not "Secretary of the Treasury Janet Yellen"."""
    start = name.start
    while name.sentence.at(start - 1).capitalised and start > 1 and not name.title:
        start -= 1
    office = any(map(is_title, name.sentence[max(name.start - _LONGEST_OFFICE, 0) : name.start]))
    follows_office = office and name.before.capitalised and len(name.keys) > 1
    return name.sentence.at(start - 1).key in ARTICLES and not (follows_office or is_portrayed(name))


def is_portrayed(name: Candidate) -> bool:
    """As in "a Donald Trump mask"."""
    return len(name.keys) > 1 and vocabulary.base_form(name.after.text, "noun") in listed("likenesses")


def holds_a_thing(name: Candidate) -> bool:
    return any(key in listed("things") for key in name.keys)


def is_in_a_title(name: Candidate) -> bool:
    """The name is inside quotation marks, among capitalised words."""
    for index in reversed(range(name.start)):
        word = name.sentence[index]
        if word.key in OPENING_QUOTES:
            return not name.sentence[index + 1].spaced
        if not word.capitalised and not vocabulary.is_function_word(word.key):
            break
    return False


def follows_place_word(name: Candidate) -> bool:
    """As in "in Tunica", "in Tunica, Mississippi" and "the town of Tunica"."""
    at, index = name.sentence.at, name.start - 1
    if name.after.key in POSSESSIVES and not at(name.end + 1).capitalised:
        return False
    if name.before.key == "," and at(index - 1).capitalised and len(name.keys) == 1:
        index -= 1
    while at(index - (at(index).key == ",")).capitalised and not name.title and index > 0:
        index -= 1
    if at(index).key == "of":
        return at(index - 1).key in listed("place-nouns")
    if f"{vocabulary.base_form(at(index - 1).key)} {at(index).key}" in listed("phrasal-verbs"):
        return not vocabulary.is_given_name(name.keys[0])
    return at(index).key in listed("place-words")


def is_a_place_or_body(name: Candidate) -> bool:
    keys = name.keys
    known = any(" ".join(keys) in kind for kind in (listed("places"), listed("organisations"), MONTH_WORDS))
    known = known or keys[0] in listed("organisations")  # Google Glass
    starts_like_one = len(keys) > 1 and keys[0].rpartition("-")[2] in listed("place-starts")
    return (known or starts_like_one) and not has_honorific(name)


def is_a_side(name: Candidate) -> bool:
    """As in "the match between A and B" and "A vs B"."""
    before = name.sentence.keys(name.start - 8, name.start)
    fixture = any(key in listed("contests") and after == "between" for key, after in pairwise(before))
    return fixture or not {"v", "vs", "versus"}.isdisjoint((name.before.key, name.after.key))


SIGNS = (
    *(has_honorific, has_position, is_described, acts, acts_first, starts_like_a_name, is_called_he_or_she),
    *(is_an_opening_word, has_article, is_portrayed, holds_a_thing, is_in_a_title),
    *(follows_place_word, is_a_place_or_body, is_a_side),
)
