"""Decodes a photo's bytes to upright 8-bit RGB."""

import io
import math
import struct
import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import Base

from wdw_core.errors import Reason, UnusableError

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "GIF")
MAX_PIXELS = 160_000_000  # medium-format cameras reach 151 million

# By EXIF orientation. Pillow's exif_transpose also rewrites the metadata, and fails on any odd tag.
_QUARTER_TURNS = {
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_TURNS = _QUARTER_TURNS | {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
}


@dataclass(frozen=True)
class Picture:
    """An upright RGB image, perhaps reduced, and the size of the whole photo."""

    image: Image.Image
    width: int
    height: int

    @property
    def pixels(self) -> NDArray[np.uint8]:
        return np.asarray(self.image)


def decode(data: bytes, longest: int | None = None) -> Picture:
    """The photo, shrunk where needed so that no side exceeds `longest`."""
    picture = decode_at_least(data, longest)
    if longest:
        picture.image.thumbnail((longest, longest), Image.Resampling.LANCZOS)
    return picture


def decode_at_least(data: bytes, longest: int | None) -> Picture:
    """The photo, reduced by a whole factor as far as keeps `longest` pixels on its longer side."""
    try:
        # Pillow warns of damaged metadata, which does the pixels no harm, and of sizes below our limit.
        with warnings.catch_warnings(action="ignore"):
            return _read(Image.open(io.BytesIO(data), formats=FORMATS), longest)
    except Image.DecompressionBombError as error:
        detail = f"more than the limit of {MAX_PIXELS // 10**6} megapixels"
        raise UnusableError(Reason.PHOTO_TOO_LARGE, detail) from error
    except UnidentifiedImageError as error:
        detail = f"damaged, or none of {', '.join(FORMATS)}" if data else "the file is empty"
        raise UnusableError(Reason.UNREADABLE_PHOTO, detail) from error
    except Exception as error:  # each of Pillow's decoders has its own kinds
        raise UnusableError(Reason.UNREADABLE_PHOTO, f"damaged or cut short: {error}") from error


def _read(image: Image.Image, longest: int | None) -> Picture:
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise Image.DecompressionBombError
    longest = min(longest or max(width, height), max(width, height))
    share = longest / max(width, height)
    image.draft("RGB", (math.ceil(width * share), math.ceil(height * share)))
    image.load()
    orientation = orientation_of(image)  # after loading, as Pillow turns a TIFF itself and then drops the tag
    image = _as_rgb(image)
    if (factor := max(image.size) // longest) > 1:
        image = image.reduce(factor)
    if orientation in _QUARTER_TURNS:
        width, height = height, width
    return Picture(image.transpose(_TURNS[orientation]) if orientation in _TURNS else image, width, height)


def orientation_of(image: Image.Image) -> int:
    try:
        return image.getexif().get(Base.Orientation, 1)
    except (SyntaxError, ValueError, struct.error):  # damaged metadata is no reason to lose the photo
        return 1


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
