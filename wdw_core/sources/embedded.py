"""Reads a photo's embedded metadata: XMP, IPTC and EXIF."""

import io
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple
from xml.etree.ElementTree import Element

from bs4 import UnicodeDammit
from defusedxml import ElementTree
from PIL import ExifTags, Image, ImageFile, IptcImagePlugin

from wdw_core.sources.entries import forbids_mining
from wdw_core.sources.xmp import rdf
from wdw_core.sources.xmp.tags import Tag, read_tags
from wdw_core.vision.formats import orientation_of

_DC = "{http://purl.org/dc/elements/1.1/}"
_PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
_USAGE_TERMS = "{http://ns.adobe.com/xap/1.0/rights/}UsageTerms"
_DATA_MINING = "{http://ns.useplus.org/ldf/xmp/1.0/}DataMining"
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_ITEM = f"{_RDF}li"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"

# What cameras write where a caption belongs.
_CAMERA_NOISE = re.compile(
    r".{0,30}(digital camera|camera pictures?|\bdsc\b).{0,15}|default|dcim.*|\W*", re.I
)


@dataclass(frozen=True)
class Embedded:
    caption: str | None = None
    taken: date | None = None
    credit: str | None = None
    rights: str | None = None
    mining_forbidden: bool = False
    people: tuple[str, ...] = ()
    """Who is pictured, in no order. Given only where the photo has no caption."""
    tags: tuple[Tag, ...] = ()
    """Who is pictured, and where. They add to the names of any caption."""


def read_embedded(data: bytes) -> Embedded:
    """Each field comes from the first standard that has it. A broken block does not hide the others."""
    blocks = []
    tags: tuple[Tag, ...] = ()
    # Pillow raises all kinds of errors on broken files. Decoding reports those that matter.
    with warnings.catch_warnings(action="ignore"), suppress(Exception), Image.open(io.BytesIO(data)) as image:
        for read in (_xmp, _iptc, _exif):
            with suppress(Exception):
                blocks.append(read(image))
        tags = tuple(read_tags(rdf.parse(image.info["xmp"].rstrip(b"\x00 ")), orientation_of(image)))
    caption = next((b.caption for b in blocks if b.caption and not _CAMERA_NOISE.fullmatch(b.caption)), None)
    notice = next((b.rights for b in blocks if b.rights), None)
    rights = "; ".join(filter(None, dict.fromkeys([notice, *(b.terms for b in blocks)]))) or None
    return Embedded(
        caption=caption,
        taken=next((b.taken for b in blocks if b.taken), None),
        credit=next((b.credit for b in blocks if b.credit), None),
        rights=rights,
        mining_forbidden=forbids_mining(rights),
        people=() if caption else tuple(tag.name for tag in tags),
        tags=tags,
    )


class _Block(NamedTuple):
    caption: str | None
    taken: date | None
    credit: str | None
    rights: str | None
    terms: str | None = None


def _xmp(image: Image.Image) -> _Block:
    root = ElementTree.fromstring(image.info["xmp"].rstrip(b"\x00 "))
    mining = (_property(root, _DATA_MINING) or "").rpartition("/")[2]
    terms = _property(root, _USAGE_TERMS), mining if forbids_mining(mining) else None
    return _Block(
        _property(root, f"{_DC}description"),
        _day(_property(root, f"{_PHOTOSHOP}DateCreated")),
        _property(root, f"{_PHOTOSHOP}Credit"),
        _property(root, f"{_DC}rights"),
        "; ".join(filter(None, terms)),
    )


def _property(root: Element, tag: str) -> str | None:
    """XMP writes a property as an attribute, an element, a link or a list of translations."""
    for element in root.iter():
        if tag in element.attrib:
            return element.attrib[tag].strip()
        if element.tag == tag:
            items = [*element.iter(_ITEM)] or [element]
            english = [item for item in items if item.get(_LANGUAGE, "").startswith("en")]
            return ((english or items)[0].text or element.get(f"{_RDF}resource", "")).strip()
    return None


def _iptc(image: ImageFile.ImageFile) -> _Block:
    fields = IptcImagePlugin.getiptcinfo(image) or {}
    caption, taken, credit, rights = (_text(fields.get((2, number))) for number in (120, 55, 110, 116))
    return _Block(caption, _day(taken), credit, rights)


def _exif(image: Image.Image) -> _Block:
    # PNG's own `getexif` would decode the whole picture first.
    exif, tags = Image.Image.getexif(image), ExifTags.Base
    taken = exif.get_ifd(ExifTags.IFD.Exif).get(tags.DateTimeOriginal)
    caption, credit, rights = (
        _text(exif.get(tag, "").encode("latin-1"))
        for tag in (tags.ImageDescription, tags.Artist, tags.Copyright)
    )
    return _Block(caption, _day(taken), credit, rights)


def _text(value: bytes | list[bytes] | None) -> str | None:
    """Agencies write UTF-8 or Windows-1252 into these fields, mostly without saying which."""
    if not value:
        return None
    raw = b" ".join(value) if isinstance(value, list) else value
    return (UnicodeDammit(raw, ["utf-8", "cp1252", "latin-1"]).unicode_markup or "").strip("\x00 \r\n")


def _day(text: str | None) -> date | None:
    try:
        return date.fromisoformat(re.sub("[-:]", "", text or "")[:8])
    except ValueError:
        return None
