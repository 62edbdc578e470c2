"""What each person does in the pictured scene."""

from wdw_core.captions.candidates import Candidate
from wdw_core.captions.grammar import BE, Verb, governor, is_adverb, predicate, verb_at
from wdw_core.captions.lexicon import listed
from wdw_core.captions.sentences import DETERMINERS, POSSESSIVES, Sentence

_SHOWN = frozenset({"seen", "shown", "pictured", "photographed", "spotted", "captured", "caught"})
_LEADS_TO_ACTION = frozenset({"prepare", "begin", "start", "continue", "get", "try", "attempt"})
_OTHER_TIMES = frozenset({"after", "before", "when", "since", "until", "once", "that", "if", "because"})


def scene_actions(names: list[Candidate], *, opens_caption: bool) -> dict[Candidate, str]:
    """The verbs of the names in one sentence. After the opening sentence, captions mostly tell the story."""
    actions: dict[Candidate, str] = {}
    for index, name in enumerate(names):
        action = _own_action(name, opens_caption) or _object_action(name, names[:index], actions)
        if action:
            actions[name] = action
    for name in names:
        if name not in actions and (action := _pronoun_action(name, names)):
            actions[name] = action
    return actions


def _own_action(name: Candidate, opens_caption: bool) -> str | None:
    sentence = name.sentence
    if name.after.key in POSSESSIVES:
        return None
    head = governor(name)
    verb = _main_verb(sentence, predicate(sentence, name.end, is_subject=head is None))
    if not verb or _is_reported(sentence, name.start, verb):
        return None
    visible = verb.base in listed("scene-verbs")
    if not opens_caption and (verb.form == "past" or not visible):
        return None
    if verb.form == "past" and (not visible or _OTHER_TIMES & set(sentence.keys(0, name.start))):
        return None
    return _phrase(sentence, verb)


def _is_reported(sentence: Sentence, start: int, verb: Verb) -> bool:
    keys = sentence.keys(verb.index, verb.index + 12)
    if verb.base in ("tell", "announce") and verb.form == "past":
        return True
    return (
        verb.form != "ing"
        and bool({"says", "said"} & set(sentence.keys(start - 6, start)))
        or ("ago" in keys and verb.form == "past")
    )


def _main_verb(sentence: Sentence, verb: Verb | None) -> Verb | None:
    """Follows "is waving", "is seen waving" and "prepares to wave" to their end."""
    if verb and verb.form == "auxiliary":
        if verb.base not in BE and sentence.keys(verb.index + 1, verb.index + 3) != ["be", "seen"]:
            return None
        index = verb.index + 1
        while is_adverb(word := sentence.at(index)) or word.key in _SHOWN or word.key == "be":
            index += 1
        verb = verb_at(sentence, index)
        if not verb or verb.form != "ing" or verb.base not in listed("scene-verbs"):
            return None
    if verb and verb.base in _LEADS_TO_ACTION:
        index = verb.index + 1 + (sentence.at(verb.index + 1).key == "ready")
        if sentence.at(index).key == "to" and (goal := verb_at(sentence, index + 1)):
            verb = Verb(goal.index, goal.base, verb.form)
    return verb if verb and verb.base not in listed("unseen-verbs") else None


def _phrase(sentence: Sentence, verb: Verb) -> str:
    """The verb, with its object if that is a part of the body."""
    if verb.base in listed("body-verbs"):
        for index in range(verb.index + 1, verb.index + 7):
            word, after = sentence.at(index), sentence.at(index + 1)
            if word.key in listed("body-parts") and after.key not in ("mask", "shield", "sanitizer"):
                return (
                    "shake hands" if (verb.base, word.key) == ("shake", "hand") else f"{verb.base} {word.key}"
                )
            owner = word.capitalised or word.key in DETERMINERS | POSSESSIVES
            if not owner and word.key not in ("both", "left", "right", "clenched"):
                break
    return verb.base


def _object_action(name: Candidate, earlier: list[Candidate], actions: dict[Candidate, str]) -> str | None:
    """What someone does by being the object of a shared verb, or the agent of a passive."""
    sentence, head = name.sentence, governor(name)
    if head is None:
        return _listed_action(name, earlier, actions)
    if name.after.key in POSSESSIVES and sentence.at(name.end + 1).key != "hand":
        return None
    if sentence[head].key == "by":
        verb = verb_at(sentence, head - 1)
        passive = verb and {"is", "are", "being"} & set(sentence.keys(head - 3, head - 1))
        return (
            verb.base
            if verb and passive and verb.form == "past" and verb.base not in listed("unseen-verbs")
            else None
        )
    kind = "shared-verbs" if sentence[head].key == "with" else "mutual-verbs"
    reach = {"with": 4, "of": 3}.get(sentence[head].key, 0)
    for index in range(head, head - reach - 1, -1):
        verb = verb_at(sentence, index)
        noun = sentence.at(index - 1).key in DETERMINERS or sentence.at(index - 1).key in listed(
            "prepositions"
        ) - {"to"}
        if verb and not noun and _phrase(sentence, verb) in listed(kind):
            in_scene = (
                _phrase(sentence, verb) in actions.values()
                or (verb.form in ("s", "base") and sentence.at(index - 1).key != "to")
                or "as" in sentence.keys(index - 3, index)
            )
            return _phrase(sentence, verb) if in_scene else None
    return None


def _listed_action(name: Candidate, earlier: list[Candidate], actions: dict[Candidate, str]) -> str | None:
    """The C of "A meets with B and C" does as B does."""
    if not earlier or predicate(name.sentence, name.end, is_subject=True):
        return None
    gap = name.sentence.keys(earlier[-1].end, name.start)
    breaks = listed("clause-words") | listed("prepositions") - {"of", "from"}
    action = actions.get(earlier[-1])
    return (
        action
        if action in listed("shared-verbs") | listed("mutual-verbs")
        and gap[:1] in (["and"], [","], ["("])
        and not breaks & set(gap)
        else None
    )


def _pronoun_action(name: Candidate, names: list[Candidate]) -> str | None:
    """ "... as he waves" is the first name's; "... as they wave" is everyone's before it."""
    sentence = name.sentence
    if name.after.key in POSSESSIVES or sentence.at(governor(name) or -1).key in ("of", "against"):
        return None
    pronouns = ("he", "she", "they") if name is names[0] and governor(name) is None else ("they",)
    for index in range(name.end, len(sentence)):
        if sentence[index].key in ("as", "while") and sentence.at(index + 1).key in pronouns:
            verb = (
                predicate(sentence, index + 2, is_subject=True)
                if sentence.at(index + 1).key != "they"
                else verb_at(sentence, index + 2)
            )
            verb = _main_verb(sentence, verb)
            return _phrase(sentence, verb) if verb and verb.form != "past" else None
    return None
