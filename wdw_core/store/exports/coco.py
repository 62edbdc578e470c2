"""COCO's keypoint format: an image for each photo file, an annotation for each person."""

import json
import shutil
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

from wdw_core.ingest.photos import Frame
from wdw_core.store.exports.batches import PhotoFile
from wdw_core.store.queries.poses import SEEN
from wdw_core.vision.persons import BONES, JOINTS
from wdw_core.vision.turns import NO_TURN
from wdw_core.workspace.rows import Row, box_of

_PAIRED = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
KEYPOINTS = ["nose", *(f"{side}_{part}" for part in _PAIRED for side in ("left", "right"))]
_NUMBERS = {joint: KEYPOINTS.index(name) + 1 for joint, name in enumerate(JOINTS) if name in KEYPOINTS}
_BONES = [[_NUMBERS[start], _NUMBERS[end]] for start, end in BONES if {start, end} <= _NUMBERS.keys()]
_PERSON = {"id": 1, "name": "person", "supercategory": "person", "keypoints": KEYPOINTS, "skeleton": _BONES}
_HEAD = {"info": {"description": "Who's Doing What"}, "licenses": [], "categories": [_PERSON]}
_OF_IMAGE = ("file_name", "photo_id", "source", "caption", "credit", "rights")
_OF_PERSON = (
    *("person", "name", "name_id", "outside_id", "verb", "verb_class", "confidence", "labelled_by"),
    *("action", "action_confidence"),
)
_VISIBLE = 2


def write_coco(path: Path, photos: Iterable[PhotoFile]) -> None:
    """Buffers the annotations in a temporary file while it writes the images, to keep memory bounded."""
    numbers = count(1)
    with path.open("w", encoding="ascii") as file, TemporaryFile("w+", dir=path.parent) as annotations:
        file.write(json.dumps(_HEAD).removesuffix("}") + ', "images": [')
        for image_id, photo in enumerate(photos, 1):
            image = {"id": image_id, "width": photo.frame.width, "height": photo.frame.height}
            if photo.frame.turn != NO_TURN:
                image["turn"] = photo.frame.turn
            file.write(_item(image | {key: photo.first[key] for key in _OF_IMAGE}))
            for row in (row for row in photo.persons if row["person"] is not None):
                ids = {"id": next(numbers), "image_id": image_id}
                annotations.write(_item(ids | _person(row, photo.frame)))
        file.write('\n], "annotations": [')
        annotations.seek(0)
        shutil.copyfileobj(annotations, file)
        file.write("\n]}\n")


def _item(item: Row) -> str:
    return ("\n" if item["id"] == 1 else ",\n") + json.dumps(item)


def _person(row: Row, frame: Frame) -> Row:
    x0, y0, x1, y1 = box_of(row)
    skeleton = frame.skeleton_of(row)
    joints = () if skeleton is None else zip(JOINTS, skeleton.tolist(), strict=True)
    seen = {name: [round(x, 1), round(y, 1), _VISIBLE] for name, (x, y, sure) in joints if sure >= SEEN}
    return {
        "category_id": _PERSON["id"],
        "bbox": [round(value, 2) for value in (x0, y0, x1 - x0, y1 - y0)],
        "area": round((x1 - x0) * (y1 - y0), 2),
        "iscrowd": 0,
        "keypoints": [value for name in KEYPOINTS for value in seen.get(name, [0, 0, 0])],
        "num_keypoints": sum(name in seen for name in KEYPOINTS),
    } | {key: row[key] for key in _OF_PERSON}
