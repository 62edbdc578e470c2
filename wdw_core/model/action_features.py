"""The features from which verbs are learned: the pose, and with --actions what SigLIP sees."""

import numpy as np

from wdw_core.model.arrays import Floats, Ints, owners_of, runs_of, starts_of, sums_by, totals_by
from wdw_core.model.descriptions import Descriptions
from wdw_core.model.pose_features import feature_scales, pose_features
from wdw_core.model.shard import Shard

_POSE_SPREAD = 0.8
_SEEN_FACTORS = (0.8, 2.5, 1.0, 0.7, 2.9)
"""For each kind of feature in `_seen`. They are fixed, as one may not vary in a crawl of portraits."""


def action_features(shard: Shard, persons: Ints, described: Descriptions | None) -> Floats:
    """(persons, d). Each person must be one who `shows_action`."""
    if not described:
        return pose_features(shard, persons)
    counts = shard.documents.person_count
    documents, place = np.unique(owners_of(counts)[persons], return_inverse=True)
    beside = owners_of(counts[documents])
    everyone = runs_of(starts_of(counts)[documents], counts[documents])
    known = shard.persons.has_vector[everyone]
    means = sums_by(beside, len(documents), shard.persons.vectors(everyone), known / totals_by(beside, known))
    seen = _seen(
        shard.persons.vectors(persons), shard.documents.vectors(documents)[place], means[place], described
    )
    return np.hstack([pose_features(shard, persons), *seen], dtype=np.float32)


def action_feature_scales(features: Floats, described: Descriptions | None) -> Floats:
    """(d,): factors that give each kind of feature its weight."""
    if not described:
        return feature_scales(features)
    blank = np.zeros((1, described.directions.shape[1]))
    seen = np.repeat(_SEEN_FACTORS, [kind.shape[1] for kind in _seen(blank, blank, blank, described)])
    scales = feature_scales(pose := features[:, : -len(seen)])
    scales *= _POSE_SPREAD / np.sqrt((pose * scales).var(axis=0).sum() + 1e-4)
    return np.concatenate([scales, seen], dtype=np.float32)


def _seen(persons: Floats, photos: Floats, company: Floats, described: Descriptions) -> list[Floats]:
    """The person's vector, scores and actions; the photo's actions; and what sets the person apart.

    `company` is the mean vector of the photo's persons.
    """
    photos = np.where(photos.any(axis=1, keepdims=True), photos, company)  # Forgetting erases a photo's.
    own, whole = described.scores(persons), described.scores(photos)
    chances = [np.sqrt(described.chances(scores)) for scores in (own, whole)]
    return [persons, own, *chances, own - described.scores(company)]
