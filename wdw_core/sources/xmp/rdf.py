"""Reads and edits XMP properties in place, in whichever of RDF's forms another program wrote them.

A property is an attribute or a child element. A structure has its fields on its own element, or on an
`rdf:Description` inside that.
"""

from collections.abc import Iterable
from itertools import product
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

NAMESPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "wdw": "urn:whos-doing-what:xmp/1.0/",
}
TOOLKIT = "whos-doing-what"


def tag(name: str) -> str:
    """Turns 'prefix:Name' into lxml's '{namespace}Name'."""
    prefix, _, local = name.partition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def parse_xml(data: bytes) -> Element:
    """Returns the root. Raises ValueError for anything but XML without a DTD, and reads no entities."""
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise ValueError(f"it is not well-formed XML: {error.msg}") from error
    if root.getroottree().docinfo.doctype:
        raise ValueError("it is not an XMP packet")
    return root


def parse(data: bytes) -> Element:
    """Returns a packet's `rdf:RDF`. Raises ValueError for anything else."""
    found = list(parse_xml(data).iter(tag("rdf:RDF")))
    if len(found) != 1:
        raise ValueError("it is not an XMP packet")
    return found[0]


def is_ours(packet: Element) -> bool:
    """Whether `wdw export` made the packet, and no other program has written it since."""
    return packet.getroottree().getroot().get(tag("x:xmptk")) == TOOLKIT


def element(name: str, *children: Element) -> Element:
    made = etree.Element(tag(name), nsmap={(prefix := name.partition(":")[0]): NAMESPACES[prefix]})
    made.extend(children)
    return made


def text(name: str, value: object) -> Element:
    made = element(name)
    made.text = str(value)
    return made


def structure(name: str, *fields: Element) -> Element:
    made = etree.Element(tag(name), {tag("rdf:parseType"): "Resource"}, nsmap=NAMESPACES)
    made.extend(fields)
    return made


def child(parent: Element | None, name: str) -> Element | None:
    """The element of a structure's field. The fields of `rdf:RDF` are the packet's properties."""
    return next((found for holder in _holders(parent) for found in holder.iterchildren(tag(name))), None)


def value(parent: Element | None, name: str) -> str | None:
    if (found := child(parent, name)) is not None:
        return text_of(found)
    return next((holder.get(tag(name)) for holder in _holders(parent) if tag(name) in holder.attrib), None)


def text_of(simple: Element) -> str:
    """A value with qualifiers keeps its text in `rdf:value`, and a link in `rdf:resource`."""
    return (value(simple, "rdf:value") or simple.get(tag("rdf:resource")) or simple.text or "").strip()


def fields(parent: Element) -> set[str]:
    """The tags of all of a structure's fields."""
    tags = {name for holder in _holders(parent) for name in holder.attrib}
    tags |= {child.tag for holder in _holders(parent) for child in holder.iterchildren(etree.Element)}
    return {name for name in tags if not name.startswith(tag("rdf:"))}


def items(array: Element | None) -> list[Element]:
    return [] if array is None else array.findall("*/rdf:li", NAMESPACES)


def texts(packet: Element, name: str) -> list[str]:
    """The items of a property that is a list of texts."""
    return [text_of(item) for item in items(child(packet, name))]


def set_texts(packet: Element, name: str, values: list[str]) -> None:
    """Replaces such a list, unless it holds these texts in some order. An empty one is left out."""
    if set(texts(packet, name)) != set(values):
        remove_fields(packet, name)
        if values:
            add_property(
                packet, element(name, element("rdf:Bag", *(text("rdf:li", each) for each in values)))
            )


def add_property(packet: Element, new: Element) -> Element:
    if packet.find(tag("rdf:Description")) is None:
        etree.SubElement(packet, tag("rdf:Description"), {tag("rdf:about"): ""})
    return add_field(packet, new)


def add_field(parent: Element, field: Element) -> Element:
    """Raises ValueError if the field is there as a text. An empty text gives way."""
    for holder in _holders(parent):
        if holder.attrib.pop(field.tag, "").strip():
            raise ValueError(f"its {etree.QName(field).localname} is a text where a list belongs")
    holder = _holders(parent)[-1]
    if holder is parent and not fields(parent):
        parent.set(tag("rdf:parseType"), "Resource")
    _append(holder, field)
    return field


def add_item(array: Element, item: Element) -> None:
    """Raises ValueError if the property is no array."""
    container = next(array.iterchildren(tag("rdf:Bag"), tag("rdf:Seq")), None)
    if container is None:
        if len(array) or (array.text or "").strip() or array.attrib:
            raise ValueError(f"its {etree.QName(array).localname} is not a list")
        _append(array, container := element("rdf:Bag"))
    _append(container, item)


def remove(elements: Iterable[Element | None]) -> None:
    for each in elements:
        if each is not None:
            if (before := each.getprevious()) is not None:
                before.tail = each.tail
            each.getparent().remove(each)


def remove_fields(parent: Element, *names: str) -> None:
    for holder, name in product(_holders(parent), names):
        holder.attrib.pop(tag(name), None)
        remove(holder.findall(tag(name)))


def _holders(parent: Element | None) -> list[Element]:
    """The elements on which a structure may have its fields."""
    return [] if parent is None else [parent, *parent.iterchildren(tag("rdf:Description"))]


def _append(parent: Element, new: Element) -> None:
    """Indents the new element, and leaves the layout of the others as it is."""
    depth = sum(1 for _ in parent.iterancestors())
    if len(parent):
        parent[-1].tail = "\n" + " " * (depth + 1)
    else:
        parent.text = "\n" + " " * (depth + 1)
    parent.append(new)
    new.tail = "\n" + " " * depth
    etree.indent(new, " ", level=depth + 1)
    # The namespaces that it uses are declared once, on the new element.
    etree.cleanup_namespaces(new)
