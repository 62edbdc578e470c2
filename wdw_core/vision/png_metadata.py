"""Finds a PNG's metadata without decoding it. Pillow stops at the pixels, though metadata may follow."""

import io
import struct
from contextlib import suppress
from typing import Any

from PIL.PngImagePlugin import PngStream

_SIGNATURE_BYTES, _CHECKSUM_BYTES = 8, 4
_CHUNKS = (b"tEXt", b"zTXt", b"iTXt", b"eXIf")
_PROFILE = "raw profile type "


def png_metadata(data: bytes) -> dict[Any, Any]:
    """The texts by keyword, with the bytes of any "xmp", "exif", "iptc" and "8bim" blocks."""
    file = io.BytesIO(data)
    file.seek(_SIGNATURE_BYTES)
    chunks = PngStream(file)
    with suppress(SyntaxError, struct.error):  # The file has ended.
        while (chunk := chunks.read())[0] != b"IEND":
            kind, start, length = chunk
            if kind in _CHUNKS:
                with suppress(OSError, ValueError, SyntaxError):
                    chunks.call(kind, start, length)
            file.seek(start + length + _CHECKSUM_BYTES)
    found: dict[Any, Any] = dict(chunks.im_info)
    for keyword, text in chunks.im_text.items():
        with suppress(ValueError):
            if keyword == "XML:com.adobe.xmp" and "xmp" not in found:
                found["xmp"] = text.encode("latin-1")
            elif keyword.lower().startswith(_PROFILE):
                # ImageMagick, GIMP and ExifTool write a name, a length, and then the block in hexadecimal.
                block = bytes.fromhex("".join(text.split()[2:]))
                name = "exif" if block.startswith(b"Exif") else keyword.lower().removeprefix(_PROFILE)
                if name in ("xmp", "exif", "iptc", "8bim"):
                    found.setdefault(name, block)
    return found
