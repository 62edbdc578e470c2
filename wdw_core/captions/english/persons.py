"""Decides which candidates are people, by a logistic regression over `features.py`.

`benchmarks/train_captions.py` fits the weights in `person-weights.json`.
"""

import math
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np

from wdw_core.captions.classifier import classifier_in
from wdw_core.captions.english import vocabulary
from wdw_core.captions.english.candidates import Candidate, spans_of
from wdw_core.captions.english.exclusions import is_ruled_out
from wdw_core.captions.english.features import features_of, vector_of
from wdw_core.captions.english.sentences import Sentence

WEIGHTS = Path(__file__).with_name("person-weights.json")
_IN_COMPANY = 1.5  # added to the log odds of a name beside a person's, which the classifier cannot know


def mark_entities(sentences: Iterable[Sentence]) -> None:
    """Gives each word the label of spaCy's entity recogniser."""
    sentences = list(sentences)
    labelled = vocabulary.entity_labels([word.text for word in sentence] for sentence in sentences)
    for sentence, labels in zip(sentences, labelled, strict=True):
        for word, label in zip(sentence, labels, strict=True):
            word.entity = label


def find_persons(candidates: list[Candidate]) -> set[Candidate]:
    """Cuts each of a caption's candidates to its most name-like span, and returns those that are people."""
    odds = {}
    for candidate in candidates:
        spans = [candidate] if candidate.known else spans_of(candidate)
        scores = [_log_odds(span, candidate, candidates) for span in spans]
        candidate.start = spans[scores.index(max(scores))].start
        # The odds of a person are the sum over the spans.
        odds[candidate] = -math.inf if is_ruled_out(candidate) else np.logaddexp.reduce(scores)
    in_company = {
        name
        for pair in pairwise(candidates)
        if _stand_together(*pair) and max(odds[name] for name in pair) > 0
        for name in pair
    }
    return {name for name in candidates if odds[name] + _IN_COMPANY * (name in in_company) > 0}


def _stand_together(first: Candidate, second: Candidate) -> bool:
    """As in "A and B", "A (L) and B" and "A waves to the crowd beside B"."""
    link, gap = second.before.key, second.start - first.end
    is_linked = link in ("beside", "alongside", "near") or (
        link in ("and", "&") and gap <= 4 and len(second.keys) > 1
    )
    return first.sentence is second.sentence and is_linked


def _log_odds(span: Candidate, whole: Candidate, others: list[Candidate]) -> float:
    if span.known:
        return math.inf
    return classifier_in(WEIGHTS).log_odds(features_of(span, whole, others), vector_of(span))
