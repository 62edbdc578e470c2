"""Measures a page's layout: where its pictures are, which blocks of text it has, and which are the story."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, pairwise, takewhile

from lxml import etree
from lxml.html import HtmlElement, defs

from wdw_core.sources.harvest.addresses import resolve, site_of
from wdw_core.sources.harvest.markup import LONGEST_CAPTION, text_of

SHORTEST_SENTENCE = 15
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_SHORTEST_PARAGRAPH = 60
_MOST_PARAGRAPHS_IN_A_FRAME = 3
_MOST_LEVELS = 16
_MOST_NEIGHBOURS = 6
_INLINE = defs.font_style_tags | defs.phrase_tags | {"a", "br", "font", "mark", "span", "sub", "sup", "wbr"}
_SUMMARIES = "//meta[@name='description' or @property='og:description']/@content"
_IDEOGRAPH = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_PHOTO_LINK = re.compile(r"\.(jpe?g|png|webp|avif|gif)\b", re.I)

Style = tuple[object, ...]


class Layout:
    """A *block* is an element that is not inline. Its *own* text leaves out the blocks inside it."""

    def __init__(self, root: HtmlElement, pictures: Sequence[HtmlElement], base: str) -> None:
        self._base, self._pictures = base, set(pictures)
        self.summaries = {" ".join(text.split()) for text in root.xpath(_SUMMARIES)}
        self.length: Counter[HtmlElement] = Counter()
        """The characters in each element. Those of Chinese, Japanese and Korean count twice."""
        self.own_length: Counter[HtmlElement] = Counter()
        self.pictures_in = Counter(box for picture in pictures for box in (picture, *picture.iterancestors()))
        # Many pictures ask the same of one ancestor.
        self.text = cache(text_of)
        self.holds = cache(lambda box, *tags: next(box.iter(*tags), None) is not None)
        self._paired_in = cache(self._pair_lists)
        self._list_in = cache(self._find_list)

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
            direct = sum(_width(piece) for piece in pieces if piece)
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

    def is_in_story(self, element: HtmlElement) -> bool:
        """Whether an element is in `main`, or in the smallest box with the headline and most paragraphs."""
        return any(box is self._story or box.tag == "main" for box in element.iterancestors())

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

    def is_slide(self, box: HtmlElement) -> bool:
        """Whether a box, or a wrapper that adds nothing to it, has a neighbour of its kind with a picture."""
        for wrapper in (box, *islice(box.iterancestors(), _MOST_LEVELS)):
            if self.length[wrapper] > self.length[box]:
                break
            for other in (wrapper.getprevious(), wrapper.getnext()):
                if self.pictures_in[other] and self.length[other] and _shape(other) == _shape(wrapper):
                    return True
        return False

    def counterpart(self, picture: HtmlElement) -> HtmlElement | None:
        """Returns the picture's item in a list of texts that follows a list of as many pictures.

        Such lists are two rows of a table, or the slides of a carousel and their captions.
        """
        for item, box in pairwise((picture, *islice(picture.iterancestors(), _MOST_LEVELS))):
            if self.pictures_in[box] > self.pictures_in[item] and item in self._paired_in(box):
                return self._paired_in(box)[item]
        return None

    def _pair_lists(self, pictures: HtmlElement) -> dict[HtmlElement, HtmlElement]:
        if self.length[pictures]:
            return {}
        items = [item for item in pictures if self.pictures_in[item]]
        outermost = [pictures, *takewhile(lambda box: not self.length[box], pictures.iterancestors())][-1]
        for box in islice(self.boxes_after(outermost), 1):
            if len(texts := self._list_in(box)) == len(items):
                return dict(zip(items, texts, strict=True))
        return {}

    def _find_list(self, box: HtmlElement) -> list[HtmlElement]:
        """Returns the parts that a box's text falls into, below any wrappers, if they are of one kind."""
        while len(parts := [part for part in box if self.length[part]]) == 1:
            box = parts[0]
        return parts if len(set(map(_shape, parts))) == 1 else []

    def target_of(self, link: HtmlElement) -> str:
        return resolve(self._base, link.get("href", ""))

    def leads_within_site(self, link: HtmlElement) -> bool:
        return self.leads_away(link) and site_of(self.target_of(link)) == site_of(self._base)

    def leads_away(self, link: HtmlElement) -> bool:
        """Whether a link leads to another page, and not to a larger photo or a script."""
        target = self.target_of(link)
        return target != self._base and not target.startswith("javascript") and not _PHOTO_LINK.search(target)


def is_inline(element: HtmlElement) -> bool:
    return element.tag in _INLINE


def blocks_in(box: HtmlElement) -> Iterator[HtmlElement]:
    return (inner for inner in box.iter() if inner is box or not is_inline(inner))


def _width(text: str) -> int:
    return len(" ".join(text.split())) + len(_IDEOGRAPH.findall(text))


def _shape(box: HtmlElement) -> Style:
    """Slides share this, though the classes of the one that is shown differ."""
    return box.tag, *(child.tag for child in box)


def _style(block: HtmlElement) -> Style:
    """Blocks that are equal in this look alike, whatever their class names say."""
    boxes = (block, *islice(block.iterancestors(), 1))
    return tuple((box.tag, box.get("class"), box.get("style"), box.get("align")) for box in boxes)
