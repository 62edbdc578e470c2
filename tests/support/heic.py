"""A HEIC of 64 by 96 pixels, grey with a red corner, stored on its side as by a phone."""

import io

import pillow_heif
from PIL import Image
from PIL.ExifTags import Base

RED_CORNER = (8, 8)


def _heic():
    upright, exif, file = Image.new("RGB", (64, 96), "grey"), Image.Exif(), io.BytesIO()
    upright.paste("red", (0, 0, 32, 32))
    exif[Base.Orientation], exif[Base.ImageDescription] = 6, "in HEIC"
    pillow_heif.from_pillow(upright.transpose(Image.Transpose.ROTATE_90)).save(file, exif=exif.tobytes())
    return file.getvalue()


HEIC = _heic()
