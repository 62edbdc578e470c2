"""The paper's three pose descriptors (section 2.2, after Ferrari et al. 2009), built from a skeleton.

The paper's estimator gives each of six parts a distribution over place and direction. Here a part is a
soft bump around its bone, fading to a flat distribution as its joints go unseen. Each descriptor is a
unit vector of non-negative numbers, so its dot product is a similarity in [0, 1].
"""

import numpy as np

from wdw_core.model.arrays import Floats, unit
from wdw_core.vision.persons import JOINTS

# Each part runs from the middle of some joints to the middle of others.
_PARTS = (
    (("left_shoulder", "right_shoulder"), ("nose",)),
    (("left_shoulder", "right_shoulder"), ("left_hip", "right_hip")),
    (("left_shoulder",), ("left_elbow",)),
    (("right_shoulder",), ("right_elbow",)),
    (("left_elbow",), ("left_wrist",)),
    (("right_elbow",), ("right_wrist",)),
)
_ENDS = np.array([[[(joint in end) / len(end) for joint in JOINTS] for end in part] for part in _PARTS])
_FIRST, _SECOND = np.triu_indices(len(_PARTS), 1)
# The window around the upper body, in face sizes from the face's centre.
_WINDOW_SIDE, _WINDOW_TOP = 6.0, -1.5


def describe_poses(skeletons: Floats) -> Floats:
    """(persons, joints, 3) -> (persons, d), whose dot product is the mean of the three similarities."""
    return np.hstack(three_descriptors(skeletons)).astype(np.float32) / np.float32(np.sqrt(3))


def three_descriptors(skeletons: Floats) -> tuple[Floats, Floats, Floats]:
    ends = np.einsum("pej,njc->enpc", _ENDS.astype(np.float32), skeletons.astype(np.float32))
    start, stop, seen = ends[0, ..., :2], ends[1, ..., :2], ends[..., 2].min(axis=0)
    middle, direction = (start + stop) / 2, _angle(stop - start)

    places = _bumps(np.linalg.norm(middle[:, :, None] - _grid(4), axis=-1), width=0.9)
    places = places[..., None] * _compass(direction, 4)[..., None, :]
    positions = [_roots(places.reshape(*seen.shape, 4 * 4 * 4), seen)]

    both_seen = seen[:, _FIRST] * seen[:, _SECOND]
    relations = [
        _roots(_compass(direction, 8), seen),
        _roots(_compass(_angle(middle[:, _SECOND] - middle[:, _FIRST]), 8), both_seen),
        _roots(_compass(direction[:, _SECOND] - direction[:, _FIRST], 8), both_seen),
    ]

    masks = [_roots(_bumps(_distance_to_bone(_grid(7), start, stop), width=0.5), seen)]
    return unit(np.hstack(positions)), unit(np.hstack(relations)), unit(np.hstack(masks))


def _angle(vectors: Floats) -> Floats:
    return np.arctan2(vectors[..., 1], vectors[..., 0])


def _grid(cells: int) -> Floats:
    steps = (np.arange(cells, dtype=np.float32) + 0.5) * _WINDOW_SIDE / cells
    return np.stack(np.meshgrid(steps - _WINDOW_SIDE / 2, steps + _WINDOW_TOP), axis=-1).reshape(-1, 2)


def _distance_to_bone(points: Floats, start: Floats, stop: Floats) -> Floats:
    bone, offsets = (stop - start)[:, :, None], points - start[:, :, None]
    along = np.clip((offsets * bone).sum(axis=-1) / np.maximum((bone**2).sum(axis=-1), 1e-6), 0, 1)
    return np.linalg.norm(offsets - along[..., None] * bone, axis=-1)


def _bumps(distances: Floats, width: float) -> Floats:
    return np.exp(-0.5 * (distances / width) ** 2) + 1e-9


def _compass(angles: Floats, bins: int) -> Floats:
    """A soft histogram for each angle."""
    return np.exp(bins / 2 * np.cos(angles[..., None] - np.linspace(0, 2 * np.pi, bins, False, dtype="f4")))


def _roots(histograms: Floats, seen: Floats) -> Floats:
    """Square roots of the distributions: their dot product is the Bhattacharyya coefficient."""
    persons, parts, bins = histograms.shape
    sharp = histograms / histograms.sum(axis=-1, keepdims=True)
    seen = np.clip(seen, 0, 1)[..., None]
    return np.sqrt(seen * sharp + (1 - seen) / bins).reshape(persons, parts * bins)
