"""Runs the shared reader's steps in order, and joins each person's names into one pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from wdw_core.captions.known_names import KnownNames
from wdw_core.captions.pairs import Pair
from wdw_core.captions.tagged.actions import Scene, scene_actions
from wdw_core.captions.tagged.cues import (
    Position,
    is_a_likeness,
    is_absent,
    is_mere_mention,
    stated_positions,
)
from wdw_core.captions.tagged.grammar import Grammar
from wdw_core.captions.tagged.model import tag
from wdw_core.captions.tagged.names import Name, find_names
from wdw_core.captions.tagged.words import Clause, split_clauses
from wdw_core.text.spellings import fold


@dataclass(frozen=True)
class TaggedReader:
    grammar: Grammar

    def read(self, texts: Sequence[str], known: KnownNames) -> list[tuple[Pair, ...]]:
        captions = zip(texts, self.tagged_clauses(texts), strict=True)
        return [self._pairs(clauses, list(known.spans(text))) for text, clauses in captions]

    def tagged_clauses(self, texts: Sequence[str]) -> list[list[Clause]]:
        captions = [split_clauses(text, self.grammar) for text in texts]
        tag([clause for clauses in captions for clause in clauses], self.grammar)
        return captions

    def _pairs(self, clauses: list[Clause], known: list[tuple[int, int]]) -> tuple[Pair, ...]:
        grammar = self.grammar
        scenes = [Scene(clause, find_names(clause, known, grammar), grammar) for clause in clauses]
        scene_of = {name: scene for scene in scenes for name in scene.names}
        actions = scene_actions(scenes, grammar)
        positions: dict[Name, Position] = {}
        for _, sentence in groupby(scenes, key=lambda scene: scene.clause.sentence):
            positions |= stated_positions(list(sentence))
        pairs = []
        for written, names in _people(list(scene_of)).items():
            if any(is_absent(name, grammar) for name in names):
                pairs.append(Pair(written, pictured=False))
                continue
            action = next((actions[name] for name in names if name in actions), None)
            position = next((positions[name] for name in names if name in positions), None)
            pictured = not is_a_likeness(names[0], scene_of[names[0]], grammar)
            is_mentioned = all(is_mere_mention(name, scene_of[name]) for name in names)
            background = pictured and is_mentioned and not (action or position)
            pairs.append(Pair(written, None, position, pictured, background).doing(action))
        return tuple(pairs)


def _people(names: list[Name]) -> dict[str, list[Name]]:
    """Each person's fullest name, with its occurrences. A lone word joins a full name that has it."""
    written = {name: name.written for name in names}
    for first, second in pairwise(names):  # "Brigitte et Emmanuel Macron"
        is_couple = first.clause is second.clause and first.clause.at(first.end).kind == "and"
        kinds = [word.kind.removeprefix("perhaps ") for word in (*first.words, *second.words)]
        if (
            is_couple
            and second.start == first.end + 1
            and len(kinds) == 3
            and kinds[:2] == ["given", "given"]
        ):
            written[first] += f" {second.words[-1].text}"
    people: dict[str, list[Name]] = {}
    for name in names:
        own = fold(written[name])
        # The German genitive adds an "s".
        fuller = [other for other in written.values() if _shortens(own, fold(other))]
        people.setdefault(max(fuller, key=lambda other: len(other.split()) > len(own.split())), []).append(
            name
        )
    return people


def _shortens(short: str, full: str) -> bool:
    return short == full or (" " in full and not {short, short.removesuffix("s")}.isdisjoint(full.split()))
