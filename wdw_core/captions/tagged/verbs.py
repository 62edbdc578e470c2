"""Finds a clause's verbs, and gives each its dictionary form, with its particle and reflexive pronoun."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from wdw_core.captions.lexicon import meanings
from wdw_core.captions.pairs import Action
from wdw_core.captions.tagged.grammar import Grammar, infinitive_of
from wdw_core.captions.tagged.words import Clause, Word, as_written
from wdw_core.text.verb_classes import translations

Form = Literal["present", "past", "passive", "gerund", "other"]
_AUXILIARIES = ("be", "have", "passive", "modal")
_LONGEST_OBJECT = 5


@dataclass(frozen=True)
class Verb:
    index: int  # of the finite word, which may be an auxiliary
    form: Form
    is_plural: bool
    action: Action | None = None
    meaning: str | None = None  # in English, if it is known as something that a photo can show


def find_verbs(clause: Clause, grammar: Grammar) -> Iterator[Verb]:
    taken: set[int] = set()
    for index, word in enumerate(clause):
        plural = grammar.is_plural(word.key)
        if index in taken or not (word.text.islower() or index == 0):
            continue
        if main := _verb_in_progress(clause, index, grammar):
            taken |= {*range(index, main + 1)}
            yield Verb(index, "present", plural, *_action(clause, main, main, grammar))
        elif any(word.key in grammar.words_for(role) for role in _AUXILIARIES):
            form, main = _compound(clause, index, grammar)
            taken |= {main} if grammar.is_verb_second else {*range(index, main + 1)}
            yield Verb(index, form, plural, *(_action(clause, index, main, grammar) if main > index else ()))
        elif infinitive_of(word.key, grammar) and (form := _simple_form(clause, index, grammar)) != "other":
            yield Verb(index, form, plural, *_action(clause, index, index, grammar))


def _verb_in_progress(clause: Clause, index: int, grammar: Grammar) -> int | None:
    """The index of the infinitive after words such as "s'apprête à" or "intenta"."""
    for phrase in grammar.words_for("about to"):
        if phrase.startswith(clause[index].key) and clause.reads(index, phrase):
            main = index + len(phrase.split())
            main += clause.at(main).key in grammar.words_for("self")
            if clause.at(main).key.endswith(grammar.infinitive_endings):
                return main
    return None


def _simple_form(clause: Clause, index: int, grammar: Grammar) -> Form:
    """The tagger misses many verbs of captions, so a verb that photos show counts wherever one can stand."""
    word, before = clause[index], clause.at(index - 1)
    infinitive = infinitive_of(word.key, grammar) or ""
    is_visible = infinitive in _scene_verbs(grammar) or _meaning(grammar.reflexive(infinitive), grammar)
    if before.kind in ("article", "of", "place", "preposition", "with") and not grammar.is_verb_second:
        return "other"
    if word.key.endswith(grammar.gerund_endings):
        return "gerund" if is_visible else "other"
    if word.pos in ("VERB", "AUX") and "VerbForm=Fin" in word.morphology:
        is_present = "Tense=Pres" in word.morphology or grammar.looks_present(word.key, infinitive)
        return "present" if is_present else "past"
    follows_subject = before.capitalised or before.key in {",", *grammar.words_for("self")} or index == 0
    is_noun = word.kind == "title" or (index == 0 and word.pos in ("NOUN", "PROPN"))
    if is_visible and follows_subject and not is_noun and grammar.looks_present(word.key, infinitive):
        return "present"
    return "other"


def _compound(clause: Clause, index: int, grammar: Grammar) -> tuple[Form, int]:
    """The form that an auxiliary makes with its participle, and where that is."""
    key, end = clause[index].key, _end_of_predicate(clause, index, grammar)
    if key in grammar.words_for("modal"):
        return "other", index
    places = range(end - 1, index, -1) if grammar.is_verb_second else range(index + 1, min(end, index + 4))
    for place in places:
        word = clause[place]
        infinitive = infinitive_of(word.key, grammar) if word.text.islower() else None
        if word.key in grammar.words_for("passive") or (
            word.pos == "ADV" and infinitive not in _scene_verbs(grammar)
        ):
            continue
        if not infinitive or word.kind in ("article", "preposition", "of", "place", "title"):
            if grammar.is_verb_second and place > end - 3:
                continue
            break
        if word.key.endswith(grammar.gerund_endings):
            return "present", place
        is_passive = any(other.key in grammar.words_for("passive") for other in clause[index:place])
        is_active = clause.at(index - 1).key in grammar.words_for("self") or grammar.is_past_with_be(
            infinitive
        )
        return "passive" if is_passive and not is_active else "past", place
    return "other", index


def _end_of_predicate(clause: Clause, index: int, grammar: Grammar) -> int:
    """The index of the comma, or of the "and" before another verb, that ends the words after a verb."""
    for end in range(index + 1, len(clause)):
        word, after = clause[end], clause.at(end + 1)
        in_list = clause[end - 1].pos == "PROPN" and after.capitalised
        if (word.text == "," and not in_list) or (word.kind == "and" and after.pos in ("VERB", "AUX")):
            return end
    return len(clause)


def _action(clause: Clause, finite: int, main: int, grammar: Grammar) -> tuple[Action | None, str | None]:
    """What the verb says is done, and its English meaning. The action is None if no photo shows it."""
    rest = clause[finite + 1 : _end_of_predicate(clause, main, grammar)]
    near = [*clause[max(finite - 1, 0) : finite], *(rest if grammar.is_verb_second else rest[:1])]
    if any(word.key in grammar.words_for("not") for word in near):
        return None, None
    plain = infinitive_of(clause[main].key, grammar) or ""
    particle = rest[-1:] if rest and rest[-1].text in grammar.words_for("particle") else []
    plain = "".join(word.key for word in particle) + plain
    pronoun = [word for word in near if word.key in grammar.words_for("self")][:1]
    verb = grammar.reflexive(plain) if pronoun else plain
    meaning = _meaning(verb, grammar) or _meaning(plain, grammar)

    thing = _object(clause, main + 1, grammar)
    # In German the subject and much else may come between a verb and its object.
    nouns = rest if grammar.is_verb_second else clause[main + 1 : main + _LONGEST_OBJECT]
    for noun in nouns:
        if pose := meanings("body-phrases", grammar.code).get(f"{plain} {noun.key}"):
            verb, meaning, thing = pose, _meaning(pose, grammar), _ending_in(clause, noun)
        elif sense := meanings("senses", grammar.code).get(f"{plain} {noun.key}"):
            meaning, thing = sense, _ending_in(clause, noun)
    if meaning == "-" or (not meaning and plain in grammar.listed("unseen-verbs")):
        return None, None
    words = sorted({clause[finite], clause[main], *pronoun, *thing, *particle}, key=lambda word: word.offset)
    return Action(verb, as_written(words), meaning if meaning != _meaning(verb, grammar) else None), meaning


@cache
def _scene_verbs(grammar: Grammar) -> set[str]:
    """The verbs that photos show, alone or with a certain object."""
    phrases = (*meanings("body-phrases", grammar.code), *meanings("senses", grammar.code))
    return {*translations(grammar.code), *(phrase.split()[0] for phrase in phrases)}


def _meaning(verb: str, grammar: Grammar) -> str | None:
    return translations(grammar.code).get(verb.lower())


def _object(clause: Clause, start: int, grammar: Grammar) -> list[Word]:
    """The noun phrase at `start`, up to its first common noun."""
    start += clause.at(start).key in grammar.words_for("self")
    for index, word in enumerate(clause[start : start + _LONGEST_OBJECT], start):
        if word.pos == "NOUN" and word.kind != "title":
            return clause[start : index + 1] if word.key not in grammar.listed("common") else []
        if word.pos not in ("DET", "ADJ", "ADV", "NUM"):
            break
    return []


def _ending_in(clause: Clause, noun: Word) -> list[Word]:
    start = end = clause.index(noun)
    while clause.at(start - 1).pos in ("DET", "ADJ"):
        start -= 1
    return clause[start : end + 1]
