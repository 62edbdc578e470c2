"""Finds the text on a page that is a picture's caption, and the credit beside it."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from wdw_core.sources.harvest.cards import Cards
from wdw_core.sources.harvest.labels import is_credit, is_description, is_marked
from wdw_core.sources.harvest.layout import HEADINGS, SHORTEST_SENTENCE, Layout, blocks_in, is_inline
from wdw_core.sources.harvest.markup import LONGEST_CAPTION, is_caption, plain, text_of

_LONGEST_UNMARKED = 800
_LONGEST_CREDIT = 150
_LONGEST_LABEL = 40
_PROSE = ("p", "ul", "ol", "table", "blockquote")
_ENDS_IN_CREDIT = re.compile(
    r"(\([^()]*\b(photo|image)s?\b[^()]*\)|(©|\b(photo\w*|picture|foto):)[^.]+\.?)$", re.I
)


class Caption(NamedTuple):
    text: str
    credit: str | None = None


class CaptionFinder:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._cards = layout, Cards(layout)
        # Many pictures may ask the same of one box.
        self._marked_in = cache(self._find_marked)
        self._main_text = cache(self._find_main_text)
        self._lists_captions = cache(self._is_list_of_captions)
        self._read = cache(self._read_caption)

    def caption_of(self, picture: HtmlElement) -> Caption | None:
        """Takes what the page marks as the caption, or else text that the layout sets beside the picture."""
        item = self._layout.counterpart(picture)
        if item is not None and self._lists_captions(item.getparent()):
            return self._read(item)
        frames = list(self._layout.frames(picture))
        for holder in self._marked(picture, frames):
            if caption := self._read(holder):
                return caption
        if stated := plain(picture.get("data-caption") or picture.get("data-image-caption")):
            return Caption(stated) if is_caption(stated) else None
        block = self._unmarked(picture, frames)
        return None if block is None or self._cards.stands_for_link(picture, block) else self._read(block)

    def _is_list_of_captions(self, box: HtmlElement) -> bool:
        """Two texts after two pictures may also be one caption and its credit, or the story."""
        layout = self._layout
        items = [item for item in box if layout.length[item]]
        if box.tag == "figcaption" or any(is_inline(item) or is_credit(item) for item in items):
            return False
        if all(is_marked(item) or self._marked_in(item) for item in items):
            return True
        is_list = box.tag in ("tr", "ul", "ol") or (len(items) > 2 and items[0].tag != "p")
        return is_list and layout.is_in_story(box) and not self._cards.is_card(box)

    def _marked(self, picture: HtmlElement, frames: list[HtmlElement]) -> Iterator[HtmlElement]:
        """Yields the elements whose tag or class calls them a caption, the nearest first."""
        layout = self._layout
        for frame in frames:
            if frame.tag == "figure":
                yield from frame.iterchildren("figcaption")
            yield from self._marked_in(frame)
        for figure in islice(picture.iterancestors("figure"), 2):
            # One caption may serve all the pictures of a figure.
            if figure not in frames and len(list(islice(figure.iter("figcaption"), 2))) == 1:
                yield from figure.iterchildren("figcaption")
        for box in layout.boxes_after(frames[-1] if frames else picture):
            inner = [box] if is_marked(box) else self._marked_in(box)
            yield from (holder for holder in inner if layout.text(box).startswith(layout.text(holder)))
            if self._is_sentence(box):
                return

    def _find_marked(self, box: HtmlElement) -> list[HtmlElement]:
        layout = self._layout
        texts = (
            inner for inner in box.iterdescendants() if layout.length[inner] and not layout.pictures_in[inner]
        )
        return sorted(filter(is_marked, texts), key=lambda inner: -layout.length[inner])[:1]

    def _unmarked(self, picture: HtmlElement, frames: list[HtmlElement]) -> HtmlElement | None:
        """Returns the nearest text, if the layout sets it apart. A short label yields to text further out."""
        layout, found = self._layout, None
        for box in (*frames, *layout.boxes_after(frames[-1] if frames else picture)):
            if found is not None and (box not in frames or layout.length[found] > _LONGEST_LABEL):
                break
            if (block := self._main_text(box)) is not None:
                if self._is_set_apart(block, box, picture):
                    found = block
                elif box not in frames or layout.length[block] > _LONGEST_LABEL:
                    break
        return found

    def _is_set_apart(self, block: HtmlElement, box: HtmlElement, picture: HtmlElement) -> bool:
        """`block` is the main text of `box`, which is a frame of the picture or comes after it."""
        layout = self._layout
        if layout.length[block] > _LONGEST_UNMARKED or self._cards.is_mostly_links(block):
            return False
        is_frame, text = bool(layout.pictures_in[box]), layout.text(block)
        if box.tag == "figure":
            return is_frame and not self._cards.has_linked_heading(box)
        if block.tag not in HEADINGS and (_repeats_alt(text, picture) or _ENDS_IN_CREDIT.search(text)):
            return True
        if block.tag in HEADINGS or self._cards.is_card(box) or not layout.is_in_story(picture):
            return False
        is_titled = self._cards.is_titled(box)
        if (is_titled or not is_frame) and text in layout.summaries:
            return False
        if is_titled:  # The text under a title is mostly a section of the story.
            return _describes(block) or (layout.is_slide(box) and layout.is_kept_for_pictures(block))
        if layout.position[block] < layout.position[picture] and not layout.pictures_in[block]:
            return self._stands_out(block)
        # A paragraph that merely follows a picture, or flows around it, is the story's.
        in_prose = box.tag == "p" if is_frame else layout.holds(box, *_PROSE)
        return not (in_prose or layout.is_running_text(block)) or self._stands_out(block)

    def _find_main_text(self, box: HtmlElement) -> HtmlElement | None:
        """Returns the longest block that is more than a credit, and a heading only if there is no other."""
        lengths = self._layout.own_length
        sentences = [block for block in blocks_in(box) if lengths[block] >= SHORTEST_SENTENCE]
        sentences.sort(key=lambda block: (block.tag in HEADINGS, -lengths[block]))
        return next(filter(self._is_more_than_credit, sentences), None)

    def _is_more_than_credit(self, block: HtmlElement) -> bool:
        if self._layout.length[block] > 2 * LONGEST_CAPTION:
            return True
        return not is_credit(block) and is_caption(text_of(block, without=[*self._credits_in(block)]))

    def _is_sentence(self, box: HtmlElement) -> bool:
        return self._layout.length[box] >= SHORTEST_SENTENCE and self._is_more_than_credit(box)

    def _stands_out(self, block: HtmlElement) -> bool:
        """Whether a paragraph among the story's has a style of its own."""
        layout = self._layout
        is_centred = "center" in block.get("style", "") + block.get("align", "")
        emphasis = ("em", "i", "small", "b", "strong") if is_centred else ("em", "i", "small")
        if sum(layout.length[part] for part in block.iterchildren(*emphasis)) == layout.length[block]:
            return True
        if layout.pictures_in[block]:
            return False
        before = block.getprevious()
        is_announced = bool(layout.pictures_in[before]) and not layout.length[before] and is_marked(before)
        is_distinct = (is_centred or is_announced or _describes(block)) and not layout.is_running_text(block)
        return is_distinct or layout.is_kept_for_pictures(block)

    def _read_caption(self, holder: HtmlElement) -> Caption | None:
        layout = self._layout
        if layout.length[holder] > 2 * LONGEST_CAPTION or self._cards.is_mostly_links(holder):
            return None
        if self._cards.has_linked_heading(holder):
            return None
        credits = [*self._credits_in(holder)]
        text = text_of(holder, without=[*credits, *self._repeated_in(holder)])
        if not is_caption(text):
            return None
        if not credits and not layout.pictures_in[holder] and layout.pictures_in[holder.getparent()] <= 1:
            credits = [*self._credits_in(holder.getparent())]
        return Caption(text, layout.text(credits[0]).strip("()| ") if credits else None)

    def _credits_in(self, holder: HtmlElement) -> Iterator[HtmlElement]:
        """Yields the first element that the page calls a credit, or that opens the text with a © line."""
        layout = self._layout
        for inner in islice(holder.iterdescendants(), 50):
            if 0 < layout.length[inner] < _LONGEST_CREDIT:
                opens = layout.text(inner).startswith("©") and layout.length[inner] < layout.length[holder]
                if is_credit(inner) or (opens and layout.text(holder).startswith("©")):
                    yield inner
                    return

    def _repeated_in(self, holder: HtmlElement) -> Iterator[HtmlElement]:
        """Yields the parts that another part repeats. A page shows only one, by the width of the screen."""
        layout = self._layout
        for box in holder.iter():
            parts = [part for part in box if layout.length[part] >= SHORTEST_SENTENCE]
            parts.sort(key=lambda part: -layout.length[part])
            for part in parts[1:]:
                if layout.text(parts[0]).startswith(layout.text(part).rstrip(".… ")):
                    yield part


def _describes(block: HtmlElement) -> bool:
    return any(map(is_description, (block, block.getparent(), *block[:1])))


def _repeats_alt(text: str, picture: HtmlElement) -> bool:
    """Many pages copy the caption into `alt`, with or without its credit."""
    alt = " ".join(picture.get("alt", "").split())
    return len(alt) >= max(SHORTEST_SENTENCE, len(text) / 2) and alt in text
