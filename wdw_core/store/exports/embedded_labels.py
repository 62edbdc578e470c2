"""The people, regions and keywords that a photo's own file holds, which a sidecar must respect."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from PIL import ImageFile, IptcImagePlugin

from wdw_core.sources.metadata.encodings import TextReader
from wdw_core.sources.xmp import rdf
from wdw_core.sources.xmp.rdf import Element
from wdw_core.sources.xmp.regions import regions_in, renamed_regions, set_mark
from wdw_core.store.exports.shared_lists import KEYWORDS, SHARED_LISTS, SharedList
from wdw_core.text.safe import one_line
from wdw_core.vision.formats import open_photo

_IIM_KEYWORDS = (2, 25)


@dataclass(frozen=True)
class EmbeddedLabels:
    regions: list[Element] = field(default_factory=list)
    lists: dict[SharedList, list[str]] = field(default_factory=dict)
    renamed: list[Element] = field(default_factory=list)
    """Those of the regions that an export wrote and the user has renamed. Here they have lost their mark."""

    @classmethod
    def of(cls, data: bytes) -> Self:
        regions, lists, renamed = [], {}, []
        with warnings.catch_warnings(action="ignore"), open_photo(data) as image:
            if isinstance(xmp := image.info.get("xmp"), bytes):
                with suppress(ValueError):  # Damaged metadata names nobody.
                    packet = rdf.parse(xmp.rstrip(b"\0 "))
                    regions, renamed = regions_in(packet), renamed_regions(packet)
                    lists = {each: [*filter(None, rdf.texts(packet, each.property))] for each in SHARED_LISTS}
            lists[KEYWORDS] = lists.get(KEYWORDS) or _iim_keywords(image)
        for region in renamed:
            set_mark(region, None)
        return cls(regions, lists, renamed)


def _iim_keywords(image: ImageFile.ImageFile) -> list[str]:
    """Programs read these older keywords only as long as XMP has none."""
    try:
        found = (IptcImagePlugin.getiptcinfo(image) or {}).get(_IIM_KEYWORDS) or []
    except Exception:  # Pillow raises all kinds of errors on a broken block.
        return []
    keywords = [found] if isinstance(found, bytes) else found
    reader = TextReader(keywords, None)
    return [text for keyword in keywords if (text := one_line(reader.read(keyword)))]
