"""Finds the commonest arm poses among the persons that match."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wdw_core.ingest.photos import Frame
from wdw_core.store.queries.selection import Selection
from wdw_core.vision.persons import JOINTS
from wdw_core.workspace.rows import Row

SEEN = 0.5
"""A joint that is less surely seen counts as hidden."""
_SAMPLE = 80
_LEAST_SHARE = 0.05
_ALIKE = 0.6  # of a face's height, on average over the elbows and wrists
_SHOULDERS = [JOINTS.index(f"{side}_shoulder") for side in ("left", "right")]
_ARMS = [JOINTS.index(f"{side}_{part}") for part in ("elbow", "wrist") for side in ("left", "right")]
_HANGING = np.array([[1, 1.3], [-1, 1.3], [1, 2.5], [-1, 2.5]])  # the assumed places of hidden arms


@dataclass(frozen=True)
class TypicalPose:
    example: Row
    frame: Frame
    share: float
    """The pose's share of the sampled persons who have an arm in view."""


def typical_poses(selection: Selection, most: int = 4) -> list[TypicalPose]:
    """Clusters greedily: takes the pose with the most close neighbours, removes those, and repeats."""
    # Ids are hashes, so the first are a fair sample; they also lie together in the files.
    sample = selection.rows(
        f"""SELECT photo_id, person, x0, y0, x1, y1, name FROM hits WHERE confidence >= 0.5
            ORDER BY photo_id, person LIMIT {_SAMPLE}"""
    )
    found = selection.catalog.photos.frames({row["photo_id"] for row in sample}, with_skeletons=True)
    framed = [row for row in sample if row["photo_id"] in found]
    posed = [(row, arms) for row in framed if (arms := _arms(row, found[row["photo_id"]])) is not None]
    if not posed:
        return []
    places = np.stack([arms for _, arms in posed])
    distances = np.linalg.norm(places[:, None] - places, axis=3).mean(axis=2)
    poses: list[TypicalPose] = []
    remaining = np.ones(len(posed), bool)
    while remaining.any() and len(poses) < most:
        density = ((1 - distances / _ALIKE).clip(0) * remaining).sum(axis=1) * remaining
        centre = int(density.argmax())
        members = remaining & (distances[centre] < _ALIKE)
        example = posed[centre][0]
        poses.append(TypicalPose(example, found[example["photo_id"]], float(members.mean())))
        remaining &= ~members
    poses.sort(key=lambda pose: -pose.share)
    return poses[:1] + [pose for pose in poses[1:] if pose.share >= _LEAST_SHARE]


def _arms(row: Row, frame: Frame) -> NDArray[np.float64] | None:
    """Returns the elbows and wrists as (4, 2) offsets from between the shoulders, in face heights."""
    skeleton = frame.skeleton_of(row)
    if skeleton is None or not (is_seen := skeleton[_ARMS, 2:] >= SEEN)[:2].any():
        return None
    places = (skeleton[_ARMS, :2] - skeleton[_SHOULDERS, :2].mean(axis=0)) / max(row["y1"] - row["y0"], 1)
    return np.where(is_seen, places, _HANGING)
