"""The paper's measures, over people whose true and given labels have been lined up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wdw_core.model.arrays import Floats, Ints

_RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    """A share with its 95% bootstrap interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


@dataclass(frozen=True)
class PersonScore:
    name: str
    faces: int
    precision: float | None
    recall: float


def share(right: Floats, photo: Ints) -> Estimate | None:
    """Resamples whole photos, since the people in one are right or wrong together."""
    if not len(right):
        return None
    photo = np.unique(photo, return_inverse=True)[1]
    hits, counts = np.bincount(photo, right), np.bincount(photo)
    chance = np.random.default_rng(0)
    draws = (chance.integers(len(hits), size=len(hits)) for _ in range(_RESAMPLES))
    low, high = np.percentile([hits[draw].sum() / counts[draw].sum() for draw in draws], [2.5, 97.5])
    return Estimate(float(np.mean(right)), float(low), float(high))


def by_person(true: Sequence[str | None], given: Sequence[str | None]) -> list[PersonScore]:
    """Returns each person's precision and recall, the most often pictured first."""
    faces, guesses = Counter(filter(None, true)), Counter(given)
    hits = Counter(name for name, guess in zip(true, given, strict=True) if name == guess)
    return [
        PersonScore(name, count, hits[name] / guesses[name] if guesses[name] else None, hits[name] / count)
        for name, count in sorted(faces.items(), key=lambda item: (-item[1], item[0]))
    ]


def reliability(right: Floats, confidence: Floats) -> list[tuple[float, float, int]]:
    """For each tenth of confidence in use: its mean, the share that was right, and how many."""
    tenth = np.minimum(confidence * 10, 9).astype(int)
    return [
        (float(confidence[rows].mean()), float(right[rows].mean()), int(rows.sum()))
        for rows in (tenth == number for number in np.unique(tenth))
    ]
