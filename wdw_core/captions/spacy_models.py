"""Loads a spaCy model with as little memory as it can work in."""

import spacy
from spacy.language import Language

from wdw_core.weights import PublishedFile


def load_model(file: PublishedFile, unused: list[str]) -> Language:
    # The table of strings takes 200 MB, and vectors are found by hash without it.
    model = spacy.load(file.fetch(), exclude=[*unused, "parser", "senter", "attribute_ruler", "strings"])
    # The labels are added now, as a string first met inside a memory zone is lost when the zone ends.
    for component, labels in model.pipe_labels.items():
        for label in labels:
            model.vocab.strings.add(label)
            if component == "morphologizer":
                model.vocab.morphology.add(model.get_pipe(component).cfg["labels_morph"][label])  # type: ignore[attr-defined]
    return model
