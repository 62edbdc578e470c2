"""Reads IPTC's binary fields (IIM). Pillow's reader takes no PNG, and gives nothing after a bad byte."""

import re
import struct

from PIL import Image, TiffImagePlugin

from wdw_core.sources.metadata.fields import Fields

_PHOTOSHOP_RESOURCE = 0x0404
_START = re.compile(rb"\x1c[\x01\x02]")
_HEADER = struct.Struct(">BBBH")  # a marker, the record, the field and its length
_MARKER, _CAPTIONS_RECORD, _LONG_LENGTH = 0x1C, 2, 0x8000
_WANTED = 120, 55, 110, 116  # Caption, Date Created, Credit and Copyright Notice


def iptc_fields(image: Image.Image) -> Fields:
    found = _datasets(_block_of(image))
    caption, taken, credit, rights = (b" ".join(found.get(number, [])) for number in _WANTED)
    return Fields(caption, taken, credit, rights)


def _block_of(image: Image.Image) -> bytes:
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        return image.tag.tagdata.get(TiffImagePlugin.IPTC_NAA_CHUNK, b"")
    if block := image.info.get("photoshop", {}).get(_PHOTOSHOP_RESOURCE):
        return block
    # A PNG holds the fields bare, or among Photoshop's resources, whose header has at least 6 more bytes.
    block = image.info.get("iptc") or image.info.get("8bim") or b""
    resource = block.partition(b"8BIM\x04\x04")[2]
    start = _START.search(resource, 6)
    return resource[start.start() :] if start else block


def _datasets(block: bytes) -> dict[int, list[bytes]]:
    found: dict[int, list[bytes]] = {}
    place = 0
    while place + _HEADER.size <= len(block) and block[place] == _MARKER:
        _, record, number, length = _HEADER.unpack_from(block, place)
        place += _HEADER.size
        if length >= _LONG_LENGTH:  # The rest of it says in how many bytes the real length follows.
            end = place + length - _LONG_LENGTH
            length, place = int.from_bytes(block[place:end]), end
        if record == _CAPTIONS_RECORD:
            found.setdefault(number, []).append(block[place : place + length].rstrip(b"\0"))
        place += length
    return found
