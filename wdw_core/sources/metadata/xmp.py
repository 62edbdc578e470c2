"""Reads the fields of an XMP packet, embedded or in a sidecar."""

from lxml import etree

from wdw_core.sources.entries import forbids_mining
from wdw_core.sources.metadata.camera_labels import without_labels
from wdw_core.sources.metadata.fields import Fields
from wdw_core.sources.xmp import rdf
from wdw_core.sources.xmp.rdf import Element
from wdw_core.sources.xmp.tags import read_tags
from wdw_core.vision.turns import TURNS

_DC = "{http://purl.org/dc/elements/1.1/}"
_PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
_EXIF = "{http://ns.adobe.com/exif/1.0/}"
_CAPTIONS = f"{_DC}description", rdf.tag("tiff:ImageDescription"), "{http://ns.acdsee.com/iptc/1.0/}notes"
_DATES = f"{_PHOTOSHOP}DateCreated", f"{_EXIF}DateTimeOriginal"
_USAGE_TERMS = "{http://ns.adobe.com/xap/1.0/rights/}UsageTerms"
_DATA_MINING = "{http://ns.useplus.org/ldf/xmp/1.0/}DataMining"
_PANTRY = "{http://ns.adobe.com/xap/1.0/mm/}Pantry"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


def xmp_fields(root: Element) -> Fields:
    mining = (_property(root, _DATA_MINING) or "").rpartition("/")[2]
    etree.strip_elements(root, _PANTRY)  # It describes other files, which were pasted into this one.
    terms = _property(root, _USAGE_TERMS), mining if forbids_mining(mining) else None
    packet = next(root.iter(rdf.tag("rdf:RDF")), None)
    return Fields(
        caption=next((text for tag in _CAPTIONS for text in _texts(root, tag) if without_labels(text)), None),
        taken=_property(root, *_DATES),
        credit=_property(root, f"{_PHOTOSHOP}Credit"),
        rights=_property(root, f"{_DC}rights"),
        terms="; ".join(filter(None, terms)),
        title=_property(root, f"{_DC}title"),
        tags=[] if packet is None else read_tags(packet),
    )


def sidecar_fields(data: bytes) -> Fields:
    """Raises `ValueError` if the bytes are not XML."""
    fields = xmp_fields(root := rdf.parse_xml(data))
    # `wdw export` wrote down the photo's orientation, and the photo may have been rotated since.
    text = None if rdf.is_ours(root) else _property(root, rdf.tag("tiff:Orientation"))
    return fields._replace(orientation=next((turn for turn in TURNS if text == str(turn)), None))


def _property(root: Element, *tags: str) -> str | None:
    """The first of these properties that has a text."""
    return next((text for tag in tags for text in _texts(root, tag) if text), None)


def _texts(root: Element, tag: str) -> list[str]:
    """XMP writes a property as an attribute, an element, a link or a list of translations, English first."""
    for element in root.iter(etree.Element):
        if tag in element.attrib:
            return [element.attrib[tag].strip()]
        if element.tag == tag:
            items = [*element.iter(rdf.tag("rdf:li"))] or [element]
            return [rdf.text_of(item) for item in sorted(items, key=_language_rank)]
    return []


def _language_rank(item: Element) -> tuple[bool, bool]:
    language = item.get(_LANGUAGE, "").lower()
    return not language.startswith("en"), language != "x-default"
