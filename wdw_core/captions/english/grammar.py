"""The little grammar that captions need: what governs a name, and which verb follows a subject.

Captions pile titles and asides between a name and its verb, and their verbs ("waves", "gestures")
are nouns to a tagger. So a word's place and the word lists come first, and its tag settles the rest.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from wdw_core.captions.english import vocabulary
from wdw_core.captions.english.candidates import Candidate, is_title
from wdw_core.captions.english.positions import lacks_its_comma, position_at
from wdw_core.captions.english.sentences import DETERMINERS, POSSESSIVES, Sentence, Word
from wdw_core.captions.lexicon import listed

BE = frozenset({"is", "are", "was", "were", "being", "been", "be"})
SHOWN = frozenset({"seen", "shown", "pictured", "photographed", "spotted", "captured"})
PICTURE_WORDS = frozenset({"photo", "photograph", "picture", "image", "portrait", "footage", "video"})
DEPICTS = frozenset({"show", "depict", "feature", "portray"})
_AUXILIARIES = BE | {"has", "have", "had", "does", "do", "did"}
_AUXILIARIES |= {"will", "would", "can", "could", "may", "might", "must", "should"}
_RELATIVES = frozenset({"who", "whose", "whom", "which"})
_JOINERS = frozenset({"and", "&", ","})
_BEFORE_AS = frozenset(
    {"known", "dressed", "disguised", "identified", "described", "such", "serves", "served"}
)
_REACH = 100  # words from a name to its verb; keeps a long list of names from taking quadratic time
_BREAKS = frozenset({";", ":", "he", "she", "they", "it"})


@dataclass(frozen=True)
class Verb:
    index: int
    base: str
    form: Literal["base", "s", "ing", "past", "auxiliary"]

    @property
    def visible(self) -> bool:
        return self.base in listed("scene-verbs")


def verb_at(sentence: Sentence, index: int) -> Verb | None:
    """The word as a verb, if the dictionary has it as one."""
    word = sentence.at(index)
    base = vocabulary.base_form(word.key)
    if not base or word.key in listed("prepositions"):
        return None
    if word.key == base:
        return None if word.capitalised else Verb(index, base, "past" if word.tag == "VBD" else "base")
    if word.capitalised and (base not in listed("scene-verbs") or word.key in listed("things")):
        return None
    return Verb(index, base, "ing" if word.key.endswith("ing") else "s" if word.key[-1] == "s" else "past")


def needs_tags(name: Candidate) -> bool:
    """Whether finding the name's verb needs part-of-speech tags. Tagging is slow, and most do not."""
    verb = verb_at(name.sentence, name.end)
    if (
        not name.sentence.sets_scene
        or name.after.key in POSSESSIVES
        or (verb and verb.form == "s" and verb.visible)
    ):
        return False
    return governor(name) is None or any(word.key.endswith("ing") for word in name.sentence[name.end :][:4])


def is_adverb(word: Word) -> bool:
    return word.key in ("both", "all", "each") or (word.tag == "RB" and word.key not in ("not", "never"))


def governor(name: Candidate) -> int | None:
    """The index of the preposition or verb whose object the name is. None for a subject."""
    index = _phrase_start(name.leader or name)
    return None if _opens_clause(name.sentence, index) else index


def link_objects(names: list[Candidate]) -> None:
    """In "a statue of A, B and C", what governs A governs B and C. The names are of one sentence."""
    for previous, name in pairwise(names):
        if (
            governor(previous) is not None
            and _continues_list(previous, name)
            and not _is_subject(name, previous)
        ):
            name.leader = previous.leader or previous


def _continues_list(previous: Candidate, name: Candidate) -> bool:
    """Only asides and an affiliation lie between the previous name and this one's "and" or comma."""
    sentence, joiner, index = name.sentence, _phrase_start(name), previous.end
    while index < joiner:
        word = sentence[index]
        if (end := _past_aside(sentence, index)) > index:
            index = end
        elif word.capitalised or word.key in (",", "of", "the", "#") or word.key.isdigit():
            index += 1
        else:
            return False
    return joiner >= previous.end and sentence.at(joiner).key in _JOINERS


def _is_subject(name: Candidate, previous: Candidate) -> bool:
    """Whether the verb that follows is the name's own: not in "A, flanked by B and C, waves"."""
    sentence = name.sentence
    verb = finite_verb(sentence, name.end, plural=True)
    if not verb or sentence.at(_phrase_start(name)).key == ",":
        return verb is not None
    head = governor(previous) or 0
    if sentence[head].key == "of" and "," not in sentence.keys(0, name.start):  # Statues of A and B stand
        return False
    return not (
        verb.form == "s" and sentence.at(verb.index - 1).key == "," and "," in sentence.keys(head - 2, head)
    )


def _phrase_start(name: Candidate) -> int:
    """The index of the last word before the name's titles and descriptions."""
    sentence = name.sentence
    in_apposition = name.before.key == "," and is_title(sentence.at(name.start - 2))  # his wife, Michelle
    for index in reversed(range(name.start - in_apposition)):
        word = sentence[index]
        if _joins_an_office(name, index):
            continue
        if (
            _is_preposition(sentence, index)
            or _opens_clause(sentence, index)
            or _takes_object(sentence, index)
        ):
            return index
        if word.key.isdigit() and index == name.start - 1:  # On May 3 X waves
            break
    return -1


def _joins_an_office(name: Candidate, index: int) -> bool:
    """As in "Secretary of State X" and "president and CEO X", but not "lawyer for President X"."""
    before, word, after = (name.sentence.at(index + step) for step in (-1, 0, 1))
    if index == name.start - 1 or (name.before.key == "," and word.key == "of" and before.text.islower()):
        return False
    if word.key == "and":
        return is_title(before) or (after.capitalised and after.key in listed("things"))
    if word.key not in ("of", "for", "to", "on"):
        return False
    if name.title:  # Court of Appeals Judge X
        return (
            word.key == "of"
            and before.key in listed("things") | listed("things-or-names")
            and before.capitalised
        )
    return is_title(before) or (before.capitalised and name.before.capitalised)


def _is_preposition(sentence: Sentence, index: int) -> bool:
    key = sentence.at(index).key
    return key in listed("prepositions") or (key == "as" and sentence.at(index - 1).key in _BEFORE_AS)


def _opens_clause(sentence: Sentence, index: int) -> bool:
    word = sentence.at(index)
    if _is_preposition(sentence, index):
        return False
    ends_lead_in = word.key in PICTURE_WORDS or word.key in listed("calendar")  # In this photo X waves
    stops = word.key in (".", ")", ";", ":", "-", "--", "–", "—")
    return stops or ends_lead_in or word.key in _JOINERS or word.key in listed("clause-words")


def _takes_object(sentence: Sentence, index: int) -> bool:
    word, verb = sentence[index], verb_at(sentence, index)
    if not verb or word.capitalised or is_title(word) or _follows_determiner(sentence, index):
        return False
    before, after = sentence.at(index - 1), sentence.at(index + 1)
    if verb.form != "s" and after.key in listed("players") and (before.capitalised or index == 0):
        return False  # Cowboys running back X
    if verb.form == "ing" and before.key in ("new", "latest"):
        return False  # new signing X
    if verb.form == "base" and not verb.visible and is_title(after):
        return False  # club president X
    return word.tag in ("VB", "VBZ", "VBP") or (
        verb.form != "base" and (verb.visible or verb.base in DEPICTS)
    )


def _follows_determiner(sentence: Sentence, index: int) -> bool:
    return sentence.at(index - 1).key in DETERMINERS | POSSESSIVES


def predicates(name: Candidate) -> list[Verb]:
    """The name's finite verb, then its participle. An object has only that: "a photo of X waving"."""
    if name.after.key in POSSESSIVES:
        return []
    head, finite = governor(name), None
    if head is None or _accompanies_subject(name, head):
        plural = head is not None or name.sentence.at(_phrase_start(name)).key in _JOINERS
        finite = finite_verb(name.sentence, name.end, plural=plural)
        if finite and head is not None and finite.form == "s" and finite.base not in listed("shared-verbs"):
            finite = None
        elif not finite and head is None and not any(word.ends_name for word in name.sentence[: name.start]):
            finite = _headline_verb(name)
    elif _is_perceived(name.sentence, head):
        verb = verb_at(name.sentence, name.end)
        finite = verb if verb and verb.form == "base" and verb.visible else None
    return [verb for verb in (finite, _participle(name.sentence, name.end)) if verb]


def _headline_verb(name: Candidate) -> Verb | None:
    """The verb of a first name that has no finite one: "X, minister for trade, addressing a rally"."""
    sentence = name.sentence
    for index in range(name.end, min(len(sentence), name.end + _REACH)):
        word, before, verb = sentence[index], sentence[index - 1], verb_at(sentence, index)
        if word.key in _BREAKS | _RELATIVES | listed("clause-words") or word.key in (
            "at",
            "during",
            "in",
            "with",
        ):
            break
        follows_subject = before.capitalised or before.key in (",", ")")
        if word.ends_name:
            break
        if verb and verb.visible and follows_subject and not word.capitalised:
            has_object = index == name.end and sentence.at(index + 1).key in DETERMINERS
            if verb.form == "ing" or (verb.form == "base" and has_object):
                return verb
    return None


def _is_perceived(sentence: Sentence, head: int) -> bool:
    """As in "watches X sign" and "listens to X speak"."""
    verb = sentence.at(head - (sentence[head].key == "to"))
    return vocabulary.base_form(verb.key) in ("watch", "listen")


def _accompanies_subject(name: Candidate, head: int) -> bool:
    """As in "A, with B, arrives", where no verb has come yet."""
    sentence = name.sentence
    early = not any(word.tag.startswith("VB") for word in sentence[:head])
    return sentence[head].key == "with" and sentence.at(head - 1).key in (",", "along", "together") and early


def _participle(sentence: Sentence, index: int) -> Verb | None:
    """As in "X waving", "X (L), seen here waving" and "X and Y waving"."""
    start = index
    while index < min(len(sentence), start + _REACH):
        word = sentence[index]
        if (end := _past_aside(sentence, index)) > index:
            index = end
        elif word.key in _JOINERS | SHOWN or is_adverb(word) or (word.capitalised and index > start):
            index += 1
        else:
            break
    verb = verb_at(sentence, index)
    if not verb or verb.form != "ing":
        return None
    after_name = sentence.at(index - 1).ends_name or sentence.at(index - 1).key in SHOWN
    return verb if verb.visible or (after_name and sentence[index].tag == "VBG") else None


def finite_verb(sentence: Sentence, start: int, *, plural: bool) -> Verb | None:
    """The first verb of the clause whose subject ends before `start`."""
    if verb := _verb_after_team(sentence, start):
        return verb
    index, adjoins, coordinated = start, True, False
    while index < min(len(sentence), start + _REACH):
        word = sentence[index]
        if (end := _past_aside(sentence, index)) > index:
            index = end
            continue
        if word.key in listed("clause-words") - {"as", "while"} and "," in sentence.keys(start, index - 1):
            index = _resumption(sentence, index) or len(sentence)  # X, a fan since childhood, waves
            continue
        if word.key in _BREAKS or (
            word.key in listed("clause-words") and not _is_preposition(sentence, index)
        ):
            break
        if word.key in _AUXILIARIES and not word.capitalised and sentence.at(index - 1).key != "to":
            return Verb(index, word.key, "auxiliary")
        verb = verb_at(sentence, index)
        if verb and (plural or verb.form != "base") and _is_finite(sentence, verb, adjoins):
            return verb
        plural = plural or word.key in _JOINERS or word.key == "with"
        coordinated = word.key in ("and", "&") or (
            coordinated and word.key not in listed("prepositions") - {"of"}
        )
        between = is_adverb(word) or position_at(sentence, index) is not None
        adjoins = (adjoins and between) or (coordinated and word.ends_name)
        index += 1
    return None


def _verb_after_team(sentence: Sentence, index: int) -> Verb | None:
    """In "X of Real Madrid dances", the word after the team is the verb, whatever its tag."""
    index += 2 * (sentence.at(index).key == "#")
    if sentence.at(index).key != "of":
        return None
    start = index = index + 1 + (sentence.at(index + 1).key == "the")
    while sentence.at(index).capitalised or (index > start and sentence.at(index).key in listed("particles")):
        index += 1
    verb = verb_at(sentence, index) if index > start else None
    is_noun = is_title(sentence.at(index)) or sentence.at(index).key in _AUXILIARIES
    return verb if verb and verb.form == "s" and not is_noun else None


def _past_aside(sentence: Sentence, index: int) -> int:
    """The index after the brackets, position or relative clause that starts at `index`, if one does."""
    key, rest = sentence[index].key, range(index, len(sentence))
    if sentence.at(index - 1).key == "," and lacks_its_comma(sentence, index):
        return index + 1
    if key in _RELATIVES:
        return _past_relative_clause(sentence, index)
    if key == "(" or (sentence.at(index - 1).key == "," and position_at(sentence, index - 1)):
        closer = ")" if key == "(" else ","
        return next((end for end in rest if sentence[end].key == closer), len(sentence)) + 1
    return index


def _resumption(sentence: Sentence, index: int) -> int | None:
    """Where the main clause goes on after an aside: past a comma, at a verb or "and"."""
    for end in range(index + 1, min(len(sentence), index + _REACH)):
        if sentence[end - 1].key == ",":
            verb, key = verb_at(sentence, end), sentence[end].key
            if key in _AUXILIARIES or key == "and" or (verb and verb.form != "ing"):
                return end
    return None


def _past_relative_clause(sentence: Sentence, index: int) -> int:
    """Returns the index after a relative clause. A clause with no commas ends after its verbs."""
    if end := _resumption(sentence, index):
        return end
    if sentence.at(index - 1).key == ",":
        return len(sentence)
    end = index + 2
    while sentence.at(end).tag.startswith("VB") or sentence.at(end).key == "to":
        end += 1
    return end


def _is_finite(sentence: Sentence, verb: Verb, adjoins_subject: bool) -> bool:
    before, word, after = (sentence.at(verb.index + step) for step in (-1, 0, 1))
    tagged = word.tag in ("VBZ", "VBP", "VBD", "VB")
    leads_on = after.key != "of" and (
        after.key in DETERMINERS or after.key in listed("prepositions") or after.key in listed("body-parts")
    )
    if verb.form == "ing" or word.key in SHOWN or (verb.form == "past" and after.key == "by"):
        return False
    if adjoins_subject or before.key == ")":
        if before.key == "," and is_title(after) and not (tagged or verb.visible):
            return False  # X, left, rights activist
        has_object = after.tag in ("NN", "NNS", "JJ") and not vocabulary.is_function_word(word.key)
        return tagged or verb.visible or verb.form != "base" or leads_on or has_object
    if _follows_determiner(sentence, verb.index) or before.key in listed("prepositions") | {"and", "or"}:
        return False
    if verb.form == "past":
        return tagged and (before.key == "," or before.capitalised)
    # What is left is spelt like a noun: "X, sports minister, waves", "X of Spain waves".
    like_a_noun = is_title(word) or is_title(after) or after.key == "of"
    if before.key in (",", '"', "”") or (before.key in ("'", "’") and sentence.at(verb.index - 2).key == ","):
        return tagged or (not like_a_noun and (verb.visible or verb.form == "s"))
    after_name = before.capitalised or is_title(before) or before.key.isdigit()
    in_place_phrase = any(key in ("at", "during", "in") for key in sentence.keys(verb.index - 4, verb.index))
    return tagged or (
        (verb.visible or (verb.form == "s" and after.key in DETERMINERS))
        and (leads_on or after.key in ("as", "."))
        and after_name
        and not like_a_noun
        and not in_place_phrase
    )
