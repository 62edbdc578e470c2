"""The rules that count against a candidate being a person. The weights are set by hand."""

import re
from collections.abc import Callable

from wdw_core.captions import english
from wdw_core.captions.candidates import Candidate, is_title
from wdw_core.captions.evidence_for import acts, is_a_subject_or_owner, is_described
from wdw_core.captions.lexicon import listed
from wdw_core.captions.places import (
    ends_like_a_place,
    follows_place_word,
    is_a_place_or_body,
    precedes_region,
)
from wdw_core.captions.sentences import ARTICLES

_LONGEST_OFFICE = 15
_OPENING_QUOTES = ('"', "“", "‘", "'")


def _continues_a_phrase(name: Candidate) -> bool:
    """As in "General Electric", where the title is none, and "Disease Control and Prevention"."""
    other = name.sentence.at(name.start - 2)
    if name.before.key == "and" and other.capitalised and english.is_common_word(other.key):
        return len(name.keys) == 1 and _is_ordinary_words(name)
    doubtful_title = name.title and name.before.capitalised and name.title not in listed("honorifics")
    return bool(doubtful_title) and _is_ordinary_words(name) and not acts(name)


def _is_ordinary_words(name: Candidate) -> bool:
    return all(map(english.is_common_word, name.keys))


def _is_an_opening_word(name: Candidate) -> bool:
    """Whether the name is one common word, capitalised only because it opens the sentence."""
    opens = name.before.key in (".", ":", *_OPENING_QUOTES)
    return opens and len(name.keys) == 1 and _is_ordinary_words(name)


def _is_nameless(name: Candidate) -> bool:
    return _is_an_opening_word(name) and english.base_form(name.keys[0], "noun") in listed("nameless")


def _is_a_plural(name: Candidate) -> bool:
    last = name.keys[-1]
    plural = last.endswith("s") and bool(
        english.base_form(re.sub("ies$", "y", last).removesuffix("s"), "noun")
    )
    return plural and not english.is_name_like(last) and not english.is_name_like(name.keys[0])


def _is_a_lone_object(name: Candidate) -> bool:
    """One rare word in mid-sentence that does and owns nothing is mostly a village or a firm."""
    lone = len(name.keys) == 1 and name.start > 0 and name.before.key not in ("with", "by")
    return lone and not (name.title or is_a_subject_or_owner(name))


def _has_article(name: Candidate) -> bool:
    start = name.start
    while name.sentence.at(start - 1).capitalised and start > 1 and not name.title:
        start -= 1
    return name.sentence.at(start - 1).key in ARTICLES and not (_follows_office(name) or _is_portrayed(name))


def _follows_office(name: Candidate) -> bool:
    """As in "Secretary of the Treasury Janet Yellen"."""
    office = any(map(is_title, name.sentence[max(name.start - _LONGEST_OFFICE, 0) : name.start]))
    return office and name.before.capitalised and len(name.keys) > 1


def _is_portrayed(name: Candidate) -> bool:
    """As in "a Donald Trump mask"."""
    return len(name.keys) > 1 and english.base_form(name.after.text, "noun") in listed("likenesses")


def _holds_a_thing(name: Candidate) -> bool:
    named_after = name.after.key[0].isdigit() and name.sentence.at(name.end + 1).key in listed("things")
    return named_after or any(key in listed("things") for key in name.keys)


def _modifies_a_noun(name: Candidate) -> bool:
    """As in "the Trump administration", "Spotify chief" and "Ferguson police"."""
    word = name.after
    if not word.text.islower() or english.is_function_word(word.key) or word.key in listed("prepositions"):
        return False
    if _is_portrayed(name):
        return False
    if is_title(word) or word.key in listed("things") or word.key in listed("place-nouns"):
        return not acts(name) and english.base_form(word.key) not in listed("scene-verbs")
    return bool(english.base_form(word.key, "noun")) and not english.base_form(word.key)


def _follows_its_kind(name: Candidate) -> bool:
    """As in "the carmaker Aston Martin" and "a ship called Mary Rose"."""
    kind = name.sentence.at(name.start - 1 - (name.before.key in ("called", "named", "like")))
    return kind.text in listed("kinds")


def _is_too_long(name: Candidate) -> bool:
    full_words = [key for key in name.keys if len(key) > 3]
    return len(full_words) > 3 and sum(map(english.is_common_word, full_words)) > 1


def _is_a_role(name: Candidate) -> bool:
    """As in "Rocky (Sylvester Stallone)" and "Sylvester Stallone as Rocky"."""
    at = name.sentence.at
    actor = [at(name.end + step) for step in (1, 2)]
    if (
        name.after.key == "("
        and at(name.end + 3).key == ")"
        and all(word.text.istitle() or "'" in word.key for word in actor)
    ):
        return len(name.keys) == 1 and not name.title
    follows_actor = (
        name.before.key == "as" and at(name.start - 2).capitalised and at(name.start - 3).capitalised
    )
    return follows_actor and name.after.key in (".", "in", "and")


def _is_quoted(name: Candidate) -> bool:
    closing = name.sentence.at(name.end + (name.after.key == ","))
    opened = name.before.key in _OPENING_QUOTES and not name.words[0].spaced
    return opened and closing.key in ('"', "”", "'", ".", ":")


def _is_credited(name: Candidate) -> bool:
    """Whether the name is a photo credit that `strip_furniture` missed."""
    source = " ".join(name.sentence.keys(name.start - 2, name.start))
    byline = name.before.text == "By" or (name.before.key, name.after.key) == ("(", "for")
    if byline or source in ("provided by", "photo by", "photograph by", "reserved by", "courtesy of"):
        return True
    return "/" in (name.before.key, name.after.key) and not acts(name) and not is_described(name)


EVIDENCE_AGAINST: dict[Callable[[Candidate], bool], float] = {
    _holds_a_thing: -8,
    _is_credited: -6,
    _is_a_role: -5,
    is_a_place_or_body: -5,
    follows_place_word: -4,
    precedes_region: -4,
    _is_quoted: -4,
    _follows_its_kind: -8,
    _is_too_long: -4,
    _is_nameless: -4,
    _has_article: -4.5,
    _continues_a_phrase: -3,
    _modifies_a_noun: -2.5,
    _is_a_plural: -1.5,
    _is_an_opening_word: -1.5,
    ends_like_a_place: -1.5,
    _is_ordinary_words: -1,
    _is_a_lone_object: -1,
}
