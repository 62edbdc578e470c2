"""Opens a photo's bytes with Pillow. The content decides the format, and no file name is asked."""

import io
import re
import struct
from contextlib import suppress

from PIL import Image, ImageFile, PngImagePlugin, TiffImagePlugin
from PIL.ExifTags import Base
from pillow_heif import register_heif_opener

from wdw_core.errors import Reason, UnusableError
from wdw_core.vision.png_metadata import png_metadata
from wdw_core.vision.turns import NO_TURN, TURNS

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP")
"""Pillow's names. Its JPEG reader also opens MPO."""
CAMERA_RAW = "camera raw is not read; export it as JPEG"
HEAD_BYTES = 32

# The starts of Canon's CR2, CR3 and CRW, and of Fujifilm's, Olympus's, Panasonic's, Sigma's and Minolta's.
_RAW_START = re.compile(
    rb"II\*\0.{4}CR\x02|.{4}ftypcrx |II.{4}HEAPCCDR|FUJIFILMCCD-RAW|IIR[OS]|MMOR|IIU\0|FOVb|\0MRM", re.S
)
_JPEG_XL_OR_2000_OR_PHOTOSHOP = re.compile(rb"\xff\x0a|\0\0\0\x0c(JXL |jP  )|\xff\x4f\xff\x51|8BPS")
_SENSOR_DATA = (32803, 34892)  # TIFF's photometric interpretations "colour filter array" and "linear raw"
_MOST_SUBIMAGES = 8

register_heif_opener(decode_threads=1, thumbnails=False, depth_images=False, aux_images=False)
# Pillow refuses a PNG whose colour profile or XMP is over 1 MB. Its limit on all text together stays.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY


def open_photo(data: bytes) -> ImageFile.ImageFile:
    """Reads only the header. Raises `UnusableError` for a format that is not read, else Pillow's errors."""
    check_supported(data[:HEAD_BYTES])
    if data.startswith((b"II*\0", b"MM\0*")) and _is_raw_tiff(data):
        raise UnusableError(Reason.CAMERA_RAW, CAMERA_RAW)
    image = Image.open(io.BytesIO(data), formats=FORMATS)
    if image.format == "PNG":
        image.info |= png_metadata(data)
    elif image.format == "GIF":  # Pillow leaves out its XMP, which lies between these two marks.
        image.info["xmp"] = data.partition(b"XMP DataXMP")[2].partition(b"\x01\xff\xfe")[0]
    return image


def check_supported(head: bytes) -> None:
    """Raises `UnusableError` if a file's first bytes are those of an image format that is not read."""
    if _RAW_START.match(head):
        raise UnusableError(Reason.CAMERA_RAW, CAMERA_RAW)
    if _JPEG_XL_OR_2000_OR_PHOTOSHOP.match(head):
        detail = "JPEG XL, JPEG 2000 and Photoshop files are not read; convert it to JPEG"
        raise UnusableError(Reason.UNSUPPORTED_PHOTO, detail)


def format_of(head: bytes) -> str | None:
    """Which of `FORMATS` a file that starts with these bytes has."""
    Image.init()
    if head.startswith(b"BM") and head[15:18] != b"\0\0\0":  # Pillow would take any text that starts so.
        return None
    if (
        head[4:8] == b"ftyp"
        and head[8:12] not in (b"avif", b"avis", b"mif1", b"msf1")
        and head[8:10] != b"he"
    ):
        return None  # a video
    return next((kind for kind in FORMATS if (accepts := Image.OPEN[kind][1]) and accepts(head)), None)


def orientation_of(image: Image.Image) -> int:
    """The orientation that the file states. Ask before loading a TIFF, as Pillow then drops the tag."""
    found = image.info.get("original_orientation")  # The HEIF reader moves the tag here.
    with suppress(SyntaxError, ValueError, struct.error):  # Damaged metadata is no reason to lose the photo.
        found = found or Image.Image.getexif(image).get(Base.Orientation)  # PNG's own would decode.
    return int(found) if found and found in TURNS else NO_TURN


def _is_raw_tiff(data: bytes) -> bool:
    """DNG, NEF, ARW and PEF files are TIFFs, of which Pillow would read only the thumbnail."""
    file = io.BytesIO(data)

    def tags_at(offset: int) -> TiffImagePlugin.ImageFileDirectory_v2:
        tags = TiffImagePlugin.ImageFileDirectory_v2(data[:8])
        file.seek(offset)
        tags.load(file)
        return tags

    with suppress(OSError, ValueError, TypeError, OverflowError):
        first = tags_at(TiffImagePlugin.ImageFileDirectory_v2(data[:8]).next)
        images = (first, *map(tags_at, first.get(Base.SubIFDs, ())[:_MOST_SUBIMAGES]))
        has_sensor_data = any(tags.get(Base.PhotometricInterpretation) in _SENSOR_DATA for tags in images)
        return has_sensor_data or Base.DNGVersion in first
    return False
