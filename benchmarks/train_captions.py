"""Fits the classifiers that tell people from other names: python benchmarks/train_captions.py DATA_FOLDER

It prints cross-validated figures, and rewrites both `person-weights.json` in wdw_core/captions/.
No held-out caption is used. docs/results.md describes the sets.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from random import Random

import numpy as np
from scipy import optimize, sparse
from sklearn.feature_extraction import DictVectorizer

from captions import Labelled, development_names, letters_of
from wdw_core.captions.english import candidates, exclusions, features, persons
from wdw_core.captions.english.reader import candidates_in
from wdw_core.captions.furniture import strip_furniture, tidy
from wdw_core.captions.known_names import KnownNames
from wdw_core.captions.lexicon import FOLDERS
from wdw_core.captions.tagged import names as tagged

PENALTY = 2  # L2
VECTOR_SCALE = 2  # above 1, the vectors' weights are penalised less
FEWEST_USES = 4
FOLDS = 5
SHORT_CAPTION = 70  # characters
LONE_NAMES = 0.1  # the share of made-up people who go by one word


@dataclass
class Span:
    features: set[str]
    is_name: bool
    vector: np.ndarray = field(default_factory=lambda: np.zeros(0))


Choice = tuple[int, list[Span]]
"""A caption's number, and spans of which one or none is a person's name."""


def english_choices(rows: list[Labelled]) -> Iterator[Choice]:
    found = candidates_in([strip_furniture(tidy(row.caption)).text for row in rows], KnownNames())
    for number, (row, others) in enumerate(zip(rows, found, strict=True)):
        for whole in others or ():
            spans = candidates.spans_of(whole)
            name = next((span for span in spans if is_named(span.written, row)), None)
            if name or not (
                is_repeated(whole.words[-1].written, row) or all(map(exclusions.is_ruled_out, spans))
            ):
                yield (
                    number,
                    [
                        Span(
                            features.features_of(span, whole, others), span is name, features.vector_of(span)
                        )
                        for span in spans
                    ],
                )


def tagged_choices(rows: list[Labelled]) -> Iterator[Choice]:
    for number, row in enumerate(rows):
        reader = import_module(f"wdw_core.captions.{FOLDERS[row.language]}.reader").READER
        [clauses] = reader.tagged_clauses([strip_furniture(tidy(row.caption), row.language).text])
        for span in (span for clause in clauses for span in tagged.spans_of(clause, reader.grammar)):
            stands_alone = not any(span.clause.at(index).capitalised for index in (span.start - 1, span.end))
            if is_named(span.written, row) or not (stands_alone and is_repeated(span.written, row)):
                yield number, [Span(tagged.features_of(span), is_named(span.written, row))]


def is_named(text: str, row: Labelled) -> bool:
    return letters_of(text) in map(letters_of, row.names)


def is_repeated(word: str, row: Labelled) -> bool:
    """A surname that repeats a full name is no example either way."""
    return any(word in name.split() for name in row.names)


def with_other_names(rows: list[Labelled], pool: list[list[str]], random: Random) -> Iterator[Labelled]:
    """The same captions about made-up people, so that a classifier learns contexts rather than stars."""
    for caption, language, names in rows:
        others = []
        for name in names:
            words = [random.choice(pool)[0], random.choice(pool)[-1]]
            others.append(" ".join(words if " " in name and random.random() > LONE_NAMES else words[1:]))
            caption = caption.replace(name, others[-1])
        yield Labelled(caption if names or language != "en" else "", language, others)


def matrix_of(spans: list[Span], is_original: np.ndarray) -> tuple[sparse.csr_matrix, list[str]]:
    uses = Counter(feature for index in np.flatnonzero(is_original) for feature in spans[index].features)
    kept = {feature for feature, count in uses.items() if count >= FEWEST_USES or feature.startswith("keeps")}
    # The words of people's names are left out, so that nobody is known by heart.
    kept -= {
        feature for span in spans if span.is_name for feature in span.features if feature.startswith("has ")
    }
    vectorizer = DictVectorizer()
    named = vectorizer.fit_transform([dict.fromkeys(span.features & kept, 1) for span in spans])
    vectors = np.array([span.vector for span in spans]) * VECTOR_SCALE
    return sparse.hstack([named, sparse.csr_matrix(vectors)], "csr"), vectorizer.feature_names_


def fit(matrix: sparse.csr_matrix, is_name: np.ndarray, choice: np.ndarray) -> np.ndarray:
    """Fits a softmax over each choice's spans and "nobody", whose score is 0."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ weights
        totals = 1 + np.bincount(choice, np.exp(scores))
        errors = np.exp(scores) / totals[choice] - is_name
        value = np.log(totals).sum() - scores[is_name].sum() + PENALTY * weights @ weights / 2
        return value, matrix.T @ errors + PENALTY * weights

    start = np.zeros(matrix.shape[1])
    return optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x


def cross_validated(
    matrix: sparse.csr_matrix, is_name: np.ndarray, choice: np.ndarray, caption: np.ndarray
) -> np.ndarray:
    """Whether each span is chosen by a model that has not seen its caption."""
    scores = np.zeros(len(is_name))
    for fold in range(FOLDS):
        seen = caption % FOLDS != fold
        scores[~seen] = matrix[~seen] @ fit(matrix[seen], is_name[seen], choice[seen])
    best = np.full(choice.max() + 1, -np.inf)
    np.maximum.at(best, choice, scores)
    return (scores == best[choice]) & (np.bincount(choice, np.exp(scores)) > 1)[choice]


def train(
    rows: list[Labelled],
    made_up: list[Labelled],
    choices_of: Callable[[list[Labelled]], Iterator[Choice]],
    path: Path,
) -> None:
    choices = list(choices_of(rows + made_up))
    spans = [span for _, spans in choices for span in spans]
    choice = np.repeat(np.arange(len(choices)), [len(spans) for _, spans in choices])
    number = np.array([number for number, _ in choices])[choice]
    is_name, is_original = np.array([span.is_name for span in spans]), number < len(rows)
    matrix, names = matrix_of(spans, is_original)

    chosen = cross_validated(matrix, is_name, choice, number % len(rows)) & is_original
    right, true = (chosen & is_name).sum(), (is_name & is_original).sum()
    print(f"{path.parent.name}: {true} names, {right / chosen.sum():.3f} / {right / true:.3f}")

    weights = fit(matrix, is_name, choice)
    named = {
        name: round(weight, 2) for name, weight in zip(names, weights, strict=False) if abs(weight) > 0.04
    }
    vector = " ".join(f"{weight:.2f}" for weight in weights[len(names) :] * VECTOR_SCALE)
    stored = json.dumps({"features": named, "vector": vector}, ensure_ascii=False, indent=0)
    path.write_text(stored + "\n", encoding="utf-8")


def main(data: Path, only: str | None) -> None:
    rows = development_names(data)
    pool = sorted(name.split() for name in {name for row in rows for name in row.names if " " in name})
    english, others = ([row for row in rows if (row.language == "en") == wanted] for wanted in (True, False))
    if only != "tagged":
        # Short captions are the hardest and the fewest, so they are repeated.
        short = [row if len(row.caption) < SHORT_CAPTION else row._replace(names=[]) for row in english]
        made_up = with_other_names(english + short * 2, pool, Random(0))
        train(english, list(made_up), english_choices, persons.WEIGHTS)
    if only != "english":
        train(others, list(with_other_names(others * 3, pool, Random(0))), tagged_choices, tagged.WEIGHTS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder that holds captions/, press/ and pages.truth.jsonl"
    )
    parser.add_argument("--only", choices=["english", "tagged"], help="fit one of the two classifiers")
    main(**vars(parser.parse_args()))
