"""What spaCy's English model knows: a dictionary, word vectors, an entity recogniser and a tagger."""

from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.language import Language
from spacy.tokens import Doc

from wdw_core import weights
from wdw_core.captions.lexicon import listed
from wdw_core.captions.spacy_models import load_model

# A word's vector is compared with the mean of a few typical words of each kind.
_TYPICAL = {
    "given name": "John Michael David Sarah Jennifer Maria Carlos Ahmed Sergei Pierre Hans Rajesh Fatima",
    "surname": "Smith Johnson Miller Rodriguez Schmidt Cohen Ivanov Tanaka Wang Singh Hassan Rossi Murphy",
}
_NAME_LIKE = 0.55  # the cosine above which few common words come
_REMEMBERED_WORDS = 50_000
_REMEMBERED_VECTORS = 5000
_BATCH = 16  # larger batches outgrow the processor's cache and run slower


@cache
def _model() -> Language:
    return load_model(weights.SPACY_ENGLISH, unused=[])


@cache
def _dictionary(part_of_speech: str) -> tuple[frozenset[str], dict[str, list[str]], list[list[str]]]:
    """The lemmatiser's base forms, irregular forms and endings."""
    tables = _model().get_pipe("lemmatizer").lookups  # type: ignore[attr-defined]
    index, irregular, endings = (
        tables.get_table(name).get(part_of_speech, {}) for name in ("lemma_index", "lemma_exc", "lemma_rules")
    )
    newer = listed("scene-verbs") if part_of_speech == "verb" else ()  # "showcase", "high-five"
    return frozenset(index).union(newer), irregular, endings


@lru_cache(_REMEMBERED_WORDS)
def base_form(word: str, part_of_speech: str = "verb") -> str | None:
    """The lower-case word's base form as that part of speech, or None if it cannot be one."""
    index, irregular, endings = _dictionary(part_of_speech)
    if word in irregular:
        return irregular[word][0]
    stems = (word.removesuffix(old) + new for old, new in endings if word.endswith(old))
    return next((form for form in (word, *stems) if form in index), None)


def is_function_word(word: str) -> bool:
    return word in STOP_WORDS


@lru_cache(_REMEMBERED_WORDS)
def in_dictionary(word: str) -> bool:
    return all(
        is_function_word(part) or any(base_form(part, kind) for kind in ("noun", "verb", "adj", "adv"))
        for part in word.split("-")
    )


@cache
def _typical_vector(kind: str) -> np.ndarray:
    return _unit(np.sum([vector(word) for word in _TYPICAL[kind].split()], axis=0))


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)


@lru_cache(_REMEMBERED_VECTORS)
def vector(word: str) -> np.ndarray:
    vectors = _model().vocab.vectors
    row = vectors.find(key=word)
    return _unit(vectors.data[row]) if row >= 0 else np.zeros(vectors.shape[1])


@lru_cache(_REMEMBERED_WORDS)
def _likeness(word: str, kind: str) -> float:
    return float(vector(word.split("-")[0].capitalize()) @ _typical_vector(kind))


def is_name_like(word: str) -> bool:
    """True of common names only: a rare name is unlike everything."""
    return max(_likeness(word, kind) for kind in _TYPICAL) > _NAME_LIKE


def is_given_name(word: str) -> bool:
    threshold = max(_NAME_LIKE, _likeness(word, "surname") - 0.03)
    return word in listed("given-names") or _likeness(word, "given name") > threshold


@lru_cache(_REMEMBERED_WORDS)
def is_common_word(word: str) -> bool:
    """The dictionary lists famous names as nouns too, but hardly anyone writes their plurals."""
    noun = base_form(word, "noun")
    only_a_noun = noun == word and not any(base_form(word, kind) for kind in ("verb", "adj", "adv"))
    plurals = (f"{word}s", f"{word}es", f"{word[:-1]}ies")
    proper = only_a_noun and all(_model().vocab.vectors.find(key=plural) < 0 for plural in plurals)
    return in_dictionary(word) and not is_name_like(word) and (not proper or word.endswith("s"))


@lru_cache(_REMEMBERED_WORDS)
def kind_of(word: str) -> str:
    """What a capitalised word looks like by itself."""
    if is_given_name(word):
        return "given name"
    if is_name_like(word):
        return "surname"
    if is_common_word(word):
        return "adjective" if base_form(word, "adj") else "common word"
    if in_dictionary(word):
        return "proper noun"
    return "rare word" if vector(word.capitalize()).any() else "unknown word"


def entity_labels(passages: Iterable[list[str]]) -> list[list[str]]:
    """For each word of each passage, its entity's label ("PERSON", "ORG", ...) or ""."""
    return _annotate(passages, ["ner"], "ent_type_")


def part_of_speech_tags(passages: Iterable[list[str]]) -> list[list[str]]:
    """For each word of each passage, its Penn Treebank tag ("VBZ", "NNS", ...)."""
    return _annotate(passages, ["tok2vec", "tagger"], "tag_")


def _annotate(passages: Iterable[list[str]], components: list[str], attribute: str) -> list[list[str]]:
    model = _model()
    others = [name for name in model.pipe_names if name not in components]
    with model.memory_zone():  # or the vocabulary would grow with the corpus
        docs = model.pipe(
            (Doc(model.vocab, words=words) for words in passages), disable=others, batch_size=_BATCH
        )
        return [[getattr(token, attribute) for token in doc] for doc in docs]
