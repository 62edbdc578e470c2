"""The eight ways to rotate and mirror an image, numbered as EXIF orientations.

A photo's *orientation* makes its stored pixels upright. A *turn* is applied after the orientation that the
file itself states, where a sidecar or the faces show that one to be wrong.
"""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # Commands that only query start sooner without Pillow.
    from PIL import Image

NO_TURN = 1
TURNS = range(1, 9)
# Pillow's exif_transpose also rewrites the metadata, and fails on any odd tag.
_TRANSPOSES = {
    2: "FLIP_LEFT_RIGHT",
    3: "ROTATE_180",
    4: "FLIP_TOP_BOTTOM",
    5: "TRANSPOSE",
    6: "ROTATE_270",
    7: "TRANSVERSE",
    8: "ROTATE_90",
}


class TurnedPhoto(NamedTuple):
    """A photo's bytes, with the turn that decoding is to apply."""

    data: bytes
    turn: int = NO_TURN


def as_turned(photo: bytes | TurnedPhoto) -> TurnedPhoto:
    return photo if isinstance(photo, TurnedPhoto) else TurnedPhoto(photo)


def turned(image: "Image.Image", turn: int) -> "Image.Image":
    from PIL import Image

    return image if turn == NO_TURN else image.transpose(Image.Transpose[_TRANSPOSES[turn]])


def turned_size(width: int, height: int, turn: int) -> tuple[int, int]:
    return (height, width) if turn > 4 else (width, height)


@cache
def combined(first: int, second: int) -> int:
    """The one turn that does the same as these two in a row."""
    from PIL import Image

    square = Image.frombytes("L", (2, 2), b"abcd")
    return next(turn for turn in TURNS if turned(square, turn) == turned(turned(square, first), second))


def turn_between(start: int, end: int) -> int:
    """The turn that must follow `start` to give `end`."""
    return next(turn for turn in TURNS if combined(start, turn) == end)
