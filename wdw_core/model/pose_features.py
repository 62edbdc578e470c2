"""The default method's pose features, which are much the same for an action and its mirror image."""

import numpy as np

from wdw_core.model.arrays import Floats, Ints, widened
from wdw_core.model.shard import Shard
from wdw_core.vision.persons import JOINTS

_ELBOWS, _WRISTS = (
    [JOINTS.index(f"{side}_{part}") for side in ("left", "right")] for part in ("elbow", "wrist")
)
# Places of a joint, in face sizes: outward from the face on its own side, and down.
_OUTWARD, _DOWN = np.arange(-1.5, 3.1, 0.9).astype(np.float32), np.arange(-1.2, 3.7, 0.8).astype(np.float32)
_NEIGHBOURS = (-2, -1, 1, 2)
_COMPANY_SIZE = 7
_BESIDE_THE_NETWORK = 0.3
"""The weight of the arms, and of the company, beside the pose network's own features."""
_LEAST_VARIANCE = 0.05
"""In a crawl of portraits the company never varies, and would then outweigh all else in a group."""


def pose_features(shard: Shard, persons: Ints) -> Floats:
    """(persons, d): the network's features, the arms and the company. Each person needs a skeleton."""
    skeletons = _skeletons(shard, persons)
    arms = [_joint_places(skeletons[:, joints]) for joints in (_WRISTS, _ELBOWS)]
    network = shard.persons.pose[persons] * shard.persons.pose_step[persons, None]
    return np.hstack([network, *arms, _company(shard, persons)], dtype=np.float32)


def feature_scales(features: Floats) -> Floats:
    """Evens out the features within each of the three kinds, and weighs the kinds."""
    kinds = np.split(features.var(axis=0), [-2 * len(_OUTWARD) * len(_DOWN) - _COMPANY_SIZE, -_COMPANY_SIZE])
    weights = (1, _BESIDE_THE_NETWORK, _BESIDE_THE_NETWORK)
    spreads = (np.sqrt(np.maximum(len(kind) * (kind + kind.mean()), _LEAST_VARIANCE)) for kind in kinds)
    return np.concatenate([weight / spread for weight, spread in zip(weights, spreads, strict=True)])


def _joint_places(joints: Floats) -> Floats:
    """(persons, left and right, 3) -> soft counts at each place. An unseen joint counts nowhere."""
    outward = np.exp(-((joints[..., :1] * np.array([[1], [-1]], np.float32) - _OUTWARD) ** 2) / 0.8)
    down = np.exp(-((joints[..., 1:2] - _DOWN) ** 2) / 0.8) * joints[..., 2:]
    return (down.swapaxes(1, 2) @ outward).reshape(len(joints), len(_DOWN) * len(_OUTWARD))


def _skeletons(shard: Shard, persons: Ints) -> Floats:
    skeletons = shard.persons.skeleton[persons]
    return widened(skeletons.reshape(len(persons), len(JOINTS) * 3)).reshape(skeletons.shape)


def _company(shard: Shard, persons: Ints) -> Floats:
    """Describes how each person meets their neighbours. Hands meet in a handshake, heads in an embrace."""
    everyone, document = shard.persons, shard.document_of_person
    others: Ints = persons[:, None] + _NEIGHBOURS
    is_beside = (others >= 0) & (others < len(document))
    rows, steps = np.nonzero(is_beside & (document.take(others, mode="clip") == document[persons, None]))
    one, other = both = np.array([persons[rows], others[rows, steps]])
    side, size, boxes = np.sign(other - one), everyone.size[both], everyone.box[both]
    centre = (boxes[..., :2] + boxes[..., 2:]) / 2
    wrists = everyone.skeleton[both[..., None], _WRISTS].astype(np.float32)
    hands = wrists[..., :2] * size[..., None, None] + centre[:, :, None]
    gap = np.linalg.norm(centre[1] - centre[0], axis=1) / size[0]
    hand_gaps = np.linalg.norm(hands[0][:, :, None] - hands[1][:, None], axis=-1)
    both_seen = wrists[0][:, :, None, 2] * wrists[1][:, None, :, 2]
    faces_them, is_faced = (side * everyone.yaw[one]).clip(0), (-side * everyone.yaw[other]).clip(0)
    features = [
        *(np.exp(-((gap - usual) ** 2) / width) for usual, width in ((1, 0.5), (2, 0.8), (3.5, 2))),
        (both_seen * np.exp(-((hand_gaps / size[0, :, None, None]) ** 2))).max(axis=(1, 2)),
        faces_them,
        np.sqrt(faces_them * is_faced),
        ((side[:, None] * wrists[0][..., 0] / 2).clip(0, 1) * wrists[0][..., 2]).max(axis=1),
    ]
    company = np.zeros((len(_NEIGHBOURS), len(persons), _COMPANY_SIZE), np.float32)
    is_as_near = np.exp(-(np.log(size[1] / size[0]) ** 2) / 0.15)
    company[steps, rows] = is_as_near[:, None] * np.column_stack(features)
    return company.max(axis=0)
