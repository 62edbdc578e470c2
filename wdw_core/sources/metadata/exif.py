"""Reads the texts of EXIF, with those that Windows adds to it."""

import re

from PIL import Image
from PIL.ExifTags import IFD, Base

from wdw_core.sources.metadata.camera_labels import without_labels
from wdw_core.sources.metadata.fields import Fields

# Apps keep their settings in the user's comment, so only one that reads like a sentence is taken.
_SENTENCE = re.compile(r"(?!.*[:={_])\S+( +\S+){2,}")


def exif_fields(image: Image.Image) -> Fields:
    exif = Image.Image.getexif(image)  # PNG's own `getexif` would decode the whole picture first.
    return Fields(
        caption=_bytes(exif.get(Base.ImageDescription)).partition(b"\0")[0],
        credit=_bytes(exif.get(Base.Artist)),
        rights=_bytes(exif.get(Base.Copyright)),
    )


def camera_fields(image: Image.Image) -> Fields:
    """These lie in a directory of their own, which may be damaged when the first is not."""
    exif = Image.Image.getexif(image)
    details = exif.get_ifd(IFD.Exif)
    comment = _bytes(details.get(Base.UserComment))
    charset, body = comment[:8], comment[8:]
    if charset.startswith(b"UNICODE"):
        # Writers differ in the order of the bytes.
        text = _utf16(body, big_endian=body[::2].count(0) > body[1::2].count(0))
    else:
        body = body.partition(b"\0")[0]
        text = body.decode("latin-1")
    is_sentence = _SENTENCE.fullmatch(" ".join(text.split()))
    title = (text if charset.startswith(b"UNICODE") else body) if is_sentence else None
    return Fields(taken=_bytes(details.get(Base.DateTimeOriginal)), title=title)


def windows_fields(image: Image.Image) -> Fields:
    """What the Properties dialog writes. Any of three boxes may hold the caption, so the longest is taken."""
    exif = Image.Image.getexif(image)
    title, comment, subject = (
        without_labels(_utf16(_bytes(exif.get(tag))))
        for tag in (Base.XPTitle, Base.XPComment, Base.XPSubject)
    )
    return Fields(caption=max(title, comment, subject, key=len), title=title)


def _bytes(value: object) -> bytes:
    """Pillow decodes a text tag as Latin-1. Some writers give theirs another type."""
    if isinstance(value, tuple) and all(isinstance(byte, int) and 0 <= byte < 256 for byte in value):
        return bytes(value)
    return value.encode("latin-1") if isinstance(value, str) else value if isinstance(value, bytes) else b""


def _utf16(raw: bytes, big_endian: bool = False) -> str:
    text = raw.decode("utf-16-be" if big_endian else "utf-16-le", "ignore")
    return text.partition("\0")[0].lstrip("\ufeff").strip()
