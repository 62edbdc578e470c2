"""The rules that count for a candidate being a person. The weights are set by hand."""

import re
from collections.abc import Callable

from wdw_core.captions import english
from wdw_core.captions.candidates import Candidate, is_title
from wdw_core.captions.lexicon import listed
from wdw_core.captions.places import ends_like_a_place, follows_place_word
from wdw_core.captions.positions import position_at
from wdw_core.captions.sentences import POSSESSIVES


def _is_titled(name: Candidate) -> bool:
    return name.title is not None


def _follows_title_and_comma(name: Candidate) -> bool:
    """As in "his wife, Michelle"."""
    return name.before.key == "," and is_title(name.sentence.at(name.start - 2))


def _has_position(name: Candidate) -> bool:
    return position_at(name.sentence, name.end) is not None


def is_described(name: Candidate) -> bool:
    """An age, a shirt number, "who", a party or a trade follows."""
    following = " ".join(name.sentence.keys(name.end, name.end + 4)) + " "
    if re.match(
        r"(, )?who(se)? |, \d\d? ,|[,(] [dr]-|\( (# )?\d\d? \)|# \d|, (seen|shown|pictured) ", following
    ):
        return True
    apposition = name.sentence[name.end + 1 : name.end + 6] if name.after.key == "," else []
    for index, word in enumerate(apposition, name.end + 1):
        if (not word.key[0].isalnum() and word.key not in POSSESSIVES) or word.key in listed("prepositions"):
            break
        if is_title(word):
            return not name.sentence.at(index + 1).capitalised
    return False


def acts(name: Candidate) -> bool:
    end = _past_team(name) if len(name.keys) > 1 else name.end
    key = name.sentence.at(end + (name.after.key == "is")).key
    verb = english.base_form(key)
    human = verb in listed("scene-verbs") or verb in listed("speech-verbs")
    passive = name.after.key == "is" and not key.endswith("ing")
    quoted = name.before.key in ("says", "said") and not name.after.key[0].isalpha()
    agrees = verb != key or (name.before.key in ("and", "&") and len(name.keys) > 1)
    return quoted or (human and agrees and not passive and not follows_place_word(name))


def _acts_like_a_person(name: Candidate) -> bool:
    """As in "Bush waves" and both of "Bush and Rice wave"."""
    at, end = name.sentence.at, name.end
    if name.after.key in ("and", "&") and at(end + 1).capitalised:
        end += 1
        while at(end).capitalised:
            end += 1
    key = at(end).key
    plural = end > name.end or (name.before.key in ("and", "&") and at(name.start - 2).capitalised)
    verb = key if plural else english.base_form(key) if key.endswith("s") else None
    opens = name.start == 0 or name.before.key in ("and", "&", "as", "while")
    return verb in listed("human-verbs") and opens


def _plays_for(name: Candidate) -> bool:
    """As in "Britain's Andy Murray" and "Andy Murray of Britain"."""
    at = name.sentence.at
    owned = name.before.key in POSSESSIVES and at(name.start - 2).capitalised
    return len(name.keys) > 1 and (owned or _past_team(name) > name.end)


def _past_team(name: Candidate) -> int:
    """The index after the "of the United States" that follows the name, or the name's end."""
    at = name.sentence.at
    end = start = name.end + 1 + (at(name.end + 1).key == "the")
    while at(end).capitalised:
        end += 1
    return end if name.after.key == "of" and end > start else name.end


def _starts_like_a_name(name: Candidate) -> bool:
    return english.is_name_like(name.keys[0]) or english.is_given_name(name.keys[0])


def _ends_like_a_name(name: Candidate) -> bool:
    last = name.keys[-1]
    return len(name.keys) > 1 and (english.is_name_like(last) or not english.in_dictionary(last))


def _has_the_shape_of_a_name(name: Candidate) -> bool:
    keys = name.keys
    if len(keys) == 2 and not english.in_dictionary(keys[0]):  # many surnames are words: Cook, Swift
        return not ends_like_a_place(name)
    return len(keys) > 1 and not any(english.is_common_word(key) for key in keys if len(key) > 3)


def is_a_subject_or_owner(name: Candidate) -> bool:
    word = name.sentence.at(name.end + (name.after.key in ("also", "only", "then", "later", "now")))
    verb = english.base_form(word.key) not in (None, word.key) and not word.capitalised
    return verb or word.key == "will" or name.after.key in POSSESSIVES


def _is_called_he_or_she(name: Candidate) -> bool:
    """The sentence opens with the name, and a pronoun follows with nobody else in between."""
    if name.start or name.after.key.endswith("ing") or not is_a_subject_or_owner(name):
        return False
    for word in name.sentence[name.end :]:
        if word.key in ("he", "she", "his", "her", "him"):
            return True
        if word.capitalised or is_title(word) or word.key in ("man", "woman", "boy", "girl"):
            break
    return False


def _follows_given_name(name: Candidate) -> bool:
    """The second of "Donald and Melania Trump"."""
    other = name.sentence.at(name.start - 2)
    return name.before.key in ("and", "&") and other.capitalised and english.is_given_name(other.key)


EVIDENCE_FOR: dict[Callable[[Candidate], bool], float] = {
    _is_titled: 4,
    _has_position: 3,
    acts: 3,
    is_described: 3,
    _acts_like_a_person: 3,
    _is_called_he_or_she: 2.5,
    _follows_title_and_comma: 1.5,
    _has_the_shape_of_a_name: 1.5,
    _starts_like_a_name: 1,
    _plays_for: 2,
    _ends_like_a_name: 0.5,
    _follows_given_name: 1,
    is_a_subject_or_owner: 0.5,
}
