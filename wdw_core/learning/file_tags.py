"""Turns the names in photos' own metadata into pairs, and their face regions into links."""

from dataclasses import dataclass, field, replace

import pyarrow as pa

from wdw_core.learning.constraints import Constraints, Link
from wdw_core.model.arrays import Floats, Ints, starts_of
from wdw_core.sources.xmp.regions import as_stored, is_same_place, upright_area
from wdw_core.text.spellings import are_near, fold, is_variant_of
from wdw_core.vision.turns import NO_TURN
from wdw_core.workspace.columns import Column, lengths


@dataclass
class FileTags:
    mentions: list[str]
    """The captions' mentions. One that a region names more fully is spelt as the region is."""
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
        return replace(self, pinned=pinned, forbidden=forbidden)


def file_tags(
    tags: Column, photos: pa.Table, boxes: Floats, person_count: Ints, mentions: list[str], pair_count: Ints
) -> FileTags:
    """`tags` and `photos` have a row for each document. The added names follow each caption's own."""
    found, first_person, first_pair = FileTags([*mentions]), starts_of(person_count), starts_of(pair_count)
    for document in lengths(tags).nonzero()[0].tolist():
        names = mentions[first_pair[document] : first_pair[document] + pair_count[document]]
        size = photos["width"][document].as_py(), photos["height"][document].as_py()
        faces = boxes[first_person[document] :][: person_count[document]].tolist()
        # A tag's area lies on the photo as its file states it, so the turn is undone.
        turn = photos["turn"][document].as_py() or NO_TURN
        areas = {face: as_stored(upright_area(box, *size), turn) for face, box in enumerate(faces)}
        listed = tags[document].as_py()
        matched = _matched([tag["name"] for tag in listed], names)
        for number, tag in enumerate(listed):
            if (pair := matched.get(number)) is None:
                pair = len(names)
                names.append(tag["name"])
                found.added.append((document, tag["name"]))
            elif tag["area"] and _says_more(tag["name"], names[pair]):
                found.mentions[first_pair[document] + pair] = tag["name"]
            if tag["area"]:
                face = next((face for face, area in areas.items() if is_same_place(area, tag["area"])), -1)
                found.forbidden += [(document, other, pair) for other in range(len(faces)) if other != face]
                if areas.pop(face, None):
                    found.pinned.append((document, face, pair))
    return found


def _matched(tags: list[str], mentions: list[str]) -> dict[int, int]:
    """For each tag that the caption names too, the rank of that mention. The closest spellings match first.

    A spelling that is left unmatched would be a second person, whose name would go to a bystander.
    """
    matched: dict[int, int] = {}
    free = dict(enumerate(mentions))
    for agree in (_are_equal, _are_variants, are_near):
        for number, tag in enumerate(tags):
            ranks = [rank for rank, text in free.items() if number not in matched and agree(tag, text)]
            if len({fold(free[rank]) for rank in ranks}) == 1:
                matched[number] = ranks[0]
                del free[ranks[0]]
    return matched


def _are_equal(a: str, b: str) -> bool:
    return fold(a) == fold(b)


def _are_variants(a: str, b: str) -> bool:
    return is_variant_of(a, b) or is_variant_of(b, a)


def _says_more(tag: str, mention: str) -> bool:
    """Whether the tag is a full name, and the mention is one word or has another first name."""
    return " " in fold(tag) and (" " not in fold(mention) or not _are_variants(tag, mention))
