"""The geometry of the SVG figures: which part of a photo shows, and what is drawn over it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wdw_core.ingest.photos import Frame
from wdw_core.store.drawing import label_of
from wdw_core.store.queries import Catalog
from wdw_core.store.queries.poses import SEEN
from wdw_core.vision.draw import free_place
from wdw_core.vision.persons import BONES
from wdw_core.workspace.rows import Row, box_of

SMALL, LARGE = 640, 1600
"""The longer sides of the previews."""
_LONGEST_LABEL = 44

Rectangle = tuple[float, float, float, float]
"""x, y, width, height"""


@dataclass(frozen=True)
class NameTag:
    text: str
    plate: Rectangle
    font_size: float
    leader: str
    """A path from the plate to its face."""


@dataclass(frozen=True)
class Mark:
    person: int
    box: Rectangle
    bones: str
    label: NameTag | None = None


@dataclass(frozen=True)
class Figure:
    source: str
    frame: Frame
    view: Rectangle
    marks: Sequence[Mark] = ()


def whole(source: str, frame: Frame, persons: Sequence[Row]) -> Figure:
    size = (frame.width, frame.height)
    taken = np.reshape([box_of(row) for row in persons], (-1, 4)).astype(float)
    font_size = max(size) / max(40, 18 * math.sqrt(sum(bool(label_of(row)) for row in persons)))
    marks = []
    for row in persons:
        label = None
        if text := label_of(row):
            text = text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
            ems = _width_in_ems(text) + 1
            points, box = min(font_size, frame.width / ems), np.array(box_of(row))
            place = free_place(box, (points * ems, points * 1.55), size, taken)
            taken, middle = np.vstack([taken, place]), (place[:2] + place[2:]) / 2
            label = NameTag(text, _rectangle(*place), points, _line([middle, middle.clip(box[:2], box[2:])]))
        marks.append(_mark(row, frame, label))
    return Figure(source, frame, (0, 0, *size), marks)


def tile(frame: Frame, row: Row) -> Figure:
    """Returns the largest 4:3 view of the photo around the person, or its middle if it shows no face."""
    width = min(frame.width, frame.height * 4 / 3)
    if row["person"] is None:
        middle = {"x0": 0, "y0": 0, "x1": frame.width, "y1": frame.height}
        return _around(row | middle, frame, width, width * 3 / 4, 0.5, 300)
    return _around(row, frame, width, width * 3 / 4, 0.38, 300, [_mark(row, frame)])


def face(frame: Frame, row: Row) -> Figure:
    side = min(1.6 * max(row["x1"] - row["x0"], row["y1"] - row["y0"], 1), frame.width, frame.height)
    return _around(row, frame, side, side, 0.52, 100)


def upper_body(frame: Frame, row: Row) -> Figure:
    side = min(6 * max(row["y1"] - row["y0"], 1), frame.width, frame.height)
    return _around(row, frame, side, side, 0.3, 260, [_mark(row, frame)])


def with_figures(
    catalog: Catalog, rows: Sequence[Row], draw: Callable[[Frame, Row], Figure]
) -> list[tuple[Row, Figure]]:
    found = catalog.photos.frames({row["photo_id"] for row in rows})
    return [(row, draw(found[row["photo_id"]], row)) for row in rows if row["photo_id"] in found]


def preview_address(photo_id: str, size: int) -> str:
    return f"/preview/{size}/{photo_id}"


def _around(
    row: Row,
    frame: Frame,
    width: float,
    height: float,
    eye_level: float,
    screen_width: int,
    marks: Sequence[Mark] = (),
) -> Figure:
    """Returns a view with the face at `eye_level` of its height, sharp at `screen_width` pixels."""
    x = min(max((row["x0"] + row["x1"] - width) / 2, 0), frame.width - width)
    y = min(max((row["y0"] + row["y1"]) / 2 - height * eye_level, 0), frame.height - height)
    longest = max(frame.width, frame.height)
    size = SMALL if longest <= SMALL or width * SMALL / longest >= screen_width else LARGE
    return Figure(preview_address(row["photo_id"], size), frame, (x, y, width, height), marks)


def _mark(row: Row, frame: Frame, label: NameTag | None = None) -> Mark:
    skeleton = frame.skeleton_of(row)
    bones = [] if skeleton is None else [skeleton[list(bone)] for bone in BONES]
    path = "".join(_line(ends[:, :2]) for ends in bones if ends[:, 2].min() >= SEEN)
    return Mark(row["person"], _rectangle(*box_of(row)), path, label)


def _line(ends: Sequence[NDArray[np.floating]] | NDArray[np.floating]) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in ends)


def _rectangle(x0: float, y0: float, x1: float, y1: float) -> Rectangle:
    return x0, y0, x1 - x0, y1 - y0


def _width_in_ems(text: str) -> float:
    """Estimates the width, as the browser picks the font. The SVG then fits the text to the estimate."""
    return sum(
        0.3 if letter in " .,:'ijlft" else 1 if letter > "\u2e7f" else 0.74 if letter.isupper() else 0.58
        for letter in text
    )
