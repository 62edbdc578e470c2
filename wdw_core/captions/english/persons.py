"""Decides which candidates are people, by a logistic regression over `features.py`.

`benchmarks/train_captions.py` fits the weights in `person-weights.json`.
"""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from wdw_core.captions.classifier import classifier_in
from wdw_core.captions.english import vocabulary
from wdw_core.captions.english.candidates import Candidate, spans_of
from wdw_core.captions.english.exclusions import is_ruled_out
from wdw_core.captions.english.features import features_of, vector_of
from wdw_core.captions.english.sentences import Sentence

WEIGHTS = Path(__file__).with_name("person-weights.json")


def mark_entities(sentences: Iterable[Sentence]) -> None:
    """Gives each word the label of spaCy's entity recogniser."""
    sentences = list(sentences)
    labelled = vocabulary.entity_labels([word.text for word in sentence] for sentence in sentences)
    for sentence, labels in zip(sentences, labelled, strict=True):
        for word, label in zip(sentence, labels, strict=True):
            word.entity = label


def find_persons(candidates: list[Candidate]) -> set[Candidate]:
    """Cuts each of a caption's candidates to its most name-like span, and returns those that are people."""
    persons = set()
    for candidate in candidates:
        spans = [candidate] if candidate.known else spans_of(candidate)
        scores = [_log_odds(span, candidate, candidates) for span in spans]
        candidate.start = spans[scores.index(max(scores))].start
        # The odds of a person are the sum over the spans.
        if np.logaddexp.reduce(scores) > 0 and not is_ruled_out(candidate):
            persons.add(candidate)
    return persons


def _log_odds(span: Candidate, whole: Candidate, others: list[Candidate]) -> float:
    if span.known:
        return math.inf
    return classifier_in(WEIGHTS).log_odds(features_of(span, whole, others), vector_of(span))
