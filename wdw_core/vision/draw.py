"""Pictures of results: boxes, skeletons and labels on a photo, and sheets of such pictures."""

import math
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, ImageOps

from wdw_core.vision.decode import decode
from wdw_core.vision.persons import BONES, Box
from wdw_core.vision.turns import TurnedPhoto

_COLOURS = ("#ffd23f", "#4cc9f0", "#ff8fa3", "#80ed99", "#ffa552", "#c8b6ff")
_INK = "#14161a"
_SEEN = 0.5
_OVERSAMPLING = 2  # Pillow draws shapes with jagged edges
_SHEET_CELL = 500
_SHEET_GAP = 8
_TITLE_POINTS, _LONGEST_TITLE = 15, 200


def draw_persons(
    data: bytes | TurnedPhoto,
    people: Sequence[tuple[Box, NDArray[np.float32] | None, str]],
    longest: int = 1000,
) -> Image.Image:
    """The photo at `longest` pixels, with each person's box, skeleton and label in a colour of their own."""
    picture = decode(data, longest)
    scale = longest / max(picture.width, picture.height)
    width, height = (max(1, round(side * scale)) for side in (picture.width, picture.height))
    image = picture.image.resize((width, height), Image.Resampling.LANCZOS)

    layer = Image.new("RGBA", (width * _OVERSAMPLING, height * _OVERSAMPLING))
    pen, scale = ImageDraw.Draw(layer), scale * _OVERSAMPLING
    stroke = max(4, round(max(layer.size) / 320))
    colours = [_COLOURS[index % len(_COLOURS)] for index in range(len(people))]
    boxes = np.reshape([box for box, _, _ in people], (-1, 4)) * scale
    for box, (_, skeleton, _), colour in zip(boxes, people, colours, strict=True):
        if skeleton is not None:
            _draw_skeleton(pen, skeleton * (scale, scale, 1), colour, stroke)
        pen.rounded_rectangle(box.tolist(), 2 * stroke, outline=colour, width=stroke)
    _draw_labels(pen, layer.size, boxes, [label for _, _, label in people], colours, stroke)

    layer = layer.reduce(_OVERSAMPLING)
    image.paste(layer, mask=layer)
    return image


def contact_sheet(pictures: Sequence[Image.Image], columns: int, titles: Sequence[str] = ()) -> Image.Image:
    """Rows of `columns` pictures, with any titles beneath them.

    The pictures of a row share one height, and full rows fill the sheet's width.
    """
    width = min(columns, max(1, len(pictures))) * _SHEET_CELL
    placed, top = [], _SHEET_GAP
    for start in range(0, len(pictures), columns):
        row = pictures[start : start + columns]
        shapes = [min(max(picture.width / picture.height, 0.4), 4) for picture in row]
        height = (width - _SHEET_GAP * (len(row) + 1)) / sum(shapes)
        if start and len(row) < columns:
            height = min(height, _SHEET_CELL)
        left = _SHEET_GAP
        for picture, shape in zip(row, shapes, strict=True):
            size = (math.floor(height * shape), math.floor(height))
            placed.append((ImageOps.pad(picture, size, Image.Resampling.LANCZOS, _INK), (left, top)))
            left += size[0] + _SHEET_GAP
        top += math.floor(height) + _SHEET_GAP + 2 * _TITLE_POINTS * bool(titles)
    sheet = Image.new("RGB", (width, top), _INK)
    for picture, corner in placed:
        sheet.paste(picture, corner)
    for (picture, (left, top)), title in zip(placed, titles, strict=False):
        font, title = _font(_TITLE_POINTS), title[-_LONGEST_TITLE:]
        while len(title) > 2 and font.getlength(title) > picture.width:  # A file's name ends its path.
            title = "…" + title[2:]
        ImageDraw.Draw(sheet).text((left, top + picture.height + _SHEET_GAP // 2), title, "white", font)
    return sheet


def free_place(
    box: NDArray[np.float64], size: tuple[float, float], frame: tuple[int, int], taken: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The rectangle of `size` inside the frame that is nearest to the box and covers none of `taken`.

    Where there is no such place, the one that covers least.
    """
    width, height = size
    rows = np.arange(12) * height * 1.1 + height * 0.15
    tops = np.concatenate([box[1] - height - rows, box[3] + rows])
    lefts = (box[0] + box[2] - width) / 2 + width * np.array([0, -0.3, 0.3, -0.6, 0.6, -1.1, 1.1])
    corners = np.stack(np.meshgrid(lefts, tops), axis=-1).reshape(-1, 2)
    corners = corners.clip(0, np.maximum(0, np.subtract(frame, size)))
    places = np.hstack([corners, corners + size])
    shared = np.minimum(places[:, None, 2:], taken[:, 2:]) - np.maximum(places[:, None, :2], taken[:, :2])
    covered = shared.clip(0).prod(axis=2).sum(axis=1)
    gaps = np.maximum(box[1] - places[:, 3], places[:, 1] - box[3] + height)  # above is better than below
    distances = gaps + np.abs(places[:, 0] + places[:, 2] - box[0] - box[2]) / 4
    return places[np.lexsort((distances, covered))[0]]


def _draw_skeleton(
    pen: ImageDraw.ImageDraw, skeleton: NDArray[np.floating], colour: str, stroke: int
) -> None:
    bones = [skeleton[list(bone), :2].tolist() for bone in BONES if skeleton[list(bone), 2].min() >= _SEEN]
    for ends in bones:
        pen.line(ends, _INK + "80", stroke * 2)
    for ends in bones:
        pen.line(ends, colour, stroke)
        for end in ends:
            pen.circle(end, stroke * 1.4, colour)


def _draw_labels(
    pen: ImageDraw.ImageDraw,
    frame: tuple[int, int],
    boxes: NDArray[np.float64],
    labels: list[str],
    colours: list[str],
    stroke: int,
) -> None:
    points = max(frame) / max(40, 18 * math.sqrt(sum(map(bool, labels))))
    taken, plates = boxes, []
    for box, label, colour in zip(boxes, labels, colours, strict=True):
        if not (label := " ".join(label.split())):
            continue
        font = _font(round(points) or 1)
        if (excess := font.getlength(label) / frame[0] / 0.9) > 1:
            font = _font(math.floor(points / excess) or 1)
        place = free_place(box, (font.getlength(label) + font.size, font.size * 1.5), frame, taken)
        taken = np.vstack([taken, place])
        middle = (place[:2] + place[2:]) / 2
        pen.line([middle.tolist(), middle.clip(box[:2], box[2:]).tolist()], colour, stroke)
        plates.append((place.tolist(), middle.tolist(), label, font, colour))
    for place, middle, label, font, colour in plates:  # last, so that no line crosses a label
        pen.rounded_rectangle(place, font.size / 3, colour)
        pen.text(middle, label, _INK, font, anchor="mm")


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    # Pillow's own font lacks most accents. Found without importing Matplotlib, which is slow.
    path = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans-Bold.ttf")
    return ImageFont.truetype(str(path), size)
