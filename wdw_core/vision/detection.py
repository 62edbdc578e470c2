"""Finding faces of every size with a detector that knows only some sizes."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wdw_core.vision.crops import Floats, Pixels, Pyramid

_GRID = 32  # both detectors halve their input five times


@dataclass(frozen=True)
class Face:
    """A detection, in pixels of the full-size photo."""

    box: Floats
    """x0, y0, x1, y1 from forehead to chin; it may reach outside the photo."""
    score: float
    points: Floats
    """(n, 2). First the eye on the picture's left, the other eye and the tip of the nose."""

    @property
    def centre(self) -> Floats:
        return (self.box[:2] + self.box[2:]) / 2

    @property
    def height(self) -> float:
        return float(self.box[3] - self.box[1])


# An image -> the (n,) scores and (n, 2 + points, 2) corners and points of its candidates.
Detector = Callable[[Pixels], tuple[Floats, Floats]]


def scan(photo: Pyramid, detect: Detector, longest: float, margin: int = 0) -> tuple[Floats, Floats]:
    """A detector's candidates in the photo resized to `longest`, with a black margin around it."""
    full = np.array([photo.width, photo.height])
    width, height = np.maximum(1, np.round(full * longest / photo.longest)).astype(int).tolist()
    rows, columns = (math.ceil((side + 2 * margin) / _GRID) * _GRID for side in (height, width))
    canvas = np.zeros((rows, columns, 3), np.uint8)
    canvas[margin : margin + height, margin : margin + width] = photo.resized(width, height)
    scores, places = detect(canvas)
    return scores, (places - margin) * (full / (width, height))


def merge(*scans: tuple[Floats, Floats]) -> list[Face]:
    """One face for each heap of candidates: the weighted mean of those most like its best."""
    scores, places = (np.concatenate(part) for part in zip(*scans, strict=True))
    order = np.argsort(-scores, kind="stable")
    scores, places = scores[order], places[order]
    faces = []
    while len(scores):
        areas = (places[:, 1] - places[:, 0]).prod(axis=1)
        shared = np.minimum(places[:, 1], places[0, 1]) - np.maximum(places[:, 0], places[0, 0])
        overlap = shared.clip(0).prod(axis=1)
        alike = overlap > 0.5 * (areas + areas[0] - overlap)
        same = overlap > 0.5 * np.minimum(areas, areas[0])
        alike[0] = same[0] = True
        mean = np.tensordot(scores[alike] / scores[alike].sum(), places[alike], 1)
        faces.append(Face(mean[:2].ravel(), float(scores[0]), mean[2:]))
        scores, places = scores[~same], places[~same]
    return faces
