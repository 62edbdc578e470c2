"""Whitens face descriptors, and turns cosines into log-odds by how alike the crawl's strangers are."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from wdw_core.model.arrays import (
    Columns,
    Floats,
    Ints,
    best_rows,
    blocks,
    sample_of,
    sampled_rows,
    unit,
    widened,
)
from wdw_core.model.shard import Shard

# With this many people, the crawl's own covariance, and its own spread, count for half.
_PEOPLE_FOR_AXES, _PEOPLE_FOR_SPREAD = 300, 30
# In spreads: the cosine at which the odds are even, and how much higher it lies for a mean of many photos.
_EVEN_AT, _EVEN_AT_GROWTH = 2.8, 0.5
_LOG_ODDS_A_SPREAD = 3.0
_SAME_PERSON = 3.5
"""In usual spreads: the raw cosine above which two faces are taken for one person."""
_ALIKE_BY_CHANCE = 0.01
"""The share of all people that one face may resemble so closely without being any of them."""
_MOST_PAIRED = 600


@dataclass(frozen=True)
class FaceSample(Columns):
    key: Ints
    """Each key, such as a mention, is sampled once."""
    vector: Floats


@dataclass(frozen=True)
class FaceSpace:
    mean: Floats
    axes: Floats
    """(d, d): the whitening matrix, which damps the directions in which strangers vary most."""
    spread: float
    """The standard deviation of the cosine of two strangers."""

    def whiten(self, faces: Floats) -> Floats:
        whitened, shift = np.empty(faces.shape, np.float32), self.mean @ self.axes
        for rows in blocks(len(faces), 1024):
            whitened[rows] = unit(widened(faces[rows]) @ self.axes - shift)
        return whitened

    def log_odds(self, cosines: Floats, photos: Floats | float = 1) -> Floats:
        """Returns the log-odds that a face is the person of a centre of so many photos, not a stranger."""
        return np.minimum(_LOG_ODDS_A_SPREAD * (cosines / self.spread - _even_at(photos)), 40)

    def cosine_at(self, log_odds: float, photos: Floats | float = 1) -> Floats:
        """The inverse of `log_odds`."""
        return self.spread * (log_odds / _LOG_ODDS_A_SPREAD + _even_at(photos))


def _even_at(photos: Floats | float) -> Floats:
    return _EVEN_AT + _EVEN_AT_GROWTH * (1 - 1 / np.maximum(photos, 1))


def one_face_a_name(shard: Shard) -> FaceSample:
    """Samples names, and takes for each the largest face in one of its photos."""
    links, persons, mention = shard.links, shard.persons, shard.pairs.mention[shard.links.pair]
    largest = best_rows(links.pair, persons.size[links.person])
    largest = largest[persons.has_face[links.person[largest]]]
    largest = largest[sampled_rows(mention[largest])]
    return FaceSample(mention[largest], persons.face[links.person[largest]])


def fit_face_space(samples: Iterable[FaceSample], usual: float) -> FaceSpace:
    """Whitens the sampled faces and measures their spread, with each person counted about once.

    `usual` is the face model's usual spread.
    """
    faces = widened(sample_of(samples).vector)
    weights = _weights_by_person(faces, usual)
    people, size = float(weights.sum()), faces.shape[1]
    mean = weights @ faces / (people + _PEOPLE_FOR_AXES)
    scatter = (faces - mean).T * weights @ (faces - mean)
    variances, axes = np.linalg.eigh(
        (size * scatter + _PEOPLE_FOR_AXES * np.eye(size)) / (people + _PEOPLE_FOR_AXES)
    )
    axes = (axes / np.sqrt(variances + 1) @ axes.T).astype(np.float32)

    spread = _spread(FaceSpace(mean, axes, usual).whiten(faces), weights) or usual
    return FaceSpace(
        mean, axes, (people * spread + _PEOPLE_FOR_SPREAD * usual) / (people + _PEOPLE_FOR_SPREAD)
    )


def _weights_by_person(faces: Floats, usual_spread: float) -> Floats:
    """Weighs the faces (n, d), such that the faces of one person add up to little more than one.

    The largest face beside many different names may be one person's: the subject of the crawl, or a
    stock photo. Raw descriptors are compared, because a space fitted to such a sample hides the likeness.
    """
    lookalikes = np.maximum((faces @ faces.T > _SAME_PERSON * usual_spread).sum(axis=1), 1)
    by_chance = max(1, _ALIKE_BY_CHANCE * (1 / lookalikes).sum())
    return np.minimum(by_chance / lookalikes, 1).astype(np.float32)


def _spread(faces: Floats, weights: Floats) -> float:
    """Estimates the standard deviation of the cosines from quartiles, since some pairs are one person."""
    first, second = np.triu_indices(min(len(faces), _MOST_PAIRED), 1)
    if not len(first):
        return 0
    cosines = (faces[:_MOST_PAIRED] @ faces[:_MOST_PAIRED].T)[first, second]
    quartiles = np.percentile(
        cosines, [25, 75], weights=weights[first] * weights[second], method="inverted_cdf"
    )
    return float(np.ptp(quartiles)) / 1.349
