"""The default method's face cue. A face is compared with its name's other pictures, never with its own."""

from dataclasses import replace

import numpy as np

from wdw_core.model.arrays import (
    Floats,
    Ints,
    best_rows,
    halved,
    largest_by,
    pair_numbers,
    paired_dots,
    run_numbers,
    sums_by,
    unit,
    widened,
)
from wdw_core.model.centres import MOST_CENTRES, Clustering, leave_one_out, sum_into_centres
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.method import Classes, Cue, faces_by_mention
from wdw_core.model.points import Points
from wdw_core.model.shard import Shard

MIXED_SLOT = MOST_CENTRES - 1
"""A name's last centre takes the faces that are left over. Each of the others is one person."""
MOST_EVIDENCE = 6.0
"""The cap on a face's log-odds. A spouse or an aide also recurs in many of a name's photos."""
_UNRECOGNISED = 0.02
"""How often the right face matches none of its name's: a profile, a namesake, twenty years between."""
_AGREEMENT = 2.5
"""Photos that agree count as their number to this power."""
_SAME_SHOT = 0.94
"""Above this cosine two faces are one exposure, however it was cropped."""
_COMPARED = 4  # neighbours in a sorted order, when looking for crops
_LEAST_WEIGHT = 1e-4


class FaceEvidence(Cue):
    """A name's centres are the people whom it might mean, each as likely as its photos make it."""

    name = "face"

    def classes(self, shard: Shard) -> Classes:
        return faces_by_mention(shard)

    def vectors(self, shard: Shard, persons: Ints, space: FaceSpace) -> Floats:
        return halved(space.whiten(shard.persons.face))[persons]

    def m_step(
        self, points: Points, weights: Floats, space: FaceSpace, previous: Clustering | None
    ) -> Clustering:
        faces, weights = widened(points.vector), np.maximum(weights, _LEAST_WEIGHT)
        if previous:  # Who looks like whom does not change; only the weights do.
            slots, picture = previous.centres.slot[previous.centre], previous.picture
        else:
            slots = slots_by_person(points.key, faces, weights, space)
            picture = _pictures_with_crops(points, faces, slots)
        return Clustering(*sum_into_centres(points.key, slots, faces, weights), weights, picture)

    def score(self, points: Points, clustering: Clustering, space: FaceSpace) -> Floats:
        """Returns the log-likelihood ratio against a stranger, or zero if the name has no other photo."""
        total, mass, matched = np.zeros((3, len(points)))
        for rows, centre, cosines, weight in leave_one_out(points, clustering):
            is_one_person = clustering.centres.slot[centre] != MIXED_SLOT
            share = np.where(is_one_person & (weight > 1), weight**_AGREEMENT, weight)
            odds = np.exp(np.minimum(space.log_odds(cosines, weight), MOST_EVIDENCE))
            total[rows] += weight
            mass[rows] += share
            matched[rows] += share * is_one_person * odds
        seen_elsewhere = np.minimum(total, 1) * (1 - _UNRECOGNISED)
        return np.log(1 - seen_elsewhere + seen_elsewhere * matched / np.maximum(mass, 1e-9))

    def independent_score(self, points: Points, clustering: Clustering, space: FaceSpace) -> Floats:
        """Like `score`, but leaves out all the pictures of the point's company. NaN if it has no others.

        Photos of a couple agree with each other just as well if the two names are swapped in all of them.
        """
        company = pair_numbers(points.key, points.company)
        has_others = largest_by(company, clustering.picture) != -largest_by(company, -clustering.picture)
        return np.where(has_others, self.score(points, replace(clustering, picture=company), space), np.nan)


def slots_by_person(keys: Ints, faces: Floats, weights: Floats, space: FaceSpace) -> Ints:
    """Clusters each class's faces (n, d) by person, the best supported first. Returns their slots: (n,).

    Rows are sorted by class, and all classes go through each round together.
    """
    slots, left = np.full(len(keys), MIXED_SLOT), np.arange(len(keys))
    for slot in range(MIXED_SLOT):
        if not len(left):
            break
        group, rest, weight = run_numbers(keys[left]), faces[left], weights[left]
        each = np.arange(len(left))
        support = weight * paired_dots(rest, each, sums_by(group, group[-1] + 1, rest, weight), group)
        seeds = best_rows(group, support)
        joins = space.log_odds(paired_dots(rest, each, rest, seeds[group])) > 1
        centres = unit(sums_by(group, len(seeds), rest, weight * joins))
        joins |= space.log_odds(paired_dots(rest, each, centres, group), np.bincount(group, joins)[group]) > 1
        joins[seeds] = True
        slots[left[joins]], left = slot, left[~joins]
    return slots


def _pictures_with_crops(points: Points, faces: Floats, slots: Ints) -> Ints:
    """Returns `points.picture` with crops joined: perceptual hashes miss them, but their faces match."""
    picture, columns = points.picture, (slots, points.name_set, points.key)
    order = np.lexsort((faces[:, :16].sum(axis=1), *columns))
    run, twins = run_numbers(*(column[order] for column in columns)), []
    for gap in range(1, _COMPARED + 1):
        near = np.flatnonzero(run[gap:] == run[:-gap])
        pairs = np.array([order[near], order[near + gap]])
        twins.append(picture[pairs[:, paired_dots(faces, pairs[0], faces, pairs[1]) > _SAME_SHOT]])
    edges = np.hstack(twins)
    if not edges.size:
        return picture
    from scipy import sparse  # slow to import
    from scipy.sparse.csgraph import connected_components

    graph = sparse.coo_array((np.ones(edges.shape[1]), tuple(edges)), shape=(len(picture) + 1,) * 2)
    return connected_components(graph, directed=False)[1][picture].astype(np.int64)
