"""What speaks for and against a candidate being a person, and how loudly. The weights are set by hand."""

import re
from collections.abc import Callable

from wdw_core.captions import english
from wdw_core.captions.candidates import Candidate, is_title
from wdw_core.captions.dates import MONTH_WORDS
from wdw_core.captions.lexicon import listed
from wdw_core.captions.positions import position_at
from wdw_core.captions.sentences import ARTICLES, POSSESSIVES

_OPENING_QUOTES = ('"', "“", "‘", "'")


def _is_titled(name: Candidate) -> bool:
    return name.title is not None


def _follows_title_and_comma(name: Candidate) -> bool:
    """As in "his wife, Michelle"."""
    return name.before.key == "," and is_title(name.sentence.at(name.start - 2))


def _follows_office(name: Candidate) -> bool:
    """As in "Secretary of State John Kerry"."""
    office = any(map(is_title, name.sentence[max(name.start - 9, 0) : name.start]))
    return office and name.before.capitalised and len(name.keys) > 1


def _continues_a_phrase(name: Candidate) -> bool:
    """As in "General Electric", where the title is none."""
    doubtful_title = name.title and name.before.capitalised and name.title not in listed("honorifics")
    return bool(doubtful_title) and _is_ordinary_words(name) and not acts(name)


def _is_an_affiliation(name: Candidate) -> bool:
    """The second of "Tim Cook of Apple Computer talks"."""
    owner = name.sentence.at(name.start - 2)
    return (
        name.before.key == "of"
        and owner.capitalised
        and not (english.is_common_word(owner.key) or is_title(owner))
    )


def _has_position(name: Candidate) -> bool:
    return position_at(name.sentence, name.end) is not None


def _is_described(name: Candidate) -> bool:
    """An age, a shirt number, "who", a party or a trade follows."""
    following = " ".join(name.sentence.keys(name.end, name.end + 4)) + " "
    if re.match(r"(, )?who(se)? |, \d\d? ,|[,(] [dr]-|\( (# )?\d\d? \)|, (seen|shown|pictured) ", following):
        return True
    apposition = name.sentence[name.end + 1 : name.end + 6] if name.after.key == "," else []
    for index, word in enumerate(apposition, name.end + 1):
        if (not word.key[0].isalnum() and word.key not in POSSESSIVES) or word.key in listed("prepositions"):
            break
        if is_title(word):
            return not name.sentence.at(index + 1).capitalised
    return False


def acts(name: Candidate) -> bool:
    key = name.sentence.at(name.end + (name.after.key == "is")).key
    verb = english.base_form(key)
    human = verb in listed("scene-verbs") or verb in listed("speech-verbs")
    passive = name.after.key == "is" and not key.endswith("ing")
    quoted = name.before.key in ("says", "said") and not name.after.key[0].isalpha()
    agrees = verb != key or _is_coordinated(name)
    return quoted or (human and agrees and not passive and not follows_place_word(name))


def _is_coordinated(name: Candidate) -> bool:
    return name.before.key in ("and", "&") and len(name.keys) > 1


def _plays_for(name: Candidate) -> bool:
    """As in "Britain's Andy Murray" and "Andy Murray of Britain"."""
    at = name.sentence.at
    owned = name.before.key in POSSESSIVES and at(name.start - 2).capitalised
    return len(name.keys) > 1 and (owned or (name.after.key == "of" and at(name.end + 1).capitalised))


def _starts_like_a_name(name: Candidate) -> bool:
    return english.is_name_like(name.keys[0])


def _has_the_shape_of_a_name(name: Candidate) -> bool:
    keys = name.keys
    if len(keys) == 2 and not english.in_dictionary(keys[0]):  # many surnames are words: Cook, Swift
        return not _ends_like_a_place(name) and not _is_a_plural(name)
    return len(keys) > 1 and not any(english.is_common_word(key) for key in keys if len(key) > 3)


def _is_a_subject_or_owner(name: Candidate) -> bool:
    verb = english.base_form(name.after.key) not in (None, name.after.key) and not name.after.capitalised
    return verb or name.after.key in POSSESSIVES


def _follows_given_name(name: Candidate) -> bool:
    """The second of "Donald and Melania Trump"."""
    other = name.sentence.at(name.start - 2)
    return name.before.key in ("and", "&") and other.capitalised and english.is_given_name(other.key)


def _is_ordinary_words(name: Candidate) -> bool:
    common = [key for key in name.keys if english.is_common_word(key)]
    return len(common) == len(name.keys) or len(common) > 2


def _is_an_opening_word(name: Candidate) -> bool:
    """Its capital says nothing."""
    opens = name.before.key in (".", ":", *_OPENING_QUOTES)
    return opens and len(name.keys) == 1 and _is_ordinary_words(name)


def _is_a_plural(name: Candidate) -> bool:
    last = name.keys[-1]
    plural = last.endswith("s") and bool(
        english.base_form(re.sub("ies$", "y", last).removesuffix("s"), "noun")
    )
    return plural and not english.is_name_like(last) and not _starts_like_a_name(name)


def _is_a_lone_object(name: Candidate) -> bool:
    """One rare word in mid-sentence that does and owns nothing is mostly a village or a firm."""
    lone = len(name.keys) == 1 and name.start > 0 and name.before.key not in ("with", "by")
    return lone and not (name.title or _is_a_subject_or_owner(name))


def _has_article(name: Candidate) -> bool:
    start = name.start
    while name.sentence.at(start - 1).capitalised and start > 1 and not name.title:
        start -= 1
    return name.sentence.at(start - 1).key in ARTICLES and not _follows_office(name)


def follows_place_word(name: Candidate) -> bool:
    """As in "in Tunica", "in Tunica, Mississippi" and "the town of Tunica"."""
    at, index = name.sentence.at, name.start - 1
    if name.after.key in POSSESSIVES and not at(name.end + 1).capitalised:
        return False
    if name.before.key == "," and at(index - 1).capitalised and len(name.keys) == 1:
        index -= 1
        while at(index).capitalised:
            index -= 1
    if at(index).key == "of":
        return at(index - 1).key in listed("place-nouns")
    if at(index).key in ("on", "near", "to", "from"):
        return _ends_like_a_place(name)
    return at(index).key in listed("place-words")


def _precedes_region(name: Candidate) -> bool:
    region, following = name.sentence.at(name.end + 1), name.sentence.at(name.end + 2)
    closed = following.key in (",", ".", ")") or following.key in listed("prepositions")
    return name.after.key == "," and region.key in listed("places") and closed


def _is_a_place_or_body(name: Candidate) -> bool:
    keys = name.keys
    known = any(" ".join(keys) in kind for kind in (listed("places"), listed("organisations"), MONTH_WORDS))
    starts_like_one = len(keys) > 1 and keys[0] in listed("place-starts")
    return (known or starts_like_one) and name.title not in listed("honorifics")


def _ends_like_a_place(name: Candidate) -> bool:
    last = name.keys[-1]
    return len(name.keys) > 1 and (last in listed("things-or-names") or last in listed("places"))


def _holds_a_thing(name: Candidate) -> bool:
    named_after = name.after.key[0].isdigit() and name.sentence.at(name.end + 1).key in listed("things")
    return named_after or any(key in listed("things") for key in name.keys)


def _modifies_a_noun(name: Candidate) -> bool:
    """As in "the Trump administration", "Spotify chief" and "Ferguson police"."""
    word = name.after
    if not word.text.islower() or english.is_function_word(word.key) or word.key in listed("prepositions"):
        return False
    if is_title(word) or word.key in listed("things"):
        return not acts(name) and english.base_form(word.key) not in listed("scene-verbs")
    return bool(english.base_form(word.key, "noun")) and not english.base_form(word.key)


def _is_quoted(name: Candidate) -> bool:
    closing = name.sentence.at(name.end + (name.after.key == ","))
    opened = name.before.key in _OPENING_QUOTES and not name.words[0].spaced
    return opened and closing.key in ('"', "”", "'", ".", ":")


def _is_credited(name: Candidate) -> bool:
    """A credit that its place in the caption did not give away."""
    source = name.sentence.keys(name.start - 2, name.start)
    if source in (["provided", "by"], ["photo", "by"], ["photograph", "by"], ["courtesy", "of"]):
        return True
    return "/" in (name.before.key, name.after.key) and not acts(name) and not _is_described(name)


_WEIGHTS: dict[Callable[[Candidate], bool], float] = {
    _is_titled: 4,
    _has_position: 3,
    acts: 3,
    _is_described: 2,
    _follows_title_and_comma: 1.5,
    _has_the_shape_of_a_name: 1.5,
    _starts_like_a_name: 1,
    _follows_office: 0.5,
    _plays_for: 1,
    _follows_given_name: 1,
    _is_a_subject_or_owner: 0.5,
    _is_ordinary_words: -1,
    _is_a_lone_object: -1,
    _is_a_plural: -1.5,
    _is_an_opening_word: -1.5,
    _ends_like_a_place: -1.5,
    _modifies_a_noun: -2.5,
    _is_an_affiliation: -2.5,
    _continues_a_phrase: -3,
    _has_article: -3.5,
    follows_place_word: -4,
    _precedes_region: -4,
    _is_quoted: -4,
    _is_a_place_or_body: -5,
    _is_credited: -6,
    _holds_a_thing: -8,
}


def weigh(name: Candidate) -> float:
    return sum(weight for holds, weight in _WEIGHTS.items() if holds(name))
