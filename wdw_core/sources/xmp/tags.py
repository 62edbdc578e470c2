"""Reads whom a photo's XMP says it shows: named face regions, and IPTC's PersonInImage."""

from collections.abc import Iterable
from typing import NamedTuple

from wdw_core.sources.files.limits import MOST_PAIRS
from wdw_core.sources.xmp import rdf, regions
from wdw_core.sources.xmp.rdf import Element
from wdw_core.sources.xmp.regions import Area
from wdw_core.text.spellings import fold
from wdw_core.text.typed import is_no_value, is_nobody, is_short_line


class Tag(NamedTuple):
    name: str
    area: Area | None = None
    """Where the face is in the photo, if the file says."""


def read_tags(packet: Element) -> list[Tag]:
    """Leaves out the names that `wdw export` wrote, so that they do not confirm themselves.

    The areas lie on the pixels as stored.
    """
    records = rdf.items(rdf.child(packet, regions.EXPORTED_FACES))
    exported = {rdf.value(record, "wdw:Name") for record in records if rdf.value(record, "wdw:Area")}
    exported_names = {*rdf.texts(packet, regions.EXPORTED_NAMES), *rdf.texts(packet, regions.COPIED_NAMES)}
    placed, renamed = [], regions.renamed_regions(packet)
    for region in regions.regions_in(packet):
        name, area, mark = regions.name_of(region), regions.area_of(region), regions.mark_of(region)
        # A program that rewrites a region drops its mark. One that copies tags drops our list.
        # If the list lacks a marked region's name, somebody has renamed the face.
        if name and mark and not records and region not in renamed:
            exported.add(name)
            exported_names |= {name} if mark == regions.NAME_AND_REGION else set()
        elif name:
            is_placed = area is not None and all(0 < share <= 1 for share in area)
            placed.append(Tag(name, area if is_placed else None))
    unplaced = (Tag(name) for name in rdf.texts(packet, regions.PEOPLE) if name not in exported_names)
    return usable_tags((*(tag for tag in placed if tag.name not in exported), *unplaced))


def usable_tags(given: Iterable[Tag]) -> list[Tag]:
    """The first tag of each person, without placeholders and texts that cannot be a name."""
    tags: dict[str, Tag] = {}
    for tag in given:
        name = " ".join(tag.name.split())
        if is_short_line(name) and not (is_nobody(name) or is_no_value(name)):
            tags.setdefault(fold(name), Tag(name, tag.area))
    return list(tags.values())[:MOST_PAIRS]
