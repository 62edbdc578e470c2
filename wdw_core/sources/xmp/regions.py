"""Face regions as the Metadata Working Group defines them.

A region lies on a photo's pixels as stored, before EXIF turns them upright.
"""

from wdw_core.sources.xmp import rdf
from wdw_core.sources.xmp.rdf import Element
from wdw_core.text.spellings import fold
from wdw_core.vision.persons import Box

Area = tuple[float, float, float, float]
"""A centre, a width and a height, as shares of the photo."""

PEOPLE, REGIONS, REGION_LIST = "Iptc4xmpExt:PersonInImage", "mwg-rs:Regions", "mwg-rs:RegionList"
PATHS = "lr:hierarchicalSubject"
EXPORTED_FACES, EXPORTED_NAMES, COPIED_NAMES = "wdw:ExportedFaces", "wdw:ExportedNames", "wdw:CopiedNames"
_EXTENSIONS, _MARK = "mwg-rs:Extensions", "dc:source"
"""Where a region is marked as exported. Unlike our records, this survives being embedded by ExifTool."""
NAME_AND_REGION, REGION_ONLY = EXPORTED_FACES, "wdw:ExportedRegions"
"""The marks. With the second, the name in PersonInImage is the user's own."""


def regions_in(packet: Element) -> list[Element]:
    """`packet` is the element `rdf:RDF`."""
    return rdf.items(rdf.child(rdf.child(packet, REGIONS), REGION_LIST))


def name_of(region: Element) -> str | None:
    """A region of no type may be anything that has a name, such as an editor's crop."""
    return rdf.value(region, "mwg-rs:Name") if rdf.value(region, "mwg-rs:Type") == "Face" else None


def mark_of(region: Element) -> str | None:
    mark = rdf.value(rdf.child(region, _EXTENSIONS), _MARK)
    return mark if mark in (NAME_AND_REGION, REGION_ONLY) else None


def set_mark(region: Element, mark: str | None) -> None:
    """Other programs' extensions stay."""
    if mark == mark_of(region):
        return
    if (extensions := rdf.child(region, _EXTENSIONS)) is None:
        extensions = rdf.add_field(region, rdf.structure(_EXTENSIONS))
    rdf.remove_fields(extensions, _MARK)
    if mark:
        rdf.add_field(extensions, rdf.text(_MARK, mark))
    elif not rdf.fields(extensions):
        rdf.remove([extensions])


def renamed_regions(packet: Element) -> list[Element]:
    """The marked regions to which somebody has given another name, and which are thus theirs.

    An export also lists each of its regions' names as a person and as a keyword.
    """
    listed = [*rdf.texts(packet, PEOPLE), *rdf.texts(packet, PATHS)]
    names = {fold(item.rpartition("|")[2]) for item in listed} | set(map(fold, listed))
    marked = filter(mark_of, regions_in(packet) if listed else ())
    return [region for region in marked if (name := name_of(region)) and fold(name) not in names]


def area_of(region: Element) -> Area | None:
    area = rdf.child(region, "mwg-rs:Area")
    return four_numbers([rdf.value(area, f"stArea:{side}") or "" for side in "xywh"])


def four_numbers(texts: list[str]) -> Box | None:
    try:
        a, b, c, d = map(float, texts)
    except ValueError:
        return None
    return a, b, c, d


def upright_area(box: Box, width: float, height: float) -> Area:
    """Converts a box in pixels of an upright photo of this size."""
    x0, y0, x1, y1 = box
    return (x0 + x1) / 2 / width, (y0 + y1) / 2 / height, (x1 - x0) / width, (y1 - y0) / height


def as_stored(upright: Area, orientation: int) -> Area:
    return _transposed(_flipped(upright, orientation), orientation)


def as_upright(stored: Area, orientation: int) -> Area:
    return _flipped(_transposed(stored, orientation), orientation)


def _flipped(area: Area, orientation: int) -> Area:
    x, y, w, h = area
    return 1 - x if orientation in (2, 3, 6, 7) else x, 1 - y if orientation in (3, 4, 7, 8) else y, w, h


def _transposed(area: Area, orientation: int) -> Area:
    x, y, w, h = area
    return (y, x, h, w) if orientation in (5, 6, 7, 8) else area


def is_same_place(one: Area | None, other: Area | None) -> bool:
    """Whether each holds the other's centre. Programs draw boxes of very different sizes round one face."""
    if one is None or other is None:
        return False
    return all(abs(one[axis] - other[axis]) <= min(one[axis + 2], other[axis + 2]) / 2 for axis in (0, 1))
