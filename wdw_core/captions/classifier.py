"""A linear classifier over named features and, if it has weights for them, word vectors."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from math import fsum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Classifier:
    named: dict[str, float]
    vector: NDArray[np.float64]

    def log_odds(self, features: Iterable[str], vector: NDArray[np.float32] | None = None) -> float:
        # fsum does not depend on the order of a set.
        total = fsum(self.named.get(feature, 0) for feature in features)
        return total if vector is None else total + float(self.vector @ vector)


@cache
def classifier_in(path: Path) -> Classifier:
    """Reads the weights that `benchmarks/train_captions.py` writes."""
    stored = json.loads(path.read_text(encoding="utf-8"))
    return Classifier(stored["features"], np.array(stored["vector"].split(), float))
