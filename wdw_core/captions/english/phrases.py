"""Reads a verb with the words that follow it: what it means, and the phrase as written."""

from wdw_core.captions.english.grammar import Verb
from wdw_core.captions.english.sentences import DETERMINERS, MONTH_WORDS, POSSESSIVES, Sentence, Word
from wdw_core.captions.lexicon import listed, meanings
from wdw_core.captions.pairs import Action

_PARTICLES = frozenset({"on", "off", "up", "down", "out", "back", "away", "aloft", "around", "over"})
_COMPLEMENTS = frozenset({"to", "with", "for", "at"})
_LONGEST_OBJECT = 8


def action_of(sentence: Sentence, verb: Verb) -> Action:
    start = verb.index + 1
    thing = _noun_phrase(sentence, start)
    end = _phrase_end(sentence, start)
    phrase = "".join(" " * word.spaced + word.written for word in sentence[verb.index : end]).strip()
    keys = [word.key for word in thing]
    # The object's head comes last, unless a word such as "together" follows it.
    light = (meanings("light-verbs").get(f"{verb.base} {key}") for key in keys[-2:][::-1] + keys[:1])
    base = next(filter(None, light), None) or _with_body_part(sentence, verb)
    return Action(base, phrase, "hit" if _is_a_stroke(sentence, verb, base, keys) else None)


def _with_body_part(sentence: Sentence, verb: Verb) -> str:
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


def _is_a_stroke(sentence: Sentence, verb: Verb, base: str, thing: list[str]) -> bool:
    """Tells "returns to Serena Williams" and "strikes the ball" from "returns to Washington"."""
    if base == "return" and not thing:
        link = sentence.at(verb.index + 1).key
        if link == "to":
            return any(word.ends_name for word in _noun_phrase(sentence, verb.index + 2))
        return link != "from" and not listed("contests").isdisjoint(sentence.keys(verb.index, len(sentence)))
    hits = base.split()[0] in ("return", "strike") or (base == "play" and "ball" not in thing)
    return hits and not listed("balls").isdisjoint(thing)


def _phrase_end(sentence: Sentence, index: int) -> int:
    """The index after the verb's particle and object, or else after a phrase such as "to the crowd"."""
    if sentence.at(index).key in _PARTICLES and not _is_a_time(sentence.at(index + 1)):
        index += 1
    if thing := _noun_phrase(sentence, index):
        return index + len(thing)
    thing = _noun_phrase(sentence, index + 1) if sentence.at(index).key in _COMPLEMENTS else []
    return index + 1 + len(thing) if thing and not any(word.ends_name for word in thing) else index


def _noun_phrase(sentence: Sentence, start: int) -> list[Word]:
    words: list[Word] = []
    for word in sentence[start : start + _LONGEST_OBJECT]:
        ends = word.key in listed("prepositions") or word.key in listed("clause-words") or word.key == "and"
        is_mark = not word.key[0].isalnum() and word.key not in POSSESSIVES
        if ends or is_mark or _is_a_time(word) or (words and word.key in DETERMINERS) or word.key == "prior":
            break
        words.append(word)
    return words[:-1] if words and words[-1].key in DETERMINERS - {"her"} else words


def _is_a_time(word: Word) -> bool:
    return word.key in listed("calendar") or (word.capitalised and word.key in MONTH_WORDS)
