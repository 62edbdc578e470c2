"""Signs that a candidate is a place."""

from wdw_core.captions import english
from wdw_core.captions.candidates import Candidate
from wdw_core.captions.dates import MONTH_WORDS
from wdw_core.captions.lexicon import listed
from wdw_core.captions.sentences import POSSESSIVES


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
    if at(index).key == "from" and at(index - 1).key == "," and len(name.keys) == 1:  # X, from Leeds,
        return True
    if at(index).key in ("on", "near", "to", "from") or at(index).key.isdigit():
        return ends_like_a_place(name)
    if f"{english.base_form(at(index - 1).key)} {at(index).key}" in listed("phrasal-verbs"):
        return not english.is_given_name(name.keys[0])
    return at(index).key in listed("place-words")


def precedes_region(name: Candidate) -> bool:
    region, following = name.sentence.at(name.end + 1), name.sentence.at(name.end + 2)
    postal = (
        len(region.key) == 2 and region.text.isupper() and region.key not in ("mp", "qc", "kc", "md", "jr")
    )
    closed = following.key in (",", ".", ")") or following.key in listed("prepositions")
    return name.after.key == "," and (region.key in listed("places") or postal) and closed


def is_a_place_or_body(name: Candidate) -> bool:
    keys = name.keys
    known = any(" ".join(keys) in kind for kind in (listed("places"), listed("organisations"), MONTH_WORDS))
    known = known or keys[0] in listed("organisations")  # Google Glass
    starts_like_one = len(keys) > 1 and keys[0].rpartition("-")[2] in listed("place-starts")
    return (known or starts_like_one) and name.title not in listed("honorifics")


def ends_like_a_place(name: Candidate) -> bool:
    last = name.keys[-1]
    return len(name.keys) > 1 and (last in listed("things-or-names") or last in listed("places"))
