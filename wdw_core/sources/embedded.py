"""Reads a photo's embedded metadata, and lays that of its sidecars over it."""

import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from PIL import Image

from wdw_core.sources.entries import forbids_mining
from wdw_core.sources.files.limits import MOST_PAIRS
from wdw_core.sources.metadata.camera_labels import without_labels
from wdw_core.sources.metadata.encodings import TextReader
from wdw_core.sources.metadata.exif import camera_fields, exif_fields, windows_fields
from wdw_core.sources.metadata.fields import Fields, from_json
from wdw_core.sources.metadata.iptc import iptc_fields
from wdw_core.sources.metadata.xmp import xmp_fields
from wdw_core.sources.xmp import rdf
from wdw_core.sources.xmp.regions import as_upright, is_same_place
from wdw_core.sources.xmp.tags import Tag
from wdw_core.text.spellings import fold
from wdw_core.vision.formats import open_photo, orientation_of
from wdw_core.vision.turns import NO_TURN, turn_between


@dataclass(frozen=True)
class Embedded:
    caption: str | None = None
    taken: date | None = None
    credit: str | None = None
    rights: str | None = None
    mining_forbidden: bool = False
    tags: tuple[Tag, ...] = ()
    """Who is pictured, and where on the photo before any turn. They add to the names of any caption."""
    turn: int = NO_TURN
    """What a sidecar's orientation adds to the file's own."""
    doubt: str | None = field(default=None, compare=False)
    """Why the caption or the credit may have been misread."""

    @property
    def people(self) -> tuple[str, ...]:
        """The names that stand in for a caption, where the photo has none."""
        return () if self.caption else tuple(tag.name for tag in self.tags)


def read_embedded(data: bytes, sidecars: str | None = None, encoding: str | None = None) -> Embedded:
    """Each field comes from the first block that has it. A broken block does not hide the others.

    `sidecars` is an entry's. `encoding` is that of texts that are not UTF-8; without it, it is detected.
    """
    blocks, orientation, windows = from_json(sidecars), NO_TURN, Fields()
    # Pillow raises all kinds of errors on broken files. Decoding reports those that matter.
    with warnings.catch_warnings(action="ignore"), suppress(Exception), open_photo(data) as image:
        for read in (_xmp_fields, iptc_fields, exif_fields, _png_fields, camera_fields):
            with suppress(Exception):
                blocks.append(read(image))
        orientation = orientation_of(image)
        blocks.append(windows := windows_fields(image))
    reader = TextReader((value for block in blocks for value in block), encoding)

    captions = [*(block.caption for block in blocks), *(block.title for block in blocks)]
    caption = next((text for text in captions if without_labels(reader.read(text))), None)
    # Windows copies its title to the other blocks, where it would hide a comment.
    if windows.title and reader.read(caption) == windows.title:
        caption = windows.caption
    credit = next((block.credit for block in blocks if reader.read(block.credit)), None)
    rights = _rights(blocks, reader)
    stated = next((block.orientation for block in blocks if block.orientation), orientation)
    return Embedded(
        caption=without_labels(reader.read(caption)) or None,
        taken=next(filter(None, (_day(reader.read(block.taken)) for block in blocks)), None),
        credit=reader.read(credit) or None,
        rights=rights,
        mining_forbidden=forbids_mining(rights),
        tags=_tags(blocks, orientation),
        turn=turn_between(orientation, stated),
        doubt=reader.doubt(caption) or reader.doubt(credit),
    )


def _xmp_fields(image: Image.Image) -> Fields:
    return xmp_fields(rdf.parse_xml(image.info["xmp"].rstrip(b"\x00 ")))


def _png_fields(image: Image.Image) -> Fields:
    """PNG's own keywords. Pillow reads them as Latin-1 unless the chunk says that they are UTF-8."""
    caption, credit, rights, title = (
        text.encode("latin-1") if type(text) is str else text
        for text in map(image.info.get, ("Description", "Author", "Copyright", "Title"))
    )
    return Fields(caption, None, credit, rights, title=title)


def _rights(blocks: list[Fields], reader: TextReader) -> str | None:
    """The first notice of copyright and all terms. No block hides another's prohibition of mining."""
    notices = [notice for block in blocks if (notice := reader.read(block.rights))]
    parts = [*notices[:1], *filter(forbids_mining, notices), *(reader.read(block.terms) for block in blocks)]
    return "; ".join(filter(None, dict.fromkeys(parts))) or None


def _tags(blocks: list[Fields], orientation: int) -> tuple[Tag, ...]:
    """Where two blocks name one face, the earlier wins."""
    tags: dict[str, Tag] = {}
    for block in blocks:
        taken = [tag.area for tag in tags.values()]
        for name, stored in block.tags:
            area, known = stored and as_upright(stored, orientation), tags.get(fold(name))
            if not any(is_same_place(area, other) for other in taken) and not (known and known.area):
                tags[fold(name)] = Tag(known.name if known else name, area)
    return tuple(tags.values())[:MOST_PAIRS]


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(re.sub("[-:]", "", text)[:8])
    except ValueError:
        return None
