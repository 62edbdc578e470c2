"""The features from which verbs are learned: the pose, and with --actions what SigLIP sees."""

import numpy as np

from wdw_core.model.arrays import Floats, Ints, owners_of, ranks_of, starts_of, sums_by, totals_by
from wdw_core.model.descriptions import Descriptions
from wdw_core.model.pose_features import feature_scales, pose_features
from wdw_core.model.shard import Shard

# The weights of the pose, and of each kind of feature in `_seen`.
_POSE_WEIGHT, _SEEN_WEIGHTS = 0.8, (0.5, 1.0, 0.7, 0.5, 0.5)


def action_features(shard: Shard, persons: Ints, described: Descriptions | None) -> Floats:
    """(persons, d). Each person must be one who `shows_action`."""
    if not described:
        return pose_features(shard, persons)
    counts = shard.documents.person_count
    documents, place = np.unique(owners_of(counts)[persons], return_inverse=True)
    beside = owners_of(counts[documents])
    everyone = starts_of(counts)[documents][beside] + ranks_of(counts[documents])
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
    widths = [kind.shape[1] for kind in _seen(blank, blank, blank, described)]
    pose, *seen = np.split(features, features.shape[1] - np.cumsum(widths[::-1])[::-1], axis=1)
    scales = [feature_scales(pose), *map(np.ones, widths)]
    kinds = zip((pose, *seen), scales, (_POSE_WEIGHT, *_SEEN_WEIGHTS), strict=True)
    weighed = [
        weight * scale / np.sqrt((kind * scale).var(axis=0).sum() + 1e-4) for kind, scale, weight in kinds
    ]
    return np.concatenate(weighed, dtype=np.float32)


def _seen(persons: Floats, photos: Floats, company: Floats, described: Descriptions) -> list[Floats]:
    """The person's vector, scores and actions; the photo's actions; and what sets the person apart.

    `company` is the mean vector of the photo's persons.
    """
    photos = np.where(photos.any(axis=1, keepdims=True), photos, company)  # Forgetting erases a photo's.
    own, whole = described.scores(persons), described.scores(photos)
    chances = [np.sqrt(described.chances(scores)) for scores in (own, whole)]
    return [persons, own, *chances, own - described.scores(company)]
