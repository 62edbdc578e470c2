"""XMP sidecars: IPTC's PersonInImage, and face regions as the Metadata Working Group defines them."""

import io
import re
import warnings
from collections.abc import Iterable
from pathlib import Path

from lxml import etree
from lxml.builder import ElementMaker
from PIL import Image

from wdw_core.errors import UnusableError
from wdw_core.store.exports.batches import PhotoFile
from wdw_core.store.exports.text import one_line
from wdw_core.store.queries.catalog import Row
from wdw_core.store.queries.photos import Frame, photo_bytes
from wdw_core.vision.decode import FORMATS, orientation_of

_NAMESPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
}
_X, _RDF, _TIFF, _IPTC, _MWG, _AREA, _SIZE = (
    ElementMaker(namespace=namespace, nsmap=_NAMESPACES) for namespace in _NAMESPACES.values()
)
_STRUCT = {f"{{{_NAMESPACES['rdf']}}}parseType": "Resource"}
_LONGEST_PART_BYTES = 200
_DEEPEST = 12


def write_sidecars(folder: Path, photos: Iterable[PhotoFile]) -> int:
    """Returns how many got no regions, as their photo has gone and its orientation with it."""
    folder.mkdir()
    gone = 0
    for photo in photos:
        orientation = _stored_orientation(photo)
        gone += orientation is None
        with _new_sidecar(folder, photo.first).open("xb") as file:
            file.write(_packet(photo, orientation))
    return gone


def _new_sidecar(folder: Path, row: Row) -> Path:
    """The file name with `.xmp` added, kept inside the folder and apart from the other sidecars."""
    parts = [
        one_line(part).replace(":", "_").encode()[:_LONGEST_PART_BYTES].decode(errors="ignore")
        for part in re.split(r"[/\\]", row["file_name"])
    ]
    *folders, name = [part for part in parts if part.strip(".")][-_DEEPEST:] or [row["photo_id"]]
    # No folder may take the name of a sidecar.
    parent = folder.joinpath(*(re.sub(r"(?i)\.xmp$", "_xmp", part) for part in folders))
    parent.mkdir(parents=True, exist_ok=True)
    path = parent / f"{name}.xmp"
    return parent / f"{name}.{row['document_id']}.xmp" if path.exists() else path


def _stored_orientation(photo: PhotoFile) -> int | None:
    try:
        data = photo_bytes(photo.first["photo_id"], photo.places)
    except UnusableError:
        return None
    with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=FORMATS) as image:
        return orientation if (orientation := orientation_of(image)) in range(1, 9) else 1


def _packet(photo: PhotoFile, orientation: int | None) -> bytes:
    description = _RDF.Description({f"{{{_NAMESPACES['rdf']}}}about": ""})
    if names := dict.fromkeys(one_line(row["name"]) for row in photo.persons if row["name"]):
        description.append(_IPTC.PersonInImage(_RDF.Bag(*map(_RDF.li, names))))
    if orientation:
        size = (photo.frame.width, photo.frame.height)
        width, height = reversed(size) if orientation > 4 else size
        regions = _MWG.Regions(
            _STRUCT,
            _MWG.AppliedToDimensions(_STRUCT, _SIZE.w(str(width)), _SIZE.h(str(height)), _SIZE.unit("pixel")),
            _MWG.RegionList(_RDF.Bag(*(_region(row, photo.frame, orientation) for row in photo.persons))),
        )
        description.extend([_TIFF.Orientation(str(int(orientation))), regions])
    packet = _X.xmpmeta(_RDF.RDF(description))
    return etree.tostring(packet, encoding="utf-8", xml_declaration=True, pretty_print=True)


def _region(row: Row, frame: Frame, orientation: int) -> etree._Element:
    """Its centre and size are shares of the pixels as they are stored, before EXIF turns them upright."""
    x, y = (row["x0"] + row["x1"]) / 2 / frame.width, (row["y0"] + row["y1"]) / 2 / frame.height
    w, h = (row["x1"] - row["x0"]) / frame.width, (row["y1"] - row["y0"]) / frame.height
    if orientation in (2, 3, 6, 7):
        x = 1 - x
    if orientation in (3, 4, 7, 8):
        y = 1 - y
    if orientation > 4:
        x, y, w, h = y, x, h, w
    sides = [_AREA(side, f"{value:.6f}") for side, value in zip("xywh", (x, y, w, h), strict=True)]
    texts = [
        _MWG(tag, one_line(row[key])) for tag, key in (("Name", "name"), ("Description", "verb")) if row[key]
    ]
    return _RDF.li(_STRUCT, _MWG.Area(_STRUCT, *sides, _AREA.unit("normalized")), _MWG.Type("Face"), *texts)
