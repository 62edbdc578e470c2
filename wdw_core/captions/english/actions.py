"""What each person does in the pictured scene."""

from wdw_core.captions.english.candidates import Candidate
from wdw_core.captions.english.grammar import (
    BE,
    SHOWN,
    Verb,
    finite_verb,
    governor,
    is_adverb,
    predicates,
    verb_at,
)
from wdw_core.captions.english.phrases import action_of
from wdw_core.captions.english.positions import listing_orders
from wdw_core.captions.english.sentences import DETERMINERS, POSSESSIVES, Sentence
from wdw_core.captions.lexicon import listed
from wdw_core.captions.pairs import Action

_LEADS_TO_ACTION = frozenset({"prepare", "begin", "start", "continue", "get", "try", "attempt"})
_OTHER_TIMES = frozenset({"after", "before", "when", "since", "until", "once", "that", "if", "because"})
_REPORTING = frozenset({"says", "said"})


def scene_actions(names: list[Candidate]) -> dict[Candidate, Action]:
    """The verbs of one sentence's names."""
    actions: dict[Candidate, Action] = {}
    for index, name in enumerate(names):
        action = (
            _own_action(name)
            or _agent_action(name)
            or _shared_action(name, {action.verb for action in actions.values()})
            or _pronoun_action(name, is_first=index == 0)
            or _group_action(name)
        )
        if action:
            actions[name] = action
    return actions


def _own_action(name: Candidate) -> Action | None:
    verbs = (_main_verb(name.sentence, verb) for verb in predicates(name))
    return next((action_of(name.sentence, verb) for verb in verbs if verb and _is_in_scene(name, verb)), None)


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
    if verb and verb.base in ("has", "have") and sentence.at(verb.index + 1).key == "a":
        verb = Verb(verb.index, "have", "s")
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
    if verb and verb.base == "have" and action_of(sentence, verb).verb != "have":  # has a word
        return verb
    return verb if verb and verb.base not in listed("unseen-verbs") else None


def _agent_action(name: Candidate) -> Action | None:
    """In "A is greeted by B", B greets."""
    sentence, head = name.sentence, governor(name)
    if head is None or sentence[head].key != "by" or name.after.key in POSSESSIVES:
        return None
    verb = verb_at(sentence, head - 1 - (sentence.at(head - 1).tag == "RP"))
    if not verb or verb.form != "past" or verb.base in listed("unseen-verbs"):
        return None
    is_present = {"is", "are", "being"} & set(sentence.keys(verb.index - 2, verb.index))
    return Action(verb.base, sentence[verb.index].written) if is_present else None


def _shared_action(name: Candidate, known: set[str]) -> Action | None:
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
        if (action := action_of(sentence, verb)).verb in shared and (
            action.verb in known or present or meanwhile
        ):
            return action
    return None


def _pronoun_action(name: Candidate, *, is_first: bool) -> Action | None:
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
            return action_of(sentence, verb)
    return None


def scene_of_list(name: Candidate) -> Sentence | None:
    """The caption's first sentence, if the name is in a list after it: "Judges pose. From left: A, B"."""
    sentence = name.sentence
    if not sentence.previous:
        return None
    is_bare = all(word.capitalised or not word.key.isalpha() or word.key == "and" for word in sentence)
    announced = listing_orders(sentence) or {"pictured", "they"} & set(sentence.keys(0, 1))
    if not (announced or (is_bare and "," in sentence.keys(0, len(sentence)))):
        return None
    while sentence.previous:
        sentence = sentence.previous
    return sentence


def _group_action(name: Candidate) -> Action | None:
    """The verb of the unnamed group whose members the name's sentence lists."""
    scene = scene_of_list(name)
    if not scene or name.after.key in POSSESSIVES:
        return None
    for index, word in enumerate(scene):
        if word.ends_name or word.key in listed("clause-words"):
            break
        verb, before = verb_at(scene, index), scene.at(index - 1)
        follows_plural = before.tag in ("NNS", "NNPS") or before.capitalised
        if word.key == "are":
            verb = Verb(index, word.key, "auxiliary")
        elif not (verb and verb.form == "base" and (word.tag == "VBP" or (verb.visible and follows_plural))):
            continue
        verb = _main_verb(scene, verb)
        return action_of(scene, verb) if verb else None
    return None
