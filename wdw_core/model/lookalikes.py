"""Compares each face with the best-known people.

A match is evidence for variants of that person's name, and against all other names.
"""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from wdw_core.model.arrays import Floats, totals_by, unit
from wdw_core.model.centres import Centres, Clustering
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.faces import MIXED_SLOT, MOST_EVIDENCE
from wdw_core.model.neighbours import NeighbourIndex
from wdw_core.model.shard import Shard, first_word, is_one_word, last_word

_MOST_KNOWN = 2048
_FEWEST_PHOTOS = 1.5
_FEWEST_PHOTOS_IF_CAPTIONED = 2.5
"""A photo is part of the centres of its caption's names, so it takes more photos to trust those."""
_UNCAPTIONED = 0.3
"""How often known people are pictured without their name, beside how often with it."""
_MOST_AGAINST = 8.0
_PLAINLY_SAME = 6.0
"""The log-odds above which two centres are one person."""
_OWNERS_LEAD = 2.0
"""Of two names with one face, the face belongs to the name with this many times the other's photos."""
_STRANGERS = 500  # A small crawl has met few of the people who might be in its photos.


def best_known(clustering: Clustering) -> Centres:
    """Returns the main centre of each of a partition's names with the most photos."""
    centres = clustering.centres
    classes = np.unique(centres.key, return_inverse=True)[1]
    is_main = (centres.weight > totals_by(classes, centres.weight) / 2) & (centres.slot != MIXED_SLOT)
    return heaviest([centres.take(is_main & (centres.weight > _FEWEST_PHOTOS))])


def heaviest(parts: Iterable[Centres]) -> Centres:
    def first(centres: Centres) -> Centres:
        return centres.take(np.lexsort((centres.key, -centres.weight))[:_MOST_KNOWN])

    return reduce(lambda kept, part: first(Centres.concatenate([kept, part])), map(first, parts))


def without_borrowed_faces(known: Centres, space: FaceSpace) -> Centres:
    """Drops the names whose main face belongs to someone much better known, often captioned with them."""
    faces, surname = unit(known.sums), last_word(known.key)
    one, other = np.nonzero(faces @ faces.T > space.cosine_at(_PLAINLY_SAME, known.weight).astype(np.float32))
    is_owner = (known.weight[other] > _OWNERS_LEAD * known.weight[one]) & (surname[other] != surname[one])
    return known.take(np.setdiff1d(np.arange(len(surname)), one[is_owner]))


def lookalike_evidence(
    shard: Shard, known: Centres, index: NeighbourIndex, space: FaceSpace
) -> dict[str, Floats]:
    """Returns log-odds (links,). `index` has the directions of the `known` faces.

    "variant" is for a link, from a variant of its name, or -inf. "rival" is against it, and "captioned rival"
    is the part of that which comes from another name of the same caption.
    """
    links = shard.links
    nearest, cosine = (found[:, 0] for found in index.search(space.whiten(shard.persons.face), 1))
    evidence = space.log_odds(np.where(shard.persons.has_face, cosine, -1), known.weight[nearest])
    # One of thousands will look alike by chance; the more photos of someone, the less it is chance.
    share = _UNCAPTIONED * known.weight[nearest] / (known.weight.sum() + _STRANGERS)
    against = np.minimum(np.log1p(share * np.exp(evidence)), _MOST_AGAINST)

    mention, other = shard.pairs.mention[links.pair], known.key[nearest][links.person]
    same_first, same_last = first_word(mention) == first_word(other), last_word(mention) == last_word(other)
    is_akin = same_first | same_last & (is_one_word(other) | is_one_word(mention))
    is_akin |= (first_word(mention) == last_word(other)) & (last_word(mention) == first_word(other))
    is_elsewhere = totals_by(links.person, mention == other) == 0
    is_trusted = is_elsewhere | (known.weight[nearest][links.person] > _FEWEST_PHOTOS_IF_CAPTIONED)
    is_rival = is_trusted & ~is_akin & (mention != other)
    variant = np.where(is_akin & is_elsewhere, np.minimum(evidence, MOST_EVIDENCE)[links.person], -np.inf)
    # Under one surname, "Tom" and "Thomas" are as likely as husband and wife.
    rival = against[links.person] * is_rival * np.where(same_last, 0.5, 1)
    return {"variant": variant, "rival": rival, "captioned rival": rival * ~is_elsewhere}
