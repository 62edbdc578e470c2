"""Parses captions into name-verb pairs. Each step has its own module, and this one runs them in order."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import groupby, islice

from wdw_core.captions import english
from wdw_core.captions.absence import is_a_likeness, is_said_to_be_absent
from wdw_core.captions.actions import scene_actions
from wdw_core.captions.candidates import Candidate, find_candidates, with_known_names
from wdw_core.captions.cues import is_mere_mention, stated_positions
from wdw_core.captions.dates import date_taken
from wdw_core.captions.furniture import strip_furniture, tidy
from wdw_core.captions.grammar import link_objects, needs_tags
from wdw_core.captions.known_names import KnownNames
from wdw_core.captions.language import english_sentences
from wdw_core.captions.mentions import Mention, join_mentions
from wdw_core.captions.pairs import Pair, Reading
from wdw_core.captions.persons import find_persons
from wdw_core.captions.positions import Position
from wdw_core.captions.sentences import split_sentences
from wdw_core.errors import Reason

# The IPTC caption field holds 2,000 bytes. Far longer text is an article, whose names are not in the photo.
LONGEST_CAPTION = 5000
_BATCH = 256


def parse_captions(captions: Iterable[str], *, known_names: Collection[str] = ()) -> Iterator[Reading]:
    """One reading for each caption, in order. A caption that cannot be read gets a `problem`.

    Each full name in `known_names` is taken for a person, even in a language that has no reader.
    """
    known = KnownNames(known_names)
    remaining = iter(captions)
    while batch := [_prepare(caption, known) for caption in islice(remaining, _BATCH)]:
        persons = find_persons([candidate for _, candidates in batch for candidate in candidates])
        mentions = [join_mentions(candidates, persons) for _, candidates in batch]
        _tag([name for people in mentions for mention in people for name in mention.occurrences])
        for (reading, _), people in zip(batch, mentions, strict=True):
            yield replace(reading, pairs=reading.pairs or _pairs(people))


def _tag(names: list[Candidate]) -> None:
    """Marks the names, and gives the words of their sentences parts of speech."""
    for name in names:
        name.words[-1].ends_name = True
    sentences = {id(name.sentence): name.sentence for name in names if needs_tags(name)}.values()
    tagged = english.part_of_speech_tags([word.text for word in sentence] for sentence in sentences)
    for sentence, tags in zip(sentences, tagged, strict=True):
        for word, tag in zip(sentence, tags, strict=True):
            word.tag = tag


def _prepare(caption: str, known: KnownNames) -> tuple[Reading, list[Candidate]]:
    """The reading without its pairs, and the words that may be names."""
    if len(caption) > LONGEST_CAPTION:
        return Reading(problem=Reason.CAPTION_TOO_LONG), []
    text = tidy(caption)
    stripped = strip_furniture(text)
    reading = Reading(taken=date_taken(text), credit=stripped.credit, rights=stripped.rights)
    sentences = english_sentences(split_sentences(stripped.text))
    if sentences is None:
        pairs = tuple(map(Pair, known.found_in(stripped.text)))
        return replace(reading, pairs=pairs, problem=None if pairs else Reason.NOT_ENGLISH), []
    spans = list(known.spans(stripped.text))
    found = (with_known_names(list(find_candidates(sentence)), sentence, spans) for sentence in sentences)
    return reading, [candidate for candidates in found for candidate in candidates]


def _pairs(mentions: list[Mention]) -> tuple[Pair, ...]:
    names = [name for mention in mentions for name in mention.occurrences]
    names.sort(key=lambda name: (name.sentence.number, name.start))
    actions: dict[Candidate, str] = {}
    positions: dict[Candidate, Position] = {}
    for _, group in groupby(names, key=lambda name: name.sentence.number):
        together = list(group)
        link_objects(together)
        actions |= scene_actions(together)
        positions |= stated_positions(together)
    return tuple(_pair(mention, actions, positions) for mention in mentions)


def _pair(mention: Mention, actions: dict[Candidate, str], positions: dict[Candidate, Position]) -> Pair:
    names = mention.occurrences
    if any(map(is_said_to_be_absent, names)):
        return Pair(mention.name, pictured=False)
    pictured = not is_a_likeness(names[0])
    verb = next((actions[name] for name in names if name in actions), None)
    position = next((positions[name] for name in names if name in positions), None)
    in_scene = any(name.sentence.sets_scene and not is_mere_mention(name) for name in names)
    return Pair(mention.name, verb, position, pictured, pictured and not (verb or position or in_scene))
