"""The little grammar that captions need: what governs a name, and which verb follows a subject.

Captions pile titles and asides between a name and its verb, and their verbs ("waves", "gestures")
are nouns to a tagger. Scanning with word lists gets past both.
"""

from dataclasses import dataclass

from wdw_core.captions import english
from wdw_core.captions.candidates import Candidate, is_title
from wdw_core.captions.lexicon import listed
from wdw_core.captions.sentences import DETERMINERS, POSSESSIVES, Sentence, Word

BE = frozenset({"is", "are", "was", "were", "being", "been", "be"})
_AUXILIARIES = BE | {"has", "have", "had", "will", "would", "can", "could", "may", "might", "must", "should"}
_AUXILIARIES |= {"does", "do", "did"}
_RELATIVES = frozenset({"who", "whose", "whom", "which"})
_STOPS = frozenset({";", ":"})
PICTURE_WORDS = frozenset({"photo", "photograph", "picture", "image", "portrait", "footage", "video"})


@dataclass(frozen=True)
class Verb:
    index: int
    base: str
    form: str  # "s", "base", "ing" or "past"


def verb_at(sentence: Sentence, index: int) -> Verb | None:
    """The word as a verb, if the dictionary has it as one."""
    word = sentence.at(index)
    base = english.base_form(word.key)
    if not base or word.key in listed("prepositions") or (word.capitalised and not _in_headline(word, base)):
        return None
    if word.key == base:
        return Verb(index, base, "base")
    return Verb(index, base, "ing" if word.key.endswith("ing") else "s" if word.key[-1] == "s" else "past")


def _in_headline(word: Word, base: str) -> bool:
    return base in listed("scene-verbs") and base != word.key and word.key not in listed("things")


def is_adverb(word: Word) -> bool:
    plain = word.key in ("also", "both", "all", "then", "now", "still", "again", "later", "here", "each")
    return plain or (word.text.endswith("ly") and word.text.islower() and not is_title(word))


def governor(name: Candidate) -> int | None:
    """The index of the preposition or verb whose object the name is. None for a subject."""
    sentence, index = name.sentence, name.start - 1
    if name.before.key == "," and is_title(sentence.at(index - 1)):  # with his wife, Michelle
        index -= 1
    for index in range(index, -1, -1):  # noqa: B020
        word, before = sentence[index], sentence.at(index - 1)
        if word.key in listed("prepositions"):
            # "Secretary of State John Kerry", but "lawyer for President Trump".
            office = word.key in ("of", "for", "to", "on") and (is_title(before) or before.capitalised)
            if not (
                office
                and index < name.start - 1
                and (
                    is_title(before) != bool(name.title)
                    or word.key == "of"
                    and before.capitalised
                    and is_title(before)
                )
            ):
                return index
        elif word.key == "and" and (is_title(before) or sentence.at(index + 1).key in listed("things")):
            continue
        elif _opens_clause(word) or (word.key.isdigit() and index == name.start - 1):
            return None
        elif (verb := verb_at(sentence, index)) and _takes_object(sentence, verb):
            return index
    return None


def _opens_clause(word: Word) -> bool:
    closes_lead = word.key in PICTURE_WORDS or word.key in listed("calendar")
    return (
        word.key in (",", ")", ";", ":", "and", "&", "-", "--")
        or word.key in listed("clause-words")
        or closes_lead
    )


def _takes_object(sentence: Sentence, verb: Verb) -> bool:
    word, before = sentence[verb.index], sentence.at(verb.index - 1)
    if word.capitalised or is_title(word) or before.key in DETERMINERS or before.key in POSSESSIVES:
        return False
    return (
        verb.index > 0 and (verb.base in listed("scene-verbs") or verb.base == "show") and verb.form != "base"
    )


def predicate(sentence: Sentence, start: int, *, is_subject: bool) -> Verb | None:
    """The first verb that belongs to the name which ends before `start`, auxiliaries included.

    An object has only a participle right after it: "a photo of X waving".
    """
    plural, participle = False, None
    index = start
    while index < len(sentence):
        word, before = sentence[index], sentence.at(index - 1)
        if word.key == "(" or word.key in _RELATIVES:
            index = _past_aside(sentence, index)
            continue
        if word.key in _STOPS or word.key in listed("clause-words") or word.key in ("he", "she", "they"):
            break
        if word.key in _AUXILIARIES and word.text.islower() and is_subject and before.key != "to":
            return participle or Verb(index, word.key, "auxiliary")
        verb = verb_at(sentence, index)
        if verb and _stands_as_verb(sentence, verb, start, plural):
            if verb.form != "ing":
                return verb if is_subject else participle
            if index == start or (is_subject and verb.base in listed("scene-verbs")):
                participle = participle or verb
        if not is_subject and word.key != ",":
            break
        plural = plural or word.key in ("and", "&", ",", "with")
        index += 1
    return participle


def _past_aside(sentence: Sentence, index: int) -> int:
    """Skips brackets, or a relative clause: to its comma, or else past its verb."""
    if sentence[index].key != "(" and sentence.at(index - 1).key != ",":
        return index + 3
    closer = ")" if sentence[index].key == "(" else ","
    end = next((end for end in range(index, len(sentence)) if sentence[end].key == closer), len(sentence))
    return end + 1


def _stands_as_verb(sentence: Sentence, verb: Verb, start: int, plural: bool) -> bool:
    word, before, after = (sentence.at(verb.index + step) for step in (0, -1, 1))
    seen = verb.base in listed("scene-verbs")
    direct = verb.index == start or before.key == ")" or is_adverb(before)
    if verb.form == "base" and word.key in ("hit", "cut", "put", "read", "set") and verb.index == start:
        return True
    if word.key == "left" and not direct or (word.key == "left" and after.key in (",", ")", ".")):
        return False
    if verb.form == "past" and (after.key == "by" or word.key in ("seen", "shown", "pictured", "dressed")):
        return False
    if verb.form == "base" and (
        not plural
        or is_title(word)
        or english.is_function_word(word.key)
        and not seen
        and word.key not in ("make", "say", "show", "give", "go", "put")
    ):
        return False
    if direct:
        return not (verb.form == "base" and after.key == ",")
    if before.key in DETERMINERS | POSSESSIVES | {"and", "or"} or before.key in listed("prepositions"):
        return False
    if (
        verb.form == "base"
        and (after.key in (",", ")") or after.key == "of")
        and not (seen and after.key == ",")
    ):
        return False
    if before.key == ",":
        if verb.form == "past":
            return (
                verb.base in listed("unseen-verbs")
                or verb.base == "tell"
                or (seen and after.key not in listed("prepositions"))
                or after.key in DETERMINERS
            )
        return seen or not (is_title(after) or is_title(word) or after.key == "of")
    if verb.form == "ing":
        return seen and before.capitalised
    if before.capitalised or before.key[0].isdigit() or is_title(before):
        return (
            (seen or verb.form != "base" or after.key in DETERMINERS)
            and not is_title(after)
            and after.key != "of"
        )
    return (
        (seen or verb.base == "say")
        and verb.form != "past"
        and (after.key in DETERMINERS or after.key in listed("prepositions") or after.key == "hands")
        and after.key != "of"
    )
