"""Multi-scale face detection: scans a photo at several sizes and merges the detections."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wdw_core.vision.crops import FloatArray, Pixels, Pyramid
from wdw_core.vision.tiles import OVERLAP, tile_ranges

# The (n,) scores of a detector's candidates, and their (n, 2 + points, 2) corners and points.
Proposals = tuple[FloatArray, FloatArray]

_CLOSEST, _CLOSEST_BESIDE_A_SUBJECT = 1280, 448
_FAR, _FAR_MARGIN = 64, 32
_CROWD, _LIKELY = 3, 0.5  # a crowd is at least this many small faces with at least this score
_SIZE_STEP = 160  # Scan sizes step by this, so that tiles fill them and few new input sizes occur.


@dataclass(frozen=True)
class Face:
    """A detection, in pixels of the full-size photo."""

    box: FloatArray
    """x0, y0, x1, y1 from forehead to chin; it may reach outside the photo."""
    score: float
    points: FloatArray
    """(n, 2). First the eye on the picture's left, the other eye and the tip of the nose."""

    @property
    def centre(self) -> FloatArray:
        return (self.box[:2] + self.box[2:]) / 2

    @property
    def height(self) -> float:
        return float(self.box[3] - self.box[1])


class Detector(ABC):
    """Scans a photo at the few sizes that its own size and its faces call for."""

    overview: int
    """The longer side of the first scan, which finds the faces of an ordinary portrait or group."""
    findable: int
    """A large photo is also scanned at a size that leaves a 100-pixel face this many pixels."""
    small_face: int
    """A candidate of fewer pixels hints at more faces, too small for that scan."""
    tile: int | None = None
    """The side of the only input that the detector takes, if it does not take any."""
    min_score: float
    sure_score: float
    upright_score: float
    """A face on its side, or upside down, hardly ever has this score."""
    turn_margin: float
    """By how much turning a photo must raise its best score."""

    @abstractmethod
    def detect(self, image: Pixels) -> Proposals:
        """Every candidate in one image, down to mere hints below `min_score`."""

    def checked(self, photo: Pyramid, face: Face) -> Face | None:
        """Checks a detection in a crop of its own. Returns the refined face, or None for a false one."""
        return face

    def find(self, photo: Pyramid) -> list[Face]:
        scores, places = _joined(self._scans(photo))
        faces = merge(scores[scores >= self.min_score], places[scores >= self.min_score])
        return [found for face in faces if (found := self.checked(photo, face))]

    def _scans(self, photo: Pyramid) -> Iterator[Proposals]:
        size: float = self.overview
        yield (found := self.scan(photo, size))
        detail = photo.longest * self.findable / 100
        subject = (
            _heights(found, size / photo.longest)[found[0] >= self.sure_score] >= self.small_face
        ).any()
        if subject:
            # The photo has a subject, so its smallest faces are worth less time.
            detail, closest = 0.6 * detail, _CLOSEST_BESIDE_A_SUBJECT
        else:
            closest = _CLOSEST
            yield self.scan(photo, _FAR, _FAR_MARGIN)  # one face may fill the frame
        if detail > 1.25 * size:
            size = min(OVERLAP + _SIZE_STEP * round((detail - OVERLAP) / _SIZE_STEP), _CLOSEST)
            yield (found := self.scan(photo, size))
        closest = min(closest, photo.longest)
        while 1.4 * size < closest:
            small = _heights(found, size / photo.longest) < self.small_face
            if size > _CLOSEST_BESIDE_A_SUBJECT:  # a large scan always has some faint hints
                small &= found[0] >= _LIKELY
            if not small.any():
                break
            scores, places = found[0][small], found[1][small]
            # In a crowd, the faces that leave no hint may be anywhere.
            likely = scores >= _LIKELY
            crowd = not subject and len(merge(scores[likely], places[likely])) >= _CROWD
            size = min(2 * size - OVERLAP, closest)
            yield (found := self.scan(photo, size, around=None if crowd else places[:, :2].mean(axis=1)))

    def scan(
        self, photo: Pyramid, longest: float, margin: int = 0, around: FloatArray | None = None
    ) -> Proposals:
        """The candidates in the photo resized to `longest`, with a black margin around it.

        Given (n, 2) places to look `around`, only the part that holds them is scanned.
        """
        full = np.array([photo.width, photo.height])
        width, height = np.maximum(1, np.round(full * longest / photo.longest)).astype(int).tolist()
        image, zoom = photo.resized(width, height), (width, height) / full
        if margin:
            image = np.pad(image, [(margin, margin), (margin, margin), (0, 0)])
        hints = None if around is None else around * zoom + margin
        scores, places = _joined(self._detect_in_tiles(image, hints))
        places = (places - margin) / zoom
        centres = places[:, :2].mean(axis=1)
        real = ((centres > 0) & (centres < full) & (places[:, 1] > places[:, 0])).all(axis=1)
        return scores[real], places[real]

    def _detect_in_tiles(self, image: Pixels, around: FloatArray | None) -> Iterator[Proposals]:
        xs, ys = (None, None) if around is None else around.T
        for across, down in itertools.product(
            tile_ranges(image.shape[1], self.tile, xs), tile_ranges(image.shape[0], self.tile, ys)
        ):
            if around is not None and not (across.holds(around[:, 0]) & down.holds(around[:, 1])).any():
                continue
            part = image[down.start : down.start + down.length, across.start : across.start + across.length]
            canvas = np.zeros((down.length, across.length, 3), np.uint8)
            canvas[: part.shape[0], : part.shape[1]] = part
            scores, places = self.detect(canvas)
            places = places + np.array([across.start, down.start])
            x, y = places[:, :2].mean(axis=1).T
            own = across.holds(x) & down.holds(y)
            yield scores[own], places[own]


def _joined(parts: Iterator[Proposals]) -> Proposals:
    scores, places = zip(*parts, strict=True)
    return np.concatenate(scores), np.concatenate(places)


def _heights(candidates: Proposals, scale: float) -> FloatArray:
    return np.ptp(candidates[1][:, :2, 1], axis=1) * scale


def merge(scores: FloatArray, places: FloatArray) -> list[Face]:
    """Weighted non-maximum suppression: each face is the mean of the boxes that overlap the best one."""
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
