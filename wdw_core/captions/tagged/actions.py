"""Gives each name its verb, by word order, prepositions and agreement in number."""

from dataclasses import replace
from itertools import pairwise

from wdw_core.captions.lexicon import listed, meanings
from wdw_core.captions.pairs import Action
from wdw_core.captions.tagged.grammar import Grammar
from wdw_core.captions.tagged.names import Name
from wdw_core.captions.tagged.verbs import Verb, find_verbs
from wdw_core.captions.tagged.words import Clause

_LONGEST_OFFICE = 14  # words between a title and its holder's name
_PREPOSITIONS = ("with", "of", "place", "preposition")


class Scene:
    """The people of one clause, with what governs each."""

    def __init__(self, clause: Clause, names: list[Name], grammar: Grammar) -> None:
        self.clause, self.names, self._grammar = clause, names, grammar
        self._named = {index for name in names for index in range(name.start, name.end)}
        self.verbs = [verb for verb in find_verbs(clause, grammar) if verb.index not in self._named]
        self._verb_places = {verb.index for verb in self.verbs}
        self.heads = {name: self._head(name.start) for name in names}
        """The index of the word before each name's titles. The names of a list share the first one's."""
        self.openers = dict(self.heads)
        for previous, name in pairwise(name for name in names if not name.words[0].in_brackets):
            is_listed = self.clause.at(self.heads[name]).kind in ("and", ",")
            between = range(previous.end, self.heads[name])
            if (
                is_listed
                and self._verb_places.isdisjoint(between)
                and not self._opens_a_clause(name, previous)
            ):
                self.heads[name] = self.heads[previous]

    def has_head(self, name: Name, role: str) -> bool:
        return self.clause.at(self.heads[name]).key in self._grammar.words_for(role)

    def is_governed(self, name: Name) -> bool:
        head = self.clause.at(self.heads[name])
        return head.kind in (*_PREPOSITIONS, "article") or name.words[0].in_brackets

    def _head(self, start: int) -> int:
        """Walks back over a name's description: "le président de la République X", "el jefe de Estado, X"."""
        at, index = self.clause.at, start - 1
        if at(index).text == ",":
            title = self._title_before(index)
            return index if title is None else self._head(title)
        while index >= 0 and index not in self._verb_places and index not in self._named:
            word = at(index)
            described = [other for other in self.clause[index + 1 : start] if other.kind != "article"]
            is_office = bool(described) and all(
                other.kind != "title" for other in self.clause[index + 1 : start + 1]
            )
            if word.kind in _PREPOSITIONS or self._is_genitive(index):
                if not (is_office and (title := self._title_before(index)) is not None):
                    break
                return self._head(title)
            if word.kind in ("and", ",") and not (
                word.kind == "and" and at(index - 1).kind == "title" and described
            ):
                break
            if self._is_subordinator(index):
                break
            index -= 1
        return index

    def _is_genitive(self, index: int) -> bool:
        """As in "Anhänger der Kanzlerin X"."""
        is_article = self._grammar.capitalises_nouns and self.clause[index].text in ("der", "einer")
        return is_article and self.clause.at(index - 1).pos == "NOUN"

    def _title_before(self, end: int) -> int | None:
        """The title whose office ends at `end`, unless it describes an earlier name."""
        for index in range(end - 1, max(end - _LONGEST_OFFICE, -1), -1):
            word, before = self.clause[index], self.clause.at(index - 1)
            if index in self._named or index in self._verb_places or word.text == ",":
                break
            if word.kind == "title":
                return None if before.text == "," and index - 2 in self._named else index
        return None

    def _is_subordinator(self, index: int) -> bool:
        word, roles = self.clause.at(index), self._grammar.words_for
        after_comma = self.clause.at(index - 1).text == ","
        if (
            self._grammar.is_verb_second
        ):  # Its relative pronouns are articles too, and "während" a preposition.
            is_relative = word.key in roles("who") and (after_comma or self.clause.at(index - 2).text == ",")
            is_relative = is_relative and word.pos != "DET"
            return is_relative or (word.key in roles("while") | roles("that") and word.pos != "ADP")
        return word.key in roles("who") | roles("that") or (word.key in roles("while") and word.pos != "ADP")

    def _opens_a_clause(self, name: Name, previous: Name) -> bool:
        """Whether the name is a new subject rather than the next of a list: "A greets B, and C smiles"."""
        verb = next((verb for verb in self.verbs if verb.index >= name.end), None)
        after_a_verb = any(place < previous.start for place in self._verb_places)
        is_fronted = self.heads[previous] == 0 and self.clause.at(self.heads[name]).text == ","
        return verb is not None and (is_fronted or (after_a_verb and verb.index == name.end))

    def subjects(self, verb: Verb) -> list[Name] | None:
        """The names that do the verb. None if its subject is a pronoun or is left out."""
        if verb.form == "gerund":
            before = [name for name in self.names if name.end <= verb.index]
            is_next = before and all(word.text == "," for word in self.clause[before[-1].end : verb.index])
            return [name for name in before if is_next and self.heads[name] == self.heads[before[-1]]]
        start = self._clause_start(verb)
        opener, roles = self.clause.at(start - 1), self._grammar.words_for
        if opener.key in roles("who") | roles("that") and self.clause.at(start - 2).key not in roles("while"):
            return []
        free = [name for name in self.names if not self.is_governed(name)]
        names = [name for name in free if start <= name.start < verb.index and self.heads[name] >= start - 1]
        front = [word for word in self.clause[start : verb.index] if word.key not in roles("self")]
        if not names and self._grammar.is_verb_second and self._is_inverted(verb, start):
            names = [name for name in free if self.heads[name] == verb.index]
            front = [] if not front and not names else self.clause[verb.index + 1 : verb.index + 2]
        if not names:
            return None if not front or (front[-1].key in roles("he") and not verb.is_plural) else []
        if not verb.is_plural:
            return names[:1]
        is_group = len(names) > 1 or any(word.kind in ("and", "with", ",") for word in self.clause[start:])
        return names if is_group else []

    def _is_inverted(self, verb: Verb, start: int) -> bool:
        """Whether something other than the subject stands before the verb."""
        first = self.clause[start]
        is_subject = first.pos in ("NOUN", "PROPN", "DET", "NUM") and "Case=Nom" in first.morphology
        return start == verb.index or not is_subject

    def _clause_start(self, verb: Verb) -> int:
        """Where the verb's own clause starts. A relative clause inside it is stepped over."""
        index = verb.index - 1
        while index >= 0:
            if self._is_subordinator(index):
                return index + 1
            if index in self._verb_places:
                earlier = next(other for other in self.verbs if other.index == index)
                start = self._clause_start(earlier)
                is_aside = self.clause.at(start - 1).key in self._grammar.words_for("who")
                if not is_aside and earlier.form != "gerund":
                    joints = (
                        place for place in range(verb.index - 1, index, -1) if self._is_joint(place, verb)
                    )
                    return next(joints, verb.index - 1) + 1
                index = start - 1 if is_aside else index
            index -= 1
        return 0

    def _is_joint(self, place: int, verb: Verb) -> bool:
        is_last = place == verb.index - 1 and self.clause[place].kind == "and"
        return is_last or (place in self.heads.values() and self.clause[place].kind in ("and", ","))

    def partners(self, verb: Verb) -> list[Name]:
        """The agent of a passive, or those who share the verb: "talks with B", "hugs B"."""
        names = self._names_after(verb)
        if verb.form == "passive":
            return [name for name in names if self.has_head(name, "by")]
        near = [name for name in names if self._is_near(verb, name)]
        shared = [
            name for name in near if self.has_head(name, "with") and verb.meaning in listed("shared-verbs")
        ]
        if verb.meaning == "shake hands":
            return near
        return shared + (self.objects(verb) if verb.meaning in listed("mutual-verbs") else [])

    def objects(self, verb: Verb) -> list[Name]:
        """The verb's direct objects. In German, one may follow the subject: "Danach umarmt A B"."""
        names = self._names_after(verb)
        starts = {verb.index, *(name.end - 1 for name in names if self.heads[name] == verb.index)}
        direct = (name for name in names if self.heads[name] in starts or self.has_head(name, "object"))
        return [name for name in direct if self._is_near(verb, name)]

    def _names_after(self, verb: Verb) -> list[Name]:
        end = min((place for place in self._verb_places if place > verb.index), default=len(self.clause))
        return [name for name in self.names if verb.index <= self.heads[name] < end]

    def _is_near(self, verb: Verb, name: Name) -> bool:
        """Not so in "speaks at a meeting with B"."""
        between = self.clause[verb.index + 1 : self.heads[name]]
        return (
            not any(word.pos == "NOUN" for word in between[1:])
            or not any(word.kind in _PREPOSITIONS or word.pos == "ADP" for word in between)
            or verb.meaning not in ("speak", "meet")
        )


def scene_actions(scenes: list[Scene], grammar: Grammar) -> dict[Name, Action]:
    """The first thing that each name does in the photo."""
    actions: dict[Name, Action] = {}
    for number, scene in enumerate(scenes):
        for verb in scene.verbs:
            if not verb.action:
                continue
            subjects = scene.subjects(verb)
            if subjects is None:
                subjects = _implied_subjects(scenes, number, verb)
            elif not subjects and verb.is_plural and not scene.names:
                subjects = _listed_after(scenes, number)
            doers = scene.partners(verb) + ([] if verb.form == "passive" else subjects)
            if _is_in_scene(verb, scene, subjects, grammar):
                actions = (
                    dict.fromkeys(doers, _with_sense(verb.action, scene.objects(verb), grammar)) | actions
                )
    return actions


def _with_sense(action: Action, objects: list[Name], grammar: Grammar) -> Action:
    """A named object can change the meaning: "saluda" is waving, but "saluda a B" is greeting."""
    sense = meanings("senses", grammar.code).get(f"{action.verb} somebody")
    return replace(action, sense=sense) if sense and objects else action


def _implied_subjects(scenes: list[Scene], number: int, verb: Verb) -> list[Name]:
    """The name after the colon of "Freut sich: X", or else the caption's first name."""
    if verb.index == 0:
        later = scenes[number + 1 : number + 2]
        return [
            name for scene in later if not scene.verbs for name in scene.names if not scene.is_governed(name)
        ]
    earlier = [
        name
        for scene in scenes[: number + 1]
        for name in scene.names
        if not scene.is_governed(name) and (scene is not scenes[number] or name.end <= verb.index)
    ]
    return earlier if verb.is_plural and len(earlier) > 1 else [] if verb.is_plural else earlier[:1]


def _listed_after(scenes: list[Scene], number: int) -> list[Name]:
    """The members of an unnamed group: "Die Sieger jubeln. Von links: A, B und C"."""
    lists = [scene for scene in scenes[number + 1 : number + 2] if not scene.verbs and len(scene.names) > 1]
    return [name for scene in lists for name in scene.names if not scene.is_governed(name)]


def _is_in_scene(verb: Verb, scene: Scene, subjects: list[Name], grammar: Grammar) -> bool:
    """News pages often caption a photo with the story, so a verb must be one that photos show."""
    is_placed = any(name.words[-1].cue for name in subjects)
    if verb.form == "past":
        is_story = verb.action and verb.action.verb in grammar.listed("story-verbs") and not is_placed
        return bool(verb.meaning) and scene.clause.sentence == 0 and not is_story
    return bool(verb.meaning) or (is_placed and verb.form == "present")
