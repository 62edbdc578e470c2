"""Finds the text on a page that is a picture's caption, and the credit beside it."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice, takewhile
from typing import NamedTuple

from lxml.html import HtmlElement

from wdw_core.sources.harvest.layout import HEADINGS, SHORTEST_SENTENCE, Layout, is_inline
from wdw_core.sources.harvest.markup import LONGEST_CAPTION, is_caption, labels_of, plain, text_of

_LONGEST_UNMARKED = 800
_LONGEST_CREDIT = 150
_SHORTEST_HEADLINE = 30
_LONGEST_LABEL = 40
_PROSE = ("p", "ul", "ol", "table", "blockquote")
_CAPTION = re.compile(r"caption|\b(cutline|legende?|bildunterschrift|(image|img|photo) desc(ription)?)\b")
_DESCRIPTION = re.compile(r"\bdesc(ription)?\b")
_CREDIT = re.compile(r"credit|copyright|\b(attribution|photographer|byline|source)\b")
_SENTENCE = re.compile(r"\s*([^\s/©]+\s+){7,}\S+\.\s*")
_ENDS_IN_CREDIT = re.compile(
    r"(\([^()]*\b(photo|image)s?\b[^()]*\)|(©|\b(photo\w*|picture|foto):)[^.]+\.?)$", re.I
)


class Caption(NamedTuple):
    text: str
    credit: str | None = None


class CaptionFinder:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        # Many pictures may ask the same of one box.
        self._marked_in = cache(self._find_marked)
        self._main_text = cache(self._find_main_text)
        self._is_card = cache(self._looks_like_card)
        self._read = cache(self._read_caption)

    def caption_of(self, picture: HtmlElement) -> Caption | None:
        """Takes what the page marks as the caption, or else text that the layout sets beside the picture."""
        frames = list(self._layout.frames(picture))
        for holder in self._marked(picture, frames):
            if caption := self._read(holder):
                return caption
        if stated := plain(picture.get("data-caption") or picture.get("data-image-caption")):
            return Caption(stated) if is_caption(stated) else None
        if any(map(self._layout.leads_away, picture.iterancestors("a"))):
            return None
        block = self._unmarked(picture, frames)
        return None if block is None else self._read(block)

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
            inner = [box] if _is_marked(box) else self._marked_in(box)
            yield from (holder for holder in inner if layout.text(box).startswith(layout.text(holder)))
            if self._is_sentence(box):
                return

    def _find_marked(self, box: HtmlElement) -> list[HtmlElement]:
        layout = self._layout
        texts = (
            inner for inner in box.iterdescendants() if layout.length[inner] and not layout.pictures_in[inner]
        )
        return sorted(filter(_is_marked, texts), key=lambda inner: -layout.length[inner])[:1]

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
        if layout.length[block] > _LONGEST_UNMARKED or self._is_mostly_links(block):
            return False
        is_frame, text = bool(layout.pictures_in[box]), layout.text(block)
        if box.tag == "figure":
            return is_frame
        if block.tag not in HEADINGS and (_repeats_alt(text, picture) or _ENDS_IN_CREDIT.search(text)):
            return True
        if self._is_card(box) or not layout.is_in_story(picture):
            return False
        if not is_frame and text in layout.summaries:
            return False
        if layout.position[block] < layout.position[picture] and not layout.pictures_in[block]:
            return self._stands_out(block)
        # A paragraph that merely follows a picture, or flows around it, is the story's.
        in_prose = box.tag == "p" if is_frame else layout.holds(box, *_PROSE)
        return not (in_prose or layout.is_running_text(block)) or self._stands_out(block)

    def _find_main_text(self, box: HtmlElement) -> HtmlElement | None:
        """Returns the longest block that is more than a credit. The others are labels and the like."""
        lengths = self._layout.own_length
        blocks = sorted(_blocks(box), key=lambda block: -lengths[block])
        sentences = takewhile(lambda block: lengths[block] >= SHORTEST_SENTENCE, blocks)
        return next(filter(self._is_more_than_credit, sentences), None)

    def _is_more_than_credit(self, block: HtmlElement) -> bool:
        if self._layout.length[block] > 2 * LONGEST_CAPTION:
            return True
        return not _is_credit(block) and is_caption(text_of(block, without=[*self._credits_in(block)]))

    def _is_sentence(self, box: HtmlElement) -> bool:
        return self._layout.length[box] >= SHORTEST_SENTENCE and self._is_more_than_credit(box)

    def _looks_like_card(self, box: HtmlElement) -> bool:
        """Whether a box is a story's header, a teaser or a form."""
        has_heading = self._layout.holds(box, *HEADINGS, "time", "form")
        return has_heading or any(map(self._is_headline, _blocks(box)))

    def _is_headline(self, block: HtmlElement) -> bool:
        is_long = self._layout.length[block] >= _SHORTEST_HEADLINE
        return is_long and len(block.findall(".//a")) == 1 and self._is_mostly_links(block)

    def _is_mostly_links(self, block: HtmlElement) -> bool:
        layout = self._layout
        linked = sum(layout.length[link] for link in block.iter("a") if layout.leads_away(link))
        return linked > 0.8 * layout.length[block] and not _is_credit(block)

    def _stands_out(self, block: HtmlElement) -> bool:
        """Whether a paragraph among the story's has a style of its own."""
        layout = self._layout
        is_centred = "center" in block.get("style", "") + block.get("align", "")
        emphasis = ("em", "i", "small", "b", "strong") if is_centred else ("em", "i", "small")
        if sum(layout.length[part] for part in block.iterchildren(*emphasis)) == layout.length[block]:
            return True
        if layout.pictures_in[block]:
            return False
        describes = any(_DESCRIPTION.search(labels_of(box)) for box in (block, block.getparent(), *block[:1]))
        is_distinct = (is_centred or describes) and not layout.is_running_text(block)
        return is_distinct or layout.is_kept_for_pictures(block)

    def _read_caption(self, holder: HtmlElement) -> Caption | None:
        layout = self._layout
        if layout.length[holder] > 2 * LONGEST_CAPTION or self._is_mostly_links(holder):
            return None
        if any(map(self._is_headline, holder.iter(*HEADINGS))):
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
                if _is_credit(inner) or (opens and layout.text(holder).startswith("©")):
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


def _blocks(box: HtmlElement) -> Iterator[HtmlElement]:
    return (inner for inner in box.iter() if inner is box or not is_inline(inner))


def _repeats_alt(text: str, picture: HtmlElement) -> bool:
    """Many pages copy the caption into `alt`, with or without its credit."""
    alt = " ".join(picture.get("alt", "").split())
    return len(alt) >= max(SHORTEST_SENTENCE, len(text) / 2) and alt in text


def _is_marked(element: HtmlElement) -> bool:
    return bool(_CAPTION.search(labels_of(element)))


def _is_credit(element: HtmlElement) -> bool:
    named = element.tag == "cite" or _CREDIT.search(labels_of(element))
    if named and _SENTENCE.fullmatch(element.text or ""):
        return False  # Some pages put the caption itself into `cite`.
    # A wrapper named "caption-and-credit" is not the credit.
    return bool(named) and not any(
        _is_marked(inner) and not _CREDIT.search(labels_of(inner)) for inner in element
    )
