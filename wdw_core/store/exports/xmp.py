"""One XMP packet: IPTC's PersonInImage, keywords, and the Metadata Working Group's face regions.

What an export adds is listed in the `wdw` namespace, and only that is ever changed or removed. The list is a
property of its own, because a program that edits faces may write every region anew without its extensions.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lxml import etree

from wdw_core.sources.xmp import rdf
from wdw_core.sources.xmp.rdf import Element
from wdw_core.sources.xmp.regions import (
    EXPORTED_FACES,
    NAME_AND_REGION,
    REGION_LIST,
    REGION_ONLY,
    REGIONS,
    Area,
    area_of,
    four_numbers,
    is_same_place,
    mark_of,
    name_of,
    regions_in,
    set_mark,
)
from wdw_core.store.exports.embedded_labels import EmbeddedLabels
from wdw_core.store.exports.originals import PhotoKey
from wdw_core.store.exports.photo_header import PhotoHeader
from wdw_core.store.exports.shared_lists import KEYWORD_PATHS, KEYWORDS, NAMES, SHARED_LISTS
from wdw_core.text.safe import one_line
from wdw_core.text.spellings import fold
from wdw_core.vision.persons import Box
from wdw_core.vision.turns import NO_TURN, TURNS
from wdw_core.workspace.rows import overlapping

_EMPTY = f"""<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="{rdf.NAMESPACES["x"]}" x:xmptk="{rdf.TOOLKIT}">
 <rdf:RDF xmlns:rdf="{rdf.NAMESPACES["rdf"]}"/>
</x:xmpmeta>""".encode()
_PHOTO, _PICTURE, _SIZE = "wdw:ExportedPhoto", "wdw:ExportedPicture", "mwg-rs:AppliedToDimensions"
_TURN = "wdw:ExportedTurn"
_FACE_FIELDS = ("Name", "Verb", "Box", "Area", "Correction", "Actions")
_LEVEL = "|"  # It parts the levels of a hierarchical keyword.


@dataclass(frozen=True)
class ExportedFace:
    name: str
    verb: str | None
    box: Box
    """In pixels of the upright photo, as in the annotations."""
    area: Area | None
    """Where its region lies. None if the export wrote no region for it."""
    correction_id: str | None = None
    """The correction that gave the name or the verb, if one did."""
    actions: tuple[str, ...] = ()
    """The classes of its verb and of its action, as keywords."""

    def is_at(self, box: Box) -> bool:
        return overlapping(self.box, [box]) is not None


def as_keyword(text: str) -> str:
    return one_line(text.replace(_LEVEL, " "))


class XmpPacket:
    """The parsed text of a sidecar. It raises ValueError for anything that it cannot edit without loss."""

    def __init__(self, data: bytes = b"") -> None:
        data = data if data.strip() else _EMPTY
        self._rdf, self._is_declared = rdf.parse(data), data.startswith(b"<?xml")
        self._root = self._rdf.getroottree().getroot()

    def __bytes__(self) -> bytes:
        tree = self._root.getroottree()
        return etree.tostring(tree, encoding="utf-8", xml_declaration=self._is_declared) + b"\n"

    @property
    def photo(self) -> PhotoKey | None:
        """The photo whose names an export added, if one did."""
        photo_id, picture = rdf.value(self._rdf, _PHOTO), rdf.value(self._rdf, _PICTURE) or ""
        is_valid = re.fullmatch(r"\d+x\d+:[0-9a-f]{64}", picture)
        turn = next((turn for turn in TURNS if rdf.value(self._rdf, _TURN) == str(turn)), NO_TURN)
        return PhotoKey(photo_id, picture if is_valid else None, turn) if photo_id else None

    @property
    def exported_faces(self) -> list[ExportedFace]:
        return [_read_face(item) for item in rdf.items(rdf.child(self._rdf, EXPORTED_FACES))]

    @property
    def is_empty(self) -> bool:
        """Whether an export made the packet, and all its names have been withdrawn."""
        return self._is_ours and rdf.fields(self._rdf) <= {rdf.tag("tiff:Orientation")}

    def set_faces(
        self,
        photo: PhotoKey,
        faces: Sequence[ExportedFace],
        header: PhotoHeader | None = None,
        embedded: EmbeddedLabels | None = None,
    ) -> list[ExportedFace]:
        """Makes these the exported faces. Returns those left out, as the packet or the photo names them.

        Without a `header`, a region is written only if an earlier export's region is still there.
        `embedded` is None if the photo cannot be read.
        """
        earlier, regions = (self.photo, self.exported_faces), embedded.regions if embedded else []
        self._take_over(embedded.renamed if embedded else [], header)
        placed = self._set_regions(faces, header, regions)
        kept = sorted(placed.values(), key=lambda face: face.box)
        self._set_lists(kept, embedded)
        # While the photo holds what has been withdrawn, the sidecar stays, to tell ExifTool what must go.
        is_needed = (
            kept or any(map(mark_of, regions)) or any(each.withdrawn(self._rdf) for each in SHARED_LISTS)
        )
        if (record := (photo if is_needed else None, kept)) != earlier:
            self._set_record(*record)
            self._remove_emptied_regions()
        self._mark_regions()
        return [face for face in faces if face not in placed]

    @property
    def _is_ours(self) -> bool:
        return rdf.is_ours(self._rdf)

    def regions(self) -> list[Element]:
        return regions_in(self._rdf)

    def _our_regions(self) -> dict[ExportedFace, Element]:
        """A region that somebody has renamed or moved away is theirs from then on."""
        free, ours = self.regions(), {}
        for face in self.exported_faces:
            for region in free:
                if name_of(region) == face.name and is_same_place(area_of(region), face.area):
                    ours[face] = region
                    free.remove(region)
                    break
        return ours

    def _take_over(self, renamed: list[Element], header: PhotoHeader | None) -> None:
        """Embedding removes every marked region from the photo, so the sidecar must bring these back."""
        for region in renamed:
            name, area = name_of(region), area_of(region)
            is_here = any(
                name_of(own) == name and is_same_place(area_of(own), area) for own in self.regions()
            )
            if name and area and not is_here:
                self._add_region(name, None, area, header)

    def _set_regions(
        self, faces: Sequence[ExportedFace], header: PhotoHeader | None, embedded: list[Element]
    ) -> dict[ExportedFace, ExportedFace]:
        """Writes the regions. Returns each written face's record, with an area only if we made its region."""
        ours = self._our_regions()
        theirs = [region for region in self.regions() if region not in ours.values()]
        rdf.remove(region for face, region in ours.items() if face not in faces)
        theirs += [region for region in embedded if not mark_of(region)]
        named = [(fold(name), area_of(region)) for region in theirs if (name := name_of(region))]
        placed = {}
        for face in faces:
            names_there = {name for name, area in named if is_same_place(area, face.area)}
            if names_there:  # Our own region would be embedded as the face's second.
                rdf.remove([ours.get(face)])
                if fold(face.name) in names_there:
                    placed[face] = replace(face, area=None)
            elif face in ours:
                placed[face] = face
            elif face.area and (header or ours) and all(name != fold(face.name) for name, _ in named):
                self._add_region(face.name, face.verb, face.area, header)
                placed[face] = face
            else:
                placed[face] = replace(face, area=None)
        return placed

    def _add_region(self, name: str, verb: str | None, area: Area, header: PhotoHeader | None) -> None:
        if header and self._is_ours and rdf.value(self._rdf, "tiff:Orientation") != str(header.orientation):
            rdf.remove_fields(self._rdf, "tiff:Orientation")
            self._add(rdf.text("tiff:Orientation", header.orientation))
        if (regions := rdf.child(self._rdf, REGIONS)) is None:
            regions = self._add(rdf.structure(REGIONS))
        if header and rdf.child(regions, _SIZE) is None:
            size = {"w": header.width, "h": header.height, "unit": "pixel"}
            rdf.add_field(regions, _structure(_SIZE, "stDim", size))
        if (listed := rdf.child(regions, REGION_LIST)) is None:
            listed = rdf.add_field(regions, rdf.element(REGION_LIST))
        sides = {side: f"{share:.6f}" for side, share in zip("xywh", area, strict=True)}
        region = _structure("rdf:li", "mwg-rs", {"Type": "Face", "Name": name, "Description": verb})
        region.insert(0, _structure("mwg-rs:Area", "stArea", sides | {"unit": "normalized"}))
        rdf.add_item(listed, region)

    def _mark_regions(self) -> None:
        """A region that has become somebody else's loses its mark, so that embedding never removes it."""
        names, ours = NAMES.exported(self._rdf), self._our_regions().values()
        for region in self.regions():
            mark = (NAME_AND_REGION if name_of(region) in names else REGION_ONLY) if region in ours else None
            set_mark(region, mark)

    def _set_lists(self, faces: list[ExportedFace], embedded: EmbeddedLabels | None) -> None:
        paths = [("People", as_keyword(face.name)) for face in faces]
        paths += [("Actions", action) for face in faces for action in face.actions]
        regions = embedded.regions if embedded else []
        marked = {name_of(region) or "" for region in regions if mark_of(region) == NAME_AND_REGION}
        for shared, wanted, known in (
            (NAMES, [face.name for face in faces], marked),
            (KEYWORDS, [leaf for _, leaf in paths if leaf], set()),
            (KEYWORD_PATHS, [root + _LEVEL + leaf for root, leaf in paths if leaf], set()),
        ):
            shared.update(self._rdf, wanted, embedded.lists.get(shared, []) if embedded else None, known)

    def _set_record(self, photo: PhotoKey | None, faces: list[ExportedFace]) -> None:
        rdf.remove_fields(self._rdf, _PHOTO, _PICTURE, _TURN, EXPORTED_FACES)
        if photo:
            self._add(rdf.text(_PHOTO, photo.photo_id))
            if photo.picture:
                self._add(rdf.text(_PICTURE, photo.picture))
            if photo.turn != NO_TURN:
                self._add(rdf.text(_TURN, photo.turn))
        if faces:
            self._add(rdf.element(EXPORTED_FACES, rdf.element("rdf:Bag", *map(_face_item, faces))))

    def _remove_emptied_regions(self) -> None:
        regions = rdf.child(self._rdf, REGIONS)
        is_plain = regions is not None and rdf.fields(regions) <= {rdf.tag(_SIZE), rdf.tag(REGION_LIST)}
        if is_plain and not self.regions():
            rdf.remove([regions])

    def _add(self, new: Element) -> Element:
        return rdf.add_property(self._rdf, new)


def _structure(name: str, prefix: str, fields: Mapping[str, object]) -> Element:
    return rdf.structure(name, *(rdf.text(f"{prefix}:{key}", text) for key, text in fields.items() if text))


def _face_item(face: ExportedFace) -> Element:
    box, area = (" ".join(map(str, numbers or ())) for numbers in (face.box, face.area))
    texts = face.name, face.verb, box, area, face.correction_id, _LEVEL.join(face.actions)
    return _structure("rdf:li", "wdw", dict(zip(_FACE_FIELDS, texts, strict=True)))


def _read_face(item: Element) -> ExportedFace:
    name, verb, box, area, correction_id, actions = (rdf.value(item, f"wdw:{key}") for key in _FACE_FIELDS)
    if not name or not (corners := four_numbers((box or "").split())):
        raise ValueError("its list of exported faces is damaged")
    keywords = tuple(actions.split(_LEVEL)) if actions else ()
    return ExportedFace(name, verb, corners, four_numbers((area or "").split()), correction_id, keywords)
