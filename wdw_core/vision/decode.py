"""Decodes a photo's bytes to upright 8-bit RGB."""

import math
import warnings
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from wdw_core.errors import Reason, UnusableError
from wdw_core.vision.formats import FORMATS, open_photo, orientation_of
from wdw_core.vision.turns import NO_TURN, TurnedPhoto, as_turned, turned, turned_size

MAX_PIXELS = 160_000_000  # medium-format cameras reach 151 million
_JPEG_START, _JPEG_END, _HUFFMAN_TABLE, _SCAN = b"\xff\xd8", b"\xff\xd9", b"\xff\xc4", b"\xff\xda"
_FILLERS = b"", bytes(range(255))  # no 0xFF, which would start a marker


@dataclass(frozen=True)
class Picture:
    """An upright RGB image, perhaps reduced, and the size of the whole photo."""

    image: Image.Image
    width: int
    height: int

    @property
    def pixels(self) -> NDArray[np.uint8]:
        return np.asarray(self.image)

    def turned(self, turn: int) -> "Picture":
        return Picture(turned(self.image, turn), *turned_size(self.width, self.height, turn))


def decode(photo: bytes | TurnedPhoto, longest: int | None = None) -> Picture:
    """The photo, shrunk where needed so that no side exceeds `longest`."""
    picture = decode_at_least(photo, longest)
    if longest:
        picture.image.thumbnail((longest, longest), Image.Resampling.LANCZOS)
    return picture


def decode_at_least(photo: bytes | TurnedPhoto, longest: int | None) -> Picture:
    """The photo, reduced by a whole factor as far as keeps `longest` pixels on its longer side."""
    data, turn = as_turned(photo)
    try:
        # Pillow warns of damaged metadata, which does the pixels no harm, and of sizes below our limit.
        with warnings.catch_warnings(action="ignore"):
            return _read_whole(data, longest).turned(turn)
    except UnusableError:
        raise
    except Image.DecompressionBombError as error:
        detail = f"more than the limit of {MAX_PIXELS // 10**6} megapixels"
        raise UnusableError(Reason.PHOTO_TOO_LARGE, detail) from error
    except UnidentifiedImageError as error:
        detail = f"damaged, or none of {', '.join(FORMATS)}" if data else "the file is empty"
        raise UnusableError(Reason.UNREADABLE_PHOTO, detail) from error
    except Exception as error:  # each of Pillow's decoders has its own kinds
        raise UnusableError(Reason.UNREADABLE_PHOTO, f"damaged or cut short: {error}") from error


def _read_whole(data: bytes, longest: int | None) -> Picture:
    """Also reads a JPEG that lacks only its end marker, but none that lacks pixels."""
    try:
        return _read(open_photo(data), longest)
    except OSError:
        # A progressive JPEG that stops in a Huffman table lacks the scan that follows it.
        if data.startswith(_JPEG_START) and data.rfind(_HUFFMAN_TABLE) < data.rfind(_SCAN):
            # Given an end marker, libjpeg fills in whatever is missing. If nothing is, then it ignores any
            # bytes before the marker, so two different fillers give one picture.
            with suppress(OSError):
                one, other = (_read(open_photo(data + filler + _JPEG_END), None) for filler in _FILLERS)
                if one.image.tobytes() == other.image.tobytes():
                    return _read(open_photo(data + _JPEG_END), longest)
        raise


def _read(image: Image.Image, longest: int | None) -> Picture:
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise Image.DecompressionBombError
    longest = min(longest or max(width, height), max(width, height))
    share = longest / max(width, height)
    image.draft("RGB", (math.ceil(width * share), math.ceil(height * share)))
    image.load()
    # The readers of these two formats have already turned the pixels.
    orientation = NO_TURN if image.format in ("TIFF", "HEIF") else orientation_of(image)
    image = _as_rgb(image)
    if (factor := max(image.size) // longest) > 1:
        image = image.reduce(factor)
    return Picture(image, width, height).turned(orientation)


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip deep greys at 255. Files seldom say how many bits they use, so ask the pixels.
        grey = np.nan_to_num(np.array(image, np.float32), copy=False, posinf=0).clip(0)
        grey *= 255 / (grey.max() or 1)
        image = Image.fromarray(grey.astype(np.uint8))
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    return image if image.mode == "RGB" else image.convert("RGB")
