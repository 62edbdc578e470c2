"""Finds people's names among a clause's capitalised words, by a logistic regression.

Its features name kinds of words rather than words, so that one set of weights serves every language.
`benchmarks/train_captions.py` fits `person-weights.json`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from wdw_core.captions.classifier import classifier_in
from wdw_core.captions.lexicon import listed, meanings
from wdw_core.captions.tagged.grammar import Grammar, in_dictionary
from wdw_core.captions.tagged.model import likeness, personhood
from wdw_core.captions.tagged.words import Clause, Word, as_written
from wdw_core.text.spellings import fold

WEIGHTS = Path(__file__).with_name("person-weights.json")
_LONGEST_NAME = 6
_ROLES = ("and", "with", "of", "place", "article", "preposition", "who")
_MORE_PARTICLES = frozenset({"d'", "los", "las"})
_LEAST_LOG_ODDS = -0.5
_BONUS_PER_WORD = 0.7  # Of two likely spans that overlap, the longer is more often the whole name.
_QUOTES = frozenset("\"'“”„«»‘’")
_ALIKE, _VERY_ALIKE = 0.4, 0.6  # cosines
_CLEAR_LEANING = 0.08


@dataclass(eq=False)
class Name:
    """The words `start` to `end` of a clause."""

    clause: Clause
    start: int
    end: int

    @property
    def words(self) -> list[Word]:
        return self.clause[self.start : self.end]

    @property
    def written(self) -> str:
        return as_written(self.words)

    def overlaps(self, other: "Name") -> bool:
        return self.start < other.end and other.start < self.end


def find_names(clause: Clause, known: list[tuple[int, int]], grammar: Grammar) -> list[Name]:
    """The clause's people, in order. `known` has the offsets of known names in the caption."""
    classifier = classifier_in(WEIGHTS)
    scored = [(classifier.log_odds(features_of(span)), span) for span in spans_of(clause, grammar)]
    scored.sort(key=lambda pair: -pair[0] - _BONUS_PER_WORD * len(pair[1].words))
    likely = [span for score, span in scored if score > _LEAST_LOG_ODDS]
    certain = list(_known_names(clause, known))
    # A known name gives way only to a longer name that holds it.
    fuller = [span for span in likely if any(_extends(span, name) for name in certain)]
    names: list[Name] = []
    for span in (*fuller, *certain, *likely):
        if not any(map(span.overlaps, names)):
            names.append(span)
    names.sort(key=lambda name: name.start)
    roles = [name for actor, name in pairwise(names) if _is_role_of(actor, name, grammar)]
    return [name for name in names if name not in roles]


def _is_role_of(actor: Name, name: Name, grammar: Grammar) -> bool:
    """As in "A als B" and "A, en el papel de B". A title may stand before the role."""
    between = (word.key for word in name.clause[actor.end : name.start] if word.kind not in (",", "title"))
    return " ".join(between) in grammar.words_for("as")


def _known_names(clause: Clause, known: list[tuple[int, int]]) -> Iterator[Name]:
    for first, last in known:
        inside = [index for index, word in enumerate(clause) if first <= word.offset < last]
        if inside and clause.at(inside[0] - 1).kind != "thing":
            yield Name(clause, inside[0], inside[-1] + 1)


def _extends(span: Name, name: Name) -> bool:
    added = [word for word in span.words if word not in name.words]
    holds = span.start <= name.start and name.end <= span.end
    return holds and all(word.kind in ("given", "surname", "suffix") for word in added)


def spans_of(clause: Clause, grammar: Grammar) -> Iterator[Name]:
    """Each run of capitalised words, with particles between them, that could be a name."""
    for word in clause:
        word.kind = kind_of(word, grammar)
    for before, word, after in zip(clause, clause[1:], clause[2:], strict=False):
        is_inside = before.capitalised and word.text.istitle() and after.capitalised
        if is_inside and word.key in listed("particles"):  # "Jean Le Roi" has no article and no title
            word.kind, after.kind = "particle", "surname"
    for start in (index for index, word in enumerate(clause) if _is_capitalised(word)):
        for end in range(start + 1, min(start + _LONGEST_NAME, len(clause)) + 1):
            word = clause[end - 1]
            if not (_is_capitalised(word) or word.key in listed("particles") | _MORE_PARTICLES):
                break
            is_no_name = end == start + 1 and word.kind in (*_ROLES, "initial")
            if _is_capitalised(word) and not is_no_name:
                yield Name(clause, start, end)
            if word.cue or word.asides:
                break


def _is_capitalised(word: Word) -> bool:
    """Also "al-Assad"."""
    has_prefix = word.key.partition("-")[0] in listed("particles") and not word.text.islower()
    return (word.capitalised or has_prefix) and not any(map(str.isdigit, word.text))


def kind_of(word: Word, grammar: Grammar) -> str:
    if not word.text[0].isalpha() and word.text != "&":
        return "number" if word.text[0].isdigit() else "quote" if word.text in _QUOTES else word.text
    if word.key in grammar.listed("things"):
        return "thing"
    if grammar.is_title(word.key):
        return "title"
    if word.capitalised and len(word.key.rstrip(".")) == 1 and word.text[-1] == ".":
        return "initial"
    if role := next((role for role in _ROLES if word.key in grammar.words_for(role)), None):
        return role
    if word.pos == "NOUN" and (word.text.islower() or grammar.capitalises_nouns):
        leaning = personhood(word.text, grammar)
        if abs(leaning) > _CLEAR_LEANING and (
            word.text.islower() or likeness(word.text, grammar)[1] < _VERY_ALIKE
        ):
            return "noun for a person" if leaning > 0 else "noun for a thing"
    if word.text.islower():
        return "particle" if word.key in listed("particles") else f"small {word.pos}"
    if word.key.rstrip(".") in listed("suffixes"):
        return "suffix"
    if word.text.isupper() and len(word.text) < 5:
        return "acronym"
    if any(fold(word.text) in listed(name) for name in ("organisations", "places")):
        return "place or body"
    kind, cosine = likeness(word.text, grammar)
    if grammar.capitalises_nouns and word.text.endswith("s") and kind != "given":  # "Kiels Trainer"
        owner, closeness = likeness(word.text[:-1], grammar)
        if owner == "toponym" and closeness > _ALIKE:
            return "owner"
    if cosine > _VERY_ALIKE or (cosine > _ALIKE and word.key not in meanings("months", grammar.code)):
        return kind if cosine > _VERY_ALIKE else f"perhaps {kind}"
    if in_dictionary(word.key.rpartition("-")[2], grammar):
        return "common word"
    return "rare word" if cosine else "unknown word"


def features_of(name: Name) -> set[str]:
    words, at = name.words, name.clause.at
    first, last, before, after = words[0], words[-1], at(name.start - 1), at(name.end)
    size = "one" if len(words) == 1 else "several"
    left, right = _neighbour(before), _neighbour(after)
    if last.cue or last.asides:
        right = "cue" if last.cue else "bracket"
    general = [
        *("any", f"first {first.kind}", f"last {last.kind}", f"after {left}", f"before {right}"),
        *(
            f"first is {first.pos}",
            f"last is {last.pos}",
            f"first entity {first.entity}",
            f"last entity {last.entity}",
        ),
        *_entity_fit(name),
        *(["in quotes"] if sum(word.kind == "quote" for word in name.clause[: name.start]) % 2 else []),
        *(["in capitals"] if all(word.text.isupper() for word in words) else []),
        *(["first ends in s"] if first.text.endswith("s") and len(words) > 2 else []),
        *(["hyphenated first"] if "-" in first.text else []),
    ]
    return {
        *general,
        *(f"{size}: {feature}" for feature in general),
        *(f"inside {word.kind}" for word in words[1:-1]),
        *(f"pair {one.kind}, {other.kind}" for one, other in pairwise(words)),
        f"{len(words)} words",
        *_after_a_team(name),
        f"after {_neighbour(at(name.start - 2))} and {left}",
        f"before {right} and {_neighbour(at(name.end + 1))}",
        f"between {left} and {right}",
        *([f"cut after {before.pos} {before.entity}"] if before.capitalised else []),
        *(
            [f"cut before {after.pos} {after.entity}"]
            if after.capitalised and right not in ("cue", "bracket")
            else []
        ),
    }


def _after_a_team(name: Name) -> Iterator[str]:
    """In "el portero del Real Betis Rui Silva", spaCy often takes the club and the player for one entity."""
    at, start = name.clause.at, name.start
    while at(start - 1).capitalised:
        start -= 1
    is_last = not at(name.end).capitalised
    if start < name.start and is_last and len(name.words) > 1 and at(start - 1).kind == "of":
        yield f"after a team and {at(start - 2).kind}"
        yield f"after a team, {len(name.words)} words"
        yield f"after a team, first {name.words[0].kind.removeprefix('perhaps ')}"


def _neighbour(word: Word) -> str:
    return "cue" if word.cue and word.capitalised else word.kind


def _entity_fit(name: Name) -> Iterator[str]:
    """How the span lies to the entity that spaCy finds there."""
    first, last, after = name.words[0], name.words[-1], name.clause.at(name.end)
    goes_on = bool(after.entity) and not after.opens_entity
    is_one = bool(first.entity) and all(word.entity and not word.opens_entity for word in name.words[1:])
    if is_one and first.opens_entity and not goes_on:
        yield f"exactly {first.entity}"
    if first.entity and not first.opens_entity:
        yield f"{first.entity} starts earlier"
    if goes_on:
        yield f"{last.entity} ends later"
    if not is_one and len(name.words) > 1:
        yield "not one entity"
