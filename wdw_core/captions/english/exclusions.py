"""Rules out what looks like a person's name but is a role, a byline, or a thing named after somebody."""

import re
from itertools import takewhile

from wdw_core.captions.english import vocabulary
from wdw_core.captions.english.candidates import Candidate, is_title
from wdw_core.captions.english.grammar import predicates
from wdw_core.captions.english.positions import position_at
from wdw_core.captions.english.signs import acts, is_described
from wdw_core.captions.lexicon import listed

_PLAYED = re.compile(
    r"\b(?:role of|who (?:plays|played|voices)|portray(?:s|ing|ed)|character|(?:stars?|starring|cast) as)$"
)
_CREDITED = re.compile(
    r"(?:^|[.,;(] )(?:(?:story|text|words|written|reported|reporting|writing|editing|edited) )?by$"
    r"|\b(?:provided|photo|photograph|reserved|taken) by$|\bcourtesy(?: of)?$"
)


def is_ruled_out(name: Candidate) -> bool:
    return _is_a_role(name) or _is_credited(name) or _is_a_namesake(name)


def _is_a_role(name: Candidate) -> bool:
    """As in "Rocky (Sylvester Stallone)", "Sylvester Stallone as Rocky" and "who plays Rocky"."""
    sentence, at, start = name.sentence, name.sentence.at, name.start
    if name.after.key == "(" and not position_at(sentence, name.end) and not name.title:
        actor = list(takewhile(lambda word: word.key != ")", sentence[name.end + 1 :]))
        is_a_name = all(word.capitalised and word.entity == "PERSON" for word in actor)
        if is_a_name and len(actor) > 1 and (len(name.keys) == 1 or vocabulary.is_given_name(actor[0].key)):
            return True
    while is_title(at(start - 1)) and at(start - 1).capitalised:
        start -= 1
    follows_actor = (
        at(start - 1).key == "as" and at(start - 2).capitalised and at(start - 2).entity == "PERSON"
    )
    if follows_actor and (
        name.after.key in (".", "in", "and") or (name.after.key == "," and not _goes_on(name))
    ):
        return not acts(name)
    return bool(_PLAYED.search(" ".join(sentence.keys(start - 2, start))))


def _goes_on(name: Candidate) -> bool:
    """Whether the name is the subject of a later verb: "B speaks with A as C, left, looks on"."""
    return any(verb.form in ("s", "base") and verb.visible for verb in predicates(name))


def _is_credited(name: Candidate) -> bool:
    """Whether the name is a writer's, or a photographer's that `strip_furniture` missed."""
    start = name.start
    if name.before.key in ("and", "&"):  # the second of two
        start -= 1
        while name.sentence.at(start - 1).capitalised and name.sentence.at(start - 1).key != "by":
            start -= 1
    if _CREDITED.search(" ".join(name.sentence.keys(start - 3, start))):
        return True
    if " ".join(name.sentence.keys(name.end + 1, name.end + 3)) in ("staff writer", "staff photographer"):
        return not any(word.text.islower() for word in name.sentence[name.end + 3 :])
    return "/" in (name.before.key, name.after.key) and not acts(name) and not is_described(name)


def _is_a_namesake(name: Candidate) -> bool:
    """As in "the carmaker Aston Martin", "a ship called Mary Rose" and "the Luigi Ferraris stadium"."""
    kind = name.sentence.at(name.start - 1 - (name.before.key in ("called", "named", "like")))
    return (
        kind.text in listed("kinds")
        or name.after.key in listed("venues")
        or (name.before.key in listed("venues") and name.before.capitalised and not acts(name))
    )
