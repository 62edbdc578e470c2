"""The default method's pose features, which are much the same for an action and its mirror image."""

import numpy as np

from wdw_core.model.arrays import Floats, Ints, owners_of
from wdw_core.model.shard import Shard
from wdw_core.vision.persons import JOINTS

_ELBOWS, _WRISTS = (
    [JOINTS.index(f"{side}_{part}") for side in ("left", "right")] for part in ("elbow", "wrist")
)
# Places of a joint, in face sizes: outward from the face on its own side, and down.
_PLACES = np.stack(
    np.meshgrid(np.arange(-1.5, 3.1, 0.9), np.arange(-1.2, 3.7, 0.8)), axis=-1, dtype="f4"
).reshape(-1, 2)
_NEIGHBOURS = (-2, -1, 1, 2)
_COMPANY_SIZE = 7
_BESIDE_THE_NETWORK = 0.3
"""The weight of the arms, and of the company, beside the pose network's own features."""
_LEAST_VARIANCE = 0.05
"""In a crawl of portraits the company never varies, and would then outweigh all else in a group."""


def pose_features(shard: Shard, persons: Ints) -> Floats:
    """(persons, d): the network's features, the arms and the company. Each person needs a skeleton."""
    skeletons = shard.persons.skeleton[persons].astype(np.float32)
    arms = [_joint_places(skeletons[:, joints]) for joints in (_WRISTS, _ELBOWS)]
    network = shard.persons.pose[persons] * shard.persons.pose_step[persons, None]
    return np.hstack([network, *arms, _company(shard, persons)], dtype=np.float32)


def feature_scales(features: Floats) -> Floats:
    """Evens out the features within each of the three kinds, and weighs the kinds."""
    kinds = np.split(features.var(axis=0), [-2 * len(_PLACES) - _COMPANY_SIZE, -_COMPANY_SIZE])
    weights = (1, _BESIDE_THE_NETWORK, _BESIDE_THE_NETWORK)
    spreads = (np.sqrt(np.maximum(len(kind) * (kind + kind.mean()), _LEAST_VARIANCE)) for kind in kinds)
    return np.concatenate([weight / spread for weight, spread in zip(weights, spreads, strict=True)])


def _joint_places(joints: Floats) -> Floats:
    """(persons, left and right, 3) -> soft counts at each place. An unseen joint counts nowhere."""
    outward = joints[..., :2] * np.array([[1, 1], [-1, 1]], np.float32)
    nearness = np.exp(-((outward[:, :, None] - _PLACES) ** 2).sum(axis=-1) / 0.8)
    return (nearness * joints[..., 2:]).sum(axis=1)


def _company(shard: Shard, persons: Ints) -> Floats:
    """Describes how each person meets their neighbours. Hands meet in a handshake, heads in an embrace."""
    everyone = shard.persons
    document, size = owners_of(shard.documents.person_count), everyone.size
    centre = (everyone.box[:, :2] + everyone.box[:, 2:]) / 2
    wrists = everyone.skeleton[:, _WRISTS].astype(np.float32)
    hands = wrists[..., :2] * size[:, None, None] + centre[:, None]
    company = np.zeros((len(persons), _COMPANY_SIZE))
    for step in _NEIGHBOURS:
        other, side = (persons + step).clip(0, max(len(document) - 1, 0)), np.sign(step)
        is_beside = (other == persons + step) & (document[other] == document[persons])
        is_as_near = np.exp(-(np.log(size[other] / size[persons]) ** 2) / 0.15)
        gap = np.linalg.norm(centre[other] - centre[persons], axis=1) / size[persons]
        hand_gaps = np.linalg.norm(hands[persons][:, :, None] - hands[other][:, None], axis=-1)
        both_seen = wrists[persons][:, :, None, 2] * wrists[other][:, None, :, 2]
        faces_them, is_faced = (side * everyone.yaw[persons]).clip(0), (-side * everyone.yaw[other]).clip(0)
        features = [
            *(np.exp(-((gap - usual) ** 2) / width) for usual, width in ((1, 0.5), (2, 0.8), (3.5, 2))),
            (both_seen * np.exp(-((hand_gaps / size[persons, None, None]) ** 2))).max(axis=(1, 2)),
            faces_them,
            np.sqrt(faces_them * is_faced),
            ((side * wrists[persons][..., 0] / 2).clip(0, 1) * wrists[persons][..., 2]).max(axis=1),
        ]
        company = np.maximum(company, (is_beside * is_as_near)[:, None] * np.column_stack(features))
    return company
