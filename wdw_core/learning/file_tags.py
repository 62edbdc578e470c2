"""Turns the names in photos' own metadata into pairs, and their face regions into links."""

from dataclasses import dataclass, field

import pyarrow as pa

from wdw_core.learning.constraints import Constraints, Link
from wdw_core.model.arrays import Floats, Ints, starts_of
from wdw_core.sources.xmp.regions import is_same_place, upright_area
from wdw_core.text.spellings import fold, is_variant_of
from wdw_core.workspace.columns import Column, lengths
from wdw_core.workspace.rows import Row


@dataclass
class FileTags:
    added: list[tuple[int, str]] = field(default_factory=list)
    """Documents, each with a name that its file has and its caption lacks."""
    pinned: list[Link] = field(default_factory=list)
    forbidden: list[Link] = field(default_factory=list)
    """A region's name goes to no other face, even if no face was found in the region."""

    def under(self, corrected: Constraints) -> "FileTags":
        """The links that remain where corrections and tombstones come first."""
        faces = {link[:2] for link in corrected.pinned}
        pairs = {link[::2] for link in corrected.pinned}
        refused = {*corrected.forbidden, *corrected.forgotten}
        pinned = [link for link in self.pinned if link not in refused and link[:2] not in faces]
        pinned, forbidden = (
            [link for link in links if link[::2] not in pairs] for links in (pinned, self.forbidden)
        )
        return FileTags(self.added, pinned, forbidden)


def file_tags(
    tags: Column, photos: pa.Table, boxes: Floats, person_count: Ints, mentions: list[str], pair_count: Ints
) -> FileTags:
    """`tags` and `photos` have a row for each document. The added names follow each caption's own."""
    found, first_person, first_pair = FileTags(), starts_of(person_count), starts_of(pair_count)
    for document in lengths(tags).nonzero()[0].tolist():
        names = mentions[first_pair[document] : first_pair[document] + pair_count[document]]
        size = photos["width"][document].as_py(), photos["height"][document].as_py()
        faces = boxes[first_person[document] :][: person_count[document]].tolist()
        areas = {face: upright_area(box, *size) for face, box in enumerate(faces)}
        free = dict(enumerate(names))
        for tag in tags[document].as_py():
            if (pair := _pair_of(tag, free)) is None:
                pair = len(names)
                names.append(tag["name"])
                found.added.append((document, tag["name"]))
            free.pop(pair, None)
            if tag["area"]:
                face = next((face for face, area in areas.items() if is_same_place(area, tag["area"])), -1)
                found.forbidden += [(document, other, pair) for other in range(len(faces)) if other != face]
                if areas.pop(face, None):
                    found.pinned.append((document, face, pair))
    return found


def _pair_of(tag: Row, mentions: dict[int, str]) -> int | None:
    """The rank of the caption's mention of the tag's name: the same words, or else the only variant."""
    name = tag["name"]
    same = [rank for rank, mention in mentions.items() if fold(mention) == fold(name)]
    variants = [
        rank for rank, text in mentions.items() if is_variant_of(text, name) or is_variant_of(name, text)
    ]
    return same[0] if same else variants[0] if len(variants) == 1 else None
