"""Reads English captions. Each step has its own module, and this one runs them in order."""

from collections.abc import Sequence
from itertools import groupby

from wdw_core.captions.english import vocabulary
from wdw_core.captions.english.absence import is_a_likeness, is_said_to_be_absent
from wdw_core.captions.english.actions import scene_actions, scene_of_list
from wdw_core.captions.english.candidates import Candidate, find_candidates, with_known_names
from wdw_core.captions.english.cues import is_mere_mention, stated_positions
from wdw_core.captions.english.grammar import link_objects, needs_tags
from wdw_core.captions.english.language import english_sentences
from wdw_core.captions.english.mentions import Mention, join_mentions
from wdw_core.captions.english.persons import find_persons, mark_entities
from wdw_core.captions.english.positions import Position
from wdw_core.captions.english.sentences import split_sentences
from wdw_core.captions.known_names import KnownNames
from wdw_core.captions.pairs import Action, Pair


class EnglishReader:
    def read(self, texts: Sequence[str], known: KnownNames) -> list[tuple[Pair, ...] | None]:
        found = candidates_in(texts, known)
        mentions = [join_mentions(candidates or [], find_persons(candidates or [])) for candidates in found]
        _tag([name for people in mentions for mention in people for name in mention.occurrences])
        return [
            None if names is None else _pairs(people) for names, people in zip(found, mentions, strict=True)
        ]


READER = EnglishReader()


def candidates_in(texts: Sequence[str], known: KnownNames) -> list[list[Candidate] | None]:
    """The words of each text that may be names, ready to be classified."""
    found = [_candidates(text, known) for text in texts]
    mark_entities({id(name.sentence): name.sentence for names in found for name in names or ()}.values())
    return found


def _candidates(text: str, known: KnownNames) -> list[Candidate] | None:
    sentences = english_sentences(split_sentences(text))
    if sentences is None:
        return None
    spans = list(known.spans(text))
    found = (with_known_names(list(find_candidates(sentence)), sentence, spans) for sentence in sentences)
    return [candidate for candidates in found for candidate in candidates]


def _tag(names: list[Candidate]) -> None:
    """Marks the names, and gives the words of their sentences parts of speech."""
    for name in names:
        name.words[-1].ends_name = True
    wanted = [
        *(name.sentence for name in names if needs_tags(name)),
        *filter(None, map(scene_of_list, names)),
    ]
    sentences = {id(sentence): sentence for sentence in wanted}.values()
    tagged = vocabulary.part_of_speech_tags([word.text for word in sentence] for sentence in sentences)
    for sentence, tags in zip(sentences, tagged, strict=True):
        for word, tag in zip(sentence, tags, strict=True):
            word.tag = tag


def _pairs(mentions: list[Mention]) -> tuple[Pair, ...]:
    names = [name for mention in mentions for name in mention.occurrences]
    names.sort(key=lambda name: (name.sentence.number, name.start))
    actions: dict[Candidate, Action] = {}
    positions: dict[Candidate, Position] = {}
    for _, group in groupby(names, key=lambda name: name.sentence.number):
        together = list(group)
        link_objects(together)
        actions |= scene_actions(together)
        positions |= stated_positions(together)
    return tuple(_pair(mention, actions, positions) for mention in mentions)


def _pair(mention: Mention, actions: dict[Candidate, Action], positions: dict[Candidate, Position]) -> Pair:
    names = mention.occurrences
    if any(map(is_said_to_be_absent, names)):
        return Pair(mention.name, pictured=False)
    pictured = not is_a_likeness(names[0])
    action = next((actions[name] for name in names if name in actions), None)
    position = next((positions[name] for name in names if name in positions), None)
    in_scene = any(name.sentence.sets_scene and not is_mere_mention(name) for name in names)
    background = pictured and not (action or position or in_scene)
    return Pair(mention.name, None, position, pictured, background).doing(action)
