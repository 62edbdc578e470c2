"""Measures a page's layout: where its pictures are, which blocks of text it has, and which are the story."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement, defs

from wdw_core.sources.harvest.addresses import resolve
from wdw_core.sources.harvest.markup import LONGEST_CAPTION, text_of

SHORTEST_SENTENCE = 15
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_SHORTEST_PARAGRAPH = 60
_MOST_PARAGRAPHS_IN_A_FRAME = 3
_MOST_LEVELS = 16
_MOST_NEIGHBOURS = 6
_INLINE = defs.font_style_tags | defs.phrase_tags | {"a", "br", "font", "mark", "span", "sub", "sup", "wbr"}
_SUMMARIES = "//meta[@name='description' or @property='og:description']/@content"
_PHOTO_LINK = re.compile(r"\.(jpe?g|png|webp|avif|gif)\b", re.I)

Style = tuple[object, ...]


class Layout:
    """A *block* is an element that is not inline. Its *own* text leaves out the blocks inside it."""

    def __init__(self, root: HtmlElement, pictures: Sequence[HtmlElement], base: str) -> None:
        self._base, self._pictures = base, set(pictures)
        self.summaries = {" ".join(text.split()) for text in root.xpath(_SUMMARIES)}
        self.length: Counter[HtmlElement] = Counter()
        """The characters in each element."""
        self.own_length: Counter[HtmlElement] = Counter()
        self.pictures_in = Counter(box for picture in pictures for box in (picture, *picture.iterancestors()))
        # Many pictures ask the same of one ancestor.
        self.text = cache(text_of)
        self.holds = cache(lambda box, *tags: next(box.iter(*tags), None) is not None)

        self.position = {element: index for index, element in enumerate(root.iter())}
        self._measure()
        self._figures_in: Counter[HtmlElement] = Counter()
        self._beside_picture: Counter[Style] = Counter()
        self._elsewhere: Counter[Style] = Counter()
        self._count_figures(root)
        self._count_styles(root)
        self._paragraphs_in = Counter(
            box
            for block in root.iter("p")
            if self.own_length[block] >= _SHORTEST_PARAGRAPH and self.is_running_text(block)
            for box in block.iterancestors()
        )
        self._paragraphs = self._paragraphs_in[root]
        headline = (box for title in root.iter("h1") for box in title.iterancestors())
        stories = (box for box in headline if self._paragraphs_in[box] > self._paragraphs / 2)
        self._story = min(stories, key=self.length.__getitem__, default=root)

    def _measure(self) -> None:
        for element in reversed(self.position):
            pieces = (element.text, *(child.tail for child in element))
            direct = sum(len(" ".join(piece.split())) for piece in pieces if piece)
            self.length[element] = direct + sum(self.length[child] for child in element)
            inline = sum(self.own_length[child] for child in element if is_inline(child))
            self.own_length[element] = direct + inline

    def _count_figures(self, root: HtmlElement) -> None:
        """Pictures with no text between them are one figure: two sizes of a photo, or photos side by side."""
        figure: set[HtmlElement] = set()
        for event, element in etree.iterwalk(root, events=("start", "end")):
            if event == "start" and element in self._pictures:
                new = {element, *element.iterancestors()} - figure
                self._figures_in.update(new)
                figure |= new
            if ((element.text if event == "start" else element.tail) or "").strip():
                figure = set()

    def _count_styles(self, root: HtmlElement) -> None:
        """Counts the blocks of each style that are beside a picture, and those that are not."""
        groups: dict[tuple[HtmlElement, Style], list[bool]] = {}
        nearest, follows_picture = {None: root}, False
        for element in root.iter():
            # This is the smallest box around the element that has a picture.
            nearest[element] = element if self.pictures_in[element] else nearest[element.getparent()]
            follows_picture |= element in self._pictures
            if not is_inline(element) and self.own_length[element] >= SHORTEST_SENTENCE:
                groups.setdefault((nearest[element], _style(element)), []).append(follows_picture)
                follows_picture = False
        for (box, style), follows in groups.items():
            beside = 1 if len(follows) == 1 and self._is_small_figure(box) else sum(follows)
            self._beside_picture[style] += beside
            self._elsewhere[style] += len(follows) - beside

    def _is_small_figure(self, box: HtmlElement) -> bool:
        return self._figures_in[box] == 1 and self.length[box] <= 2 * LONGEST_CAPTION

    def is_running_text(self, block: HtmlElement) -> bool:
        """Whether blocks of this style mostly follow other text, as a story's paragraphs do."""
        return self._elsewhere[_style(block)] > max(1, self._beside_picture[_style(block)])

    def is_kept_for_pictures(self, block: HtmlElement) -> bool:
        """Whether the page has several blocks of this style, each beside a picture."""
        return self._beside_picture[_style(block)] > 1 and not self._elsewhere[_style(block)]

    def holds_story(self, box: HtmlElement) -> bool:
        return (
            box.tag in ("main", "body")
            or self.holds(box, "h1")
            or self._paragraphs_in[box] > max(_MOST_PARAGRAPHS_IN_A_FRAME, self._paragraphs / 2)
        )

    def is_in_story(self, picture: HtmlElement) -> bool:
        """Whether a picture is in `main`, or in the smallest box with the headline and most paragraphs."""
        return any(box is self._story or box.tag == "main" for box in picture.iterancestors())

    def frames(self, picture: HtmlElement) -> Iterator[HtmlElement]:
        """Yields the elements around a picture that hold one figure and little else, from the inside out."""
        for box in islice(picture.iterancestors(), _MOST_LEVELS):
            if (
                not self._is_small_figure(box)
                or box.tag in ("main", "body", "head", "html")
                or (box.tag == "article" and self.holds_story(box))
                or (self._paragraphs_in[box] >= _MOST_PARAGRAPHS_IN_A_FRAME and box.tag != "figure")
            ):
                return
            yield box

    def boxes_after(self, box: HtmlElement) -> Iterator[HtmlElement]:
        """Yields the next few siblings that have text, up to the next picture."""
        for sibling in islice(box.itersiblings(), _MOST_NEIGHBOURS):
            if self.pictures_in[sibling]:
                return
            if self.length[sibling]:
                yield sibling

    def leads_away(self, link: HtmlElement) -> bool:
        """Whether a link leads to another page, and not to a larger photo or a script."""
        target = resolve(self._base, link.get("href", ""))
        return target != self._base and not target.startswith("javascript") and not _PHOTO_LINK.search(target)


def is_inline(element: HtmlElement) -> bool:
    return element.tag in _INLINE


def _style(block: HtmlElement) -> Style:
    """Blocks that are equal in this look alike, whatever their class names say."""
    boxes = (block, *islice(block.iterancestors(), 1))
    return tuple((box.tag, box.get("class"), box.get("style"), box.get("align")) for box in boxes)
