"""Captions in, pairs out."""

from collections.abc import Iterable, Iterator
from functools import cache

import spacy
from spacy.language import Language

from wdw_core import weights
from wdw_core.captions.pairs import Pair, Reading
from wdw_core.errors import Reason

LONGEST_CAPTION = 5000


@cache
def _english() -> Language:
    return spacy.load(weights.SPACY_ENGLISH.fetch())


def parse_captions(captions: Iterable[str]) -> Iterator[Reading]:
    """One reading for each caption, in order."""
    for caption in captions:
        if len(caption) > LONGEST_CAPTION:
            yield Reading(problem=Reason.CAPTION_TOO_LONG)
            continue
        pairs: dict[str, Pair] = {}
        for entity in _english()(caption).ents:
            if entity.label_ == "PERSON":
                verb = entity.root.head.lemma_ if entity.root.dep_ == "nsubj" else None
                pairs.setdefault(entity.text, Pair(entity.text, verb))
        yield Reading(tuple(pairs.values()))
