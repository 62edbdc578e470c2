"""A log-linear prior over assignments: which name goes with which face, before anyone is recognised.

It is learned inside EM. The faces of names that recur show who was really pictured, and the weights are
fitted to that. The weights then serve the names that are seen once.
"""

import numpy as np

from wdw_core.model.arrays import (
    Floats,
    distinct,
    largest_by,
    owners_of,
    ranks_of,
    starts_of,
    sums_by,
    totals_by,
)
from wdw_core.model.method import Arrays
from wdw_core.model.shard import CENTRE, NO_VERB, Shard, is_one_word, last_word

# Each feature's first weight, in log-odds, and how far a crawl may be expected to move it.
# A new feature goes last, because stored models list their weights in this order.
FEATURES = {
    "link": (3.0, 1.0),
    # The pair.
    "first_name": (2.0, 1.0),
    "later_in_caption": (-1.5, 1.0),
    "other_names": (1.5, 1.0),
    "one_word": (-1.0, 1.0),
    "has_verb": (1.0, 1.0),
    "has_position": (2.0, 0.5),
    "not_pictured": (-10.0, 0.5),
    "mere_mention": (-4.0, 0.5),
    # The person.
    "relative_size": (2.5, 1.0),
    "size_in_photo": (0.5, 0.5),
    "off_centre": (-1.5, 1.0),
    "blur": (-2.0, 1.0),
    "turned_away": (-1.0, 1.0),
    "doubtful_face": (-2.0, 1.0),
    "other_faces": (-1.0, 1.0),
    # The two together.
    "first_on_larger": (2.0, 1.0),
    "later_on_larger": (-1.0, 1.0),
    "first_off_centre": (-2.0, 1.0),
    "reading_order": (0.5, 1.0),
    "misplaced": (-6.0, 0.5),
    # The person, whatever the other faces are like. Even the best may be a spectator, a ball or a hand.
    "small_and_blurred": (-8.0, 1.0),
    "doubtful_without_body": (-6.0, 1.0),
}
FIRST_WEIGHTS, _SPREAD = np.array(list(FEATURES.values())).T
_DAMPING = 0.1
"""The share of the prior's own curvature that is added, lest a step overshoot where few names recur."""
_SURNAME_BINS = 1024
_IN_FOCUS = -1.5
"""The sharpness that nine in ten subjects reach, and few spectators."""
_LARGE_SHARE = 0.2
"""A blurred face of this share of the photo's side is a soft portrait, and no spectator."""
_THUMBNAIL_SIDE = 400
"""In a photo of fewer pixels a side, the subject's face is soft too."""


def link_features(shard: Shard) -> Floats:
    """(links, features)"""
    links = shard.links
    pair, person = _pair_features(shard), _person_features(shard)
    columns = {name: values[links.pair] for name, values in pair.items()}
    columns |= {name: values[links.person] for name, values in person.items()}
    position = shard.pairs.position[links.pair]
    columns |= {
        "link": np.ones(shard.link_count),
        "first_on_larger": columns["first_name"] * columns["relative_size"],
        "later_on_larger": columns["later_in_caption"] * columns["relative_size"],
        "first_off_centre": columns["first_name"] * columns["off_centre"],
        # In a group photo every face is small, and the caption gives their places.
        "small_and_blurred": columns["small_and_blurred"] * ~columns["has_position"],
        "reading_order": columns["order"] * np.tanh(columns["to_the_left"] - columns["to_the_right"]),
        "misplaced": _misplacement(
            position, columns["to_the_left"], columns["to_the_right"], columns["across"]
        ),
    }
    return np.array([columns[name] for name in FEATURES], np.float32).T


def completed(weights: Floats) -> Floats:
    """Adds the first weights of the features that a model of an earlier release lacks."""
    return np.append(weights, FIRST_WEIGHTS[len(weights) :])


def prior_statistics(shard: Shard, features: Floats, prior: Floats, posterior: Floats) -> Arrays:
    """Returns the log-likelihood's gradient, and its curvature from the outer products by document.

    `features` is (links, features). `prior` and `posterior` are marginals: (links,).
    """
    document = shard.links.document
    weight = 1 / shard.documents.copies  # A picture counts once, however many copies it has.
    gradients = sums_by(document, len(weight), features, posterior - prior) * np.sqrt(weight)[:, None]
    spread = features * np.sqrt(weight[document] * prior * (1 - prior).clip(0))[:, None]
    return {
        "gradient": np.sqrt(weight) @ gradients,
        "curvature": gradients.T @ gradients + _DAMPING * (spread.T @ spread),
        "captions": weight[distinct(document)].sum(),
        "captions_by_surname": _captions_by_surname(shard, weight),
    }


def newton_step(weights: Floats, sums: Arrays) -> Floats:
    """Updates the weights (features,). A small or lopsided crawl keeps them near the first ones.

    Captions that all name one person show where that person stands, which says little of anyone else. So
    the crawl counts only by the share of its captions that lack its commonest surname.
    """
    variety = 1 - sums["captions_by_surname"].max() / max(float(sums["captions"]), 1)
    pull = (weights - FIRST_WEIGHTS) / _SPREAD**2
    step = np.linalg.solve(
        variety * sums["curvature"] + np.diag(_SPREAD**-2), variety * sums["gradient"] - pull
    )
    return weights + step / max(1, np.abs(step).max())


def _captions_by_surname(shard: Shard, weight: Floats) -> Floats:
    """The documents' weights, summed by the surnames in them. Surnames are hashed, to bound the size."""
    bins = last_word(shard.pairs.mention[shard.links.pair]) % _SURNAME_BINS
    document, bins = np.divmod(
        distinct(shard.links.document.astype(np.int64) * _SURNAME_BINS + bins), _SURNAME_BINS
    )
    return np.bincount(bins, weight[document], _SURNAME_BINS)


def _pair_features(shard: Shard) -> Arrays:
    pairs, counts = shard.pairs, shard.documents.pair_count
    rank, count = ranks_of(counts), counts[owners_of(counts)]
    return {
        "first_name": rank == 0,
        "later_in_caption": np.log(np.maximum(rank, 1)),
        "other_names": np.log(count),
        "one_word": is_one_word(pairs.mention) & (rank > 0),
        "has_verb": pairs.verb != NO_VERB,
        "has_position": pairs.position != 0,
        "not_pictured": ~pairs.pictured,
        "mere_mention": pairs.background,
        "order": np.where(count > 1, rank / np.maximum(count - 1, 1) - 0.5, 0),
    }


def _person_features(shard: Shard) -> Arrays:
    persons, counts = shard.persons, shard.documents.person_count
    document = owners_of(counts)
    width, height = shard.documents.size[document].T
    relative_size = np.log(persons.size / largest_by(document, persons.size))
    blur = largest_by(document, persons.sharpness) - persons.sharpness
    across = (persons.box[:, 0] + persons.box[:, 2]) / width - 1

    # Captions count the people who matter, and pass over small and blurred faces.
    matters = np.clip(2 * np.exp(2 * relative_size - blur), 0, 1)
    passed = np.cumsum(matters) - matters
    to_the_left = passed - passed[starts_of(counts)[document]]
    everyone = totals_by(document, matters)
    side = np.sqrt(width * height.astype(float))
    share = persons.size / side
    smallness = np.log(_LARGE_SHARE / share)
    softness = _IN_FOCUS - np.log(_THUMBNAIL_SIDE / side).clip(0) - persons.sharpness
    doubt = 5 * (persons.clear_score - persons.score)
    return {
        "relative_size": relative_size,
        "size_in_photo": np.log(share / 0.25),
        "small_and_blurred": smallness.clip(0, 1) * softness.clip(0, 1),
        "doubtful_without_body": doubt.clip(0, 1) * ~persons.has_skeleton,
        "off_centre": across**2,
        "blur": blur,
        "turned_away": np.abs(persons.yaw),
        "doubtful_face": 5 * (largest_by(document, persons.score) - persons.score),
        "other_faces": np.log(np.maximum(everyone, 1)),
        "across": across,
        "to_the_left": to_the_left,
        "to_the_right": everyone - to_the_left - matters,
    }


def _misplacement(position: Floats, to_the_left: Floats, to_the_right: Floats, across: Floats) -> Floats:
    """By how many people a face misses the place that the caption gives."""
    ranks_off = np.select(
        [position == CENTRE, position > 0, position < 0],
        [(to_the_left - to_the_right) / 2, to_the_left - (position - 1), to_the_right + (position + 1)],
    )
    # The one meant by "left" may have turned away; then the only face found is on the wrong side.
    wrong_side = np.where(np.abs(position) == 1, 2 * np.maximum(position * across, 0), 0)
    return np.minimum(np.maximum(np.abs(ranks_off), wrong_side), 1.5)
