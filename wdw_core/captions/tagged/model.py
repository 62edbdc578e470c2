"""What a language's spaCy model knows: parts of speech, entities and word vectors."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc

from wdw_core.captions.spacy_models import load_model
from wdw_core.captions.tagged.grammar import REMEMBERED_WORDS, Grammar
from wdw_core.captions.tagged.words import Clause

_TYPICAL_SURNAMES = "Müller Schmidt Smith Johnson Dupont Lefebvre Rodríguez González Rossi Ivanov Cohen"
_TYPICAL_BRANDS = "Google Apple Amazon Netflix Twitter Siemens Renault Airbus Toyota Pfizer Greenpeace"
_BATCH = 16


@cache
def model_of(grammar: Grammar) -> Language:
    return load_model(grammar.model, unused=["tagger", "lemmatizer"])


def tag(clauses: Sequence[Clause], grammar: Grammar) -> None:
    """Gives each word its part of speech, morphology and entity label."""
    model = model_of(grammar)
    with model.memory_zone():  # or the vocabulary would grow with the corpus
        docs = (Doc(model.vocab, words=[_ordinary(word.text) for word in clause]) for clause in clauses)
        for clause, doc in zip(clauses, model.pipe(docs, batch_size=_BATCH), strict=True):
            for word, token in zip(clause, doc, strict=True):
                word.pos, word.morphology = token.pos_, str(token.morph)
                word.entity, word.opens_entity = token.ent_type_, token.ent_iob_ == "B"


def _ordinary(text: str) -> str:
    return (text.title() if text.isupper() and len(text) > 4 else text).replace("’", "'")


@lru_cache(REMEMBERED_WORDS)
def likeness(word: str, grammar: Grammar) -> tuple[str, float]:
    """Whether the word is most like a given name, a surname, a place or a brand, and the cosine."""
    vector = _vector(word.split("-")[0].capitalize(), grammar)
    cosines = {kind: float(vector @ typical) for kind, typical in _typical_vectors(grammar).items()}
    return max(cosines.items(), key=lambda item: item[1])


@cache
def _typical_vectors(grammar: Grammar) -> dict[str, NDArray[np.float32]]:
    typical = {
        "given": grammar.typical_given_names,
        "surname": _TYPICAL_SURNAMES,
        "toponym": grammar.typical_places,
    }
    typical["brand"] = _TYPICAL_BRANDS
    return {
        kind: _unit(np.sum([_vector(word, grammar) for word in words.split()], axis=0))
        for kind, words in typical.items()
    }


@lru_cache(REMEMBERED_WORDS)
def personhood(noun: str, grammar: Grammar) -> float:
    """How much more the noun resembles the language's titles than its words for things."""
    return float(_vector(noun.rpartition("-")[2], grammar) @ _from_things_to_titles(grammar))


@cache
def _from_things_to_titles(grammar: Grammar) -> NDArray[np.float32]:
    case = str.capitalize if grammar.capitalises_nouns else str.lower
    titles, things = (
        _unit(np.sum([_vector(case(word), grammar) for word in sorted(grammar.listed(name))], axis=0))
        for name in ("titles", "things")
    )
    return titles - things


def _vector(word: str, grammar: Grammar) -> NDArray[np.float32]:
    vectors = model_of(grammar).vocab.vectors
    row = vectors.find(key=word)
    return _unit(vectors.data[row]) if row >= 0 else np.zeros(vectors.shape[1], np.float32)


def _unit(vector: NDArray[np.float32]) -> NDArray[np.float32]:
    return vector / (np.linalg.norm(vector) or 1)
