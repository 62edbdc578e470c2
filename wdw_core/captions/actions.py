"""What each person does in the pictured scene."""

from wdw_core.captions.candidates import Candidate
from wdw_core.captions.grammar import BE, SHOWN, Verb, finite_verb, governor, is_adverb, predicates, verb_at
from wdw_core.captions.lexicon import listed
from wdw_core.captions.sentences import DETERMINERS, POSSESSIVES, Sentence

_LEADS_TO_ACTION = frozenset({"prepare", "begin", "start", "continue", "get", "try", "attempt"})
_OTHER_TIMES = frozenset({"after", "before", "when", "since", "until", "once", "that", "if", "because"})
_REPORTING = frozenset({"says", "said"})


def scene_actions(names: list[Candidate]) -> dict[Candidate, str]:
    """The verbs of one sentence's names."""
    actions: dict[Candidate, str] = {}
    for index, name in enumerate(names):
        action = (
            _own_action(name)
            or _agent_action(name)
            or _shared_action(name, set(actions.values()))
            or _pronoun_action(name, is_first=index == 0)
        )
        if action:
            actions[name] = action
    return actions


def _own_action(name: Candidate) -> str | None:
    verbs = (_main_verb(name.sentence, verb) for verb in predicates(name))
    return next((_phrase(name.sentence, verb) for verb in verbs if verb and _is_in_scene(name, verb)), None)


def _is_in_scene(name: Candidate, verb: Verb) -> bool:
    """Whether the verb describes the pictured scene, which captions mostly tell first, in the present."""
    sentence = name.sentence
    if verb.form != "ing" and _REPORTING & set(sentence.keys(name.start - 6, name.start)):
        return False
    if verb.base in listed("speech-verbs") and {'"', "”"} & set(sentence.keys(0, name.start)):
        return False
    if verb.form != "past":
        return sentence.sets_scene or (verb.visible and verb.form != "ing")
    another_time = _OTHER_TIMES & set(sentence.keys(0, name.start)) or "ago" in sentence.keys(
        0, len(sentence)
    )
    return (
        sentence.sets_scene and verb.visible and not another_time and verb.base not in listed("story-verbs")
    )


def _main_verb(sentence: Sentence, verb: Verb | None) -> Verb | None:
    """Follows "is waving", "is seen waving" and "prepares to wave" to their end."""
    if verb and verb.form == "auxiliary":
        if verb.base not in BE and sentence.keys(verb.index + 1, verb.index + 3) != ["be", "seen"]:
            return None
        index = verb.index + 1
        while is_adverb(word := sentence.at(index)) or word.key in SHOWN | {"be"}:
            index += 1
        verb = verb_at(sentence, index)
        if not verb or verb.form != "ing" or not (verb.visible or sentence.at(index - 1).key in SHOWN):
            return None
    if verb and verb.base in _LEADS_TO_ACTION:
        index = verb.index + 1 + (sentence.at(verb.index + 1).key == "ready")
        if sentence.at(index).key == "to" and (goal := verb_at(sentence, index + 1)):
            verb = Verb(goal.index, goal.base, verb.form)
    return verb if verb and verb.base not in listed("unseen-verbs") else None


def _phrase(sentence: Sentence, verb: Verb) -> str:
    """The verb, with its object if that is a part of the body."""
    if verb.base not in listed("body-verbs"):
        return verb.base
    for index in range(verb.index + 1, verb.index + 7):
        word, after = sentence.at(index), sentence.at(index + 1)
        if word.key in listed("body-parts") and after.key not in ("mask", "shield", "sanitizer"):
            return "shake hands" if (verb.base, word.key) == ("shake", "hand") else f"{verb.base} {word.key}"
        if not (word.capitalised or word.key in DETERMINERS | POSSESSIVES | {"both", "left", "right"}):
            break
    return verb.base


def _agent_action(name: Candidate) -> str | None:
    """In "A is greeted by B", B greets."""
    sentence, head = name.sentence, governor(name)
    if head is None or sentence[head].key != "by" or name.after.key in POSSESSIVES:
        return None
    verb = verb_at(sentence, head - 1 - (sentence.at(head - 1).tag == "RP"))
    if not verb or verb.form != "past" or verb.base in listed("unseen-verbs"):
        return None
    return verb.base if {"is", "are", "being"} & set(sentence.keys(verb.index - 2, verb.index)) else None


def _shared_action(name: Candidate, known: set[str]) -> str | None:
    """In "A talks with B" and "A hugs B", B does the same. `known` are the scene's actions so far."""
    sentence, head = name.sentence, governor(name)
    if head is None or (name.after.key in POSSESSIVES and sentence.at(name.end + 1).key != "hand"):
        return None
    shared = listed("shared-verbs" if sentence[head].key == "with" else "mutual-verbs")
    reach = {"with": 5, "of": 3}.get(sentence[head].key, 0)  # poses for photos with; shakes the hand of
    for index in range(head, head - reach - 1, -1):
        verb, before = verb_at(sentence, index), sentence.at(index - 1).key
        if sentence.at(index).key in ("during", "at", "in", "before", "after"):
            break
        if not verb or before in DETERMINERS | listed("prepositions") | _OTHER_TIMES:
            continue
        if (earlier := verb_at(sentence, index - 1)) and earlier.visible and earlier.form == "s":
            continue  # holds talks with
        present = sentence.sets_scene and (verb.form == "s" or sentence.at(index).tag == "VBP")
        meanwhile = {"as", "while"} & set(sentence.keys(index - 2, index))
        if (action := _phrase(sentence, verb)) in shared and (action in known or present or meanwhile):
            return action
    return None


def _pronoun_action(name: Candidate, *, is_first: bool) -> str | None:
    """In "... as he waves" the first name waves; in "... as they wave", everyone before."""
    sentence, head = name.sentence, governor(name)
    of_place = listed("prepositions") - {"with", "by", "for", "to", "at"}
    outside = head is not None and sentence[head].key in of_place
    if outside or name.after.key in POSSESSIVES or not sentence.sets_scene:
        return None
    pronouns = ("he", "she", "they") if is_first else ("they",)
    for index in range(name.end, len(sentence)):
        start = None
        if sentence[index].key in ("as", "while") and sentence.at(index + 1).key in pronouns:
            start = finite_verb(sentence, index + 2, plural=True)
        elif sentence[index].key == "while" and len(pronouns) > 1:  # is seen while waving
            start = verb_at(sentence, index + 1) if sentence.at(index + 1).tag == "VBG" else None
        if (verb := _main_verb(sentence, start)) and verb.form != "past":
            return _phrase(sentence, verb)
    return None
