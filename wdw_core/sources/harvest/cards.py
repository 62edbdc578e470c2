"""Recognises cards: boxes whose picture and text stand for a story, an author or a sponsor."""

from functools import cache
from itertools import islice

from lxml.html import HtmlElement

from wdw_core.sources.harvest.labels import is_credit
from wdw_core.sources.harvest.layout import HEADINGS, Layout, blocks_in

_SHORTEST_HEADLINE = 30
_MOST_LINKS = 50


class Cards:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        # Many pictures may ask the same of one box.
        self.is_card = cache(self._looks_like_card)

    def _looks_like_card(self, box: HtmlElement) -> bool:
        """Whether a box is a story's header, a teaser or a form."""
        layout = self._layout
        if layout.holds(box, "h1", "form") or any(map(self._is_headline, blocks_in(box))):
            return True
        return self.is_titled(box) and any(map(layout.leads_within_site, box.iter("a")))

    def is_titled(self, box: HtmlElement) -> bool:
        return self._layout.holds(box, *HEADINGS, "time")

    def stands_for_link(self, picture: HtmlElement, block: HtmlElement) -> bool:
        """Whether a picture advertises another page. `block` is the text beside it.

        A gallery's photos may also link to pages of their own, but no text repeats such a link.
        """
        layout = self._layout
        around = next(box for box in (block, *block.iterancestors()) if layout.pictures_in[box])
        links = [
            link
            for link in islice(around.iter("a"), _MOST_LINKS)
            if layout.length[link] and layout.leads_away(link)
        ]
        if (own := next(filter(layout.leads_away, picture.iterancestors("a")), None)) is not None:
            is_repeated = layout.target_of(own) in map(layout.target_of, links)
            return is_repeated or not (layout.leads_within_site(own) and layout.is_kept_for_pictures(block))
        # A portrait's or a thumbnail's `alt` is often the text of its card's link.
        alt = " ".join(picture.get("alt", "").split())
        return any(layout.text(link) == alt and block not in link.iterancestors() for link in links)

    def has_linked_heading(self, box: HtmlElement) -> bool:
        return any(map(self._is_headline, box.iter(*HEADINGS)))

    def is_mostly_links(self, block: HtmlElement) -> bool:
        layout = self._layout
        linked = sum(layout.length[link] for link in block.iter("a") if layout.leads_away(link))
        return linked > 0.8 * layout.length[block] and not is_credit(block)

    def _is_headline(self, block: HtmlElement) -> bool:
        """Whether the block's text, or its own text without the blocks inside it, is one long link."""
        layout = self._layout
        for link in filter(layout.leads_within_site, block.iterchildren("a")):
            if layout.own_length[block] == layout.length[link] >= _SHORTEST_HEADLINE:
                return not is_credit(block)
        is_long = layout.length[block] >= _SHORTEST_HEADLINE
        return is_long and len(block.findall(".//a")) == 1 and self.is_mostly_links(block)
