"""Rows of the workspace's tables: made from the library's records, and compared by their boxes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wdw_core.captions.pairs import Pair, Reading
from wdw_core.keys import key_of
from wdw_core.sources.entries import Entry
from wdw_core.vision.persons import Box, Person, SeenPhoto

Row = dict[str, Any]
BOX = ("x0", "y0", "x1", "y1")
_LEAST_OVERLAP = 0.3  # Two face models draw one face's box rather differently.


def entry_row(entry: Entry, source: str, encoding: str | None = None) -> Row:
    """The `file_id` changes with anything that changes what is read from the file, so it is read again."""
    pairs = None if entry.pairs is None else [_pair_row(pair) for pair in entry.pairs]
    file_id = key_of(entry.location, entry.stamp, *filter(None, (entry.sidecars, encoding)))
    return vars(entry) | {"source": source, "pairs": pairs, "file_id": file_id, "encoding": encoding}


def reading_row(reading: Reading) -> Row:
    return vars(reading) | {"pairs": [_pair_row(pair) for pair in reading.pairs]}


def photo_row(seen: SeenPhoto) -> Row:
    return vars(seen) | {"persons": [_person_row(person) for person in seen.persons]}


def box_of(row: Row) -> Box:
    return row["x0"], row["y0"], row["x1"], row["y1"]


def overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    shared = max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
    return shared / max((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared, 1e-9)


def overlapping(box: Box, boxes: Sequence[Box]) -> int | None:
    """The place in `boxes` of the same face, if it is there."""
    overlaps = [overlap(box, other) for other in boxes]
    return overlaps.index(max(overlaps)) if max(overlaps, default=0) >= _LEAST_OVERLAP else None


def names_beside(box: Box, annotations: Sequence[Row]) -> list[str]:
    """The names and mentions that a photo's annotations give to its other faces."""
    own = overlapping(box, [box_of(row) for row in annotations])
    others = [row for row in annotations if own is None or row["person"] != annotations[own]["person"]]
    return sorted({row[key] for row in others for key in ("name", "mention")} - {None})


def skeleton_in_pixels(person: Row) -> NDArray[np.float32] | None:
    if person["skeleton"] is None:
        return None
    skeleton = np.array(person["skeleton"], np.float32).reshape(-1, 3)
    centre, size = _frame(box_of(person))
    skeleton[:, :2] = skeleton[:, :2] * size + centre
    return skeleton


def _pair_row(pair: Pair) -> Row:
    return vars(pair) | {"position": None if pair.position is None else str(pair.position)}


def _person_row(person: Person) -> Row:
    # Joints are stored in face sizes from the face's centre, so float16 is enough in a photo of any size.
    skeleton = person.skeleton
    if skeleton is not None:
        centre, size = _frame(person.box)
        skeleton = np.column_stack([(skeleton[:, :2] - centre) / size, skeleton[:, 2]])
    vectors = {"face": person.face, "skeleton": skeleton, "pose": person.pose}
    halves = {
        name: vector.astype(np.float16).ravel() for name, vector in vectors.items() if vector is not None
    }
    return vars(person) | dict(zip(BOX, person.box, strict=True)) | halves


def _frame(box: Box) -> tuple[NDArray[np.float64], float]:
    x0, y0, x1, y1 = box
    return np.array([x0 + x1, y0 + y1]) / 2, max(x1 - x0, y1 - y0, 1)
