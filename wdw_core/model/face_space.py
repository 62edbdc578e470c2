"""How alike two faces are, measured against how alike strangers are in this crawl."""

from dataclasses import dataclass

import numpy as np

from wdw_core.model.arrays import Floats, Ints, best_rows, row_dots, unit
from wdw_core.model.shard import Shard
from wdw_core.model.survey import chosen_rows

# With this many people, the crawl's own covariance, and its own spread, count for half.
_PEOPLE_FOR_AXES, _PEOPLE_FOR_SPREAD = 300, 30
# In spreads: the cosine at which the odds are even, and how much higher it lies for a mean of many photos.
_EVEN_AT, _EVEN_AT_GROWTH = 2.8, 0.5
_LOG_ODDS_A_SPREAD = 3.0

Sample = tuple[Ints, Floats, float]
"""Mentions, a face for each, and the face model's usual spread."""


@dataclass(frozen=True)
class FaceSpace:
    mean: Floats
    axes: Floats
    """Damps the directions in which strangers vary most."""
    spread: float
    """The standard deviation of the cosine of two strangers."""

    def place(self, faces: Floats) -> Floats:
        return unit((faces.astype(np.float32) - self.mean) @ self.axes)

    def log_odds(self, cosines: Floats, photos: Floats | float = 1) -> Floats:
        """How much likelier a face is from the person of a centre of so many photos than from a stranger."""
        even_at = _EVEN_AT + _EVEN_AT_GROWTH * (1 - 1 / np.maximum(photos, 1))
        return np.minimum(_LOG_ODDS_A_SPREAD * (cosines / self.spread - even_at), 40)


def one_face_a_name(shard: Shard) -> Sample:
    """A sample in which the often pictured do not pass for the population."""
    links = shard.links
    largest = best_rows(links.pair, shard.persons.size[links.person])
    largest = largest[shard.persons.has_face[links.person[largest]]]
    largest = largest[chosen_rows(shard.pairs.mention[links.pair[largest]])]
    return (
        shard.pairs.mention[links.pair[largest]],
        shard.persons.face[links.person[largest]],
        shard.persons.strangers_spread,
    )


def fit_face_space(samples: list[Sample]) -> FaceSpace:
    keys, parts, (usual, *_) = zip(*samples, strict=True)
    faces = np.concatenate(parts)[chosen_rows(np.concatenate(keys))].astype(np.float32)
    count, size = faces.shape
    mean = faces.sum(axis=0) / (count + _PEOPLE_FOR_AXES)
    covariance = (size * (faces - mean).T @ (faces - mean) + _PEOPLE_FOR_AXES * np.eye(size)) / (
        count + _PEOPLE_FOR_AXES
    )
    variances, axes = np.linalg.eigh(covariance)
    axes = (axes / np.sqrt(variances + 1) @ axes.T).astype(np.float32)

    placed = FaceSpace(mean, axes, usual).place(faces)
    cosines = np.concatenate([row_dots(placed[gap:], placed[:-gap]) for gap in range(1, 9)])
    # By the quartiles, as some of these pairs are one person after all.
    spread = np.ptp(np.percentile(cosines, [25, 75])) / 1.349 if len(cosines) else 0
    return FaceSpace(mean, axes, (count * spread + _PEOPLE_FOR_SPREAD * usual) / (count + _PEOPLE_FOR_SPREAD))
