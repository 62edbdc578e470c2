"""Edits the lists of an XMP packet that an export shares with the user: people and keywords.

Beside each list, the `wdw` namespace records which items are the export's. No other is ever removed.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from wdw_core.sources.xmp import rdf
from wdw_core.sources.xmp.rdf import Element
from wdw_core.sources.xmp.regions import PATHS, PEOPLE
from wdw_core.text.spellings import fold


@dataclass(frozen=True)
class SharedList:
    property: str
    noun: str
    """Ends the names of its records, as in `wdw:ExportedKeywords`."""
    repeats_the_photo: bool
    """Whether the sidecar repeats the photo's own items, which its list would otherwise hide."""

    def exported(self, packet: Element) -> list[str]:
        return rdf.texts(packet, f"wdw:Exported{self.noun}")

    def withdrawn(self, packet: Element) -> list[str]:
        """Our earlier items that have been embedded in the photo. The next embedding takes them out."""
        return rdf.texts(packet, f"wdw:Withdrawn{self.noun}")

    def copied(self, packet: Element) -> list[str]:
        return rdf.texts(packet, f"wdw:Copied{self.noun}")

    def update(
        self,
        packet: Element,
        wanted: Sequence[str],
        in_photo: Sequence[str] | None,
        marked: Collection[str] = (),
    ) -> None:
        """Makes `wanted` the export's items.

        `in_photo` is the photo's embedded list, or None if it cannot be read. `marked` are those of its
        items that the photo itself shows to be an export's.
        """
        exported, copied, listed = (
            self.exported(packet),
            self.copied(packet),
            rdf.texts(packet, self.property),
        )
        theirs = [item for item in listed if item not in exported and item not in copied]
        once_ours = {*exported, *self.withdrawn(packet), *marked}
        in_photo = copied if in_photo is None else in_photo
        own = [item for item in in_photo if item not in once_ours]

        # Where another program began the list, it has chosen what to take from the photo.
        repeats = self.repeats_the_photo and (copied or not theirs) and (wanted or theirs)
        wanted_keys = set(map(fold, wanted))
        copies = _new([item for item in own if repeats or fold(item) in wanted_keys], theirs)
        ours = _new(wanted, [*theirs, *copies], kept=exported)
        # A copy that somebody has deleted from the sidecar does not come back.
        shown = [item for item in copies if item in listed or item not in copied]

        self._set_items(packet, [*theirs, *shown, *ours])
        withdrawn = [item for item in in_photo if item in once_ours and item not in (*ours, *theirs)]
        records = {"Exported": ours, "Copied": copies if wanted else [], "Withdrawn": withdrawn}
        for kind, items in records.items():
            rdf.set_texts(packet, f"wdw:{kind}{self.noun}", items)

    def _set_items(self, packet: Element, items: list[str]) -> None:
        """The items that stay keep their places and their qualifiers."""
        array, listed = rdf.child(packet, self.property), rdf.texts(packet, self.property)
        rdf.remove(item for item in rdf.items(array) if rdf.text_of(item) not in items)
        for item in items:
            if item not in listed:
                array = rdf.add_property(packet, rdf.element(self.property)) if array is None else array
                rdf.add_item(array, rdf.text("rdf:li", item))
        if listed and not items:
            rdf.remove([array])


NAMES = SharedList(PEOPLE, "Names", repeats_the_photo=False)
KEYWORDS = SharedList("dc:subject", "Keywords", repeats_the_photo=True)
KEYWORD_PATHS = SharedList(PATHS, "Paths", repeats_the_photo=True)
SHARED_LISTS = NAMES, KEYWORDS, KEYWORD_PATHS


def _new(items: Sequence[str], present: Sequence[str], kept: Collection[str] = ()) -> list[str]:
    """The distinct items that are not present in some spelling, and those that are `kept` in any case."""
    keys = set(map(fold, present))
    return [item for item in dict.fromkeys(items) if fold(item) not in keys or item in kept]
