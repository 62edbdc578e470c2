"""Which images of a page are its photos, and which text is the caption of each."""

import re
from collections import Counter
from functools import cache
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from wdw_core.errors import Reason
from wdw_core.sources.entries import Skip
from wdw_core.sources.harvest.addresses import resolve
from wdw_core.sources.harvest.findings import Photo
from wdw_core.sources.harvest.markup import LONGEST_CAPTION, is_caption, labels_of, plain, text_of
from wdw_core.sources.harvest.renditions import Rendition, largest_rendition, pixels

MOST_IMAGES = 1000
_SMALLEST_WIDTH = 150
_MOST_LEVELS = 8
_MOST_NEIGHBOURS = 6
_UNMARKED_LENGTHS = range(15, 400)

_IMAGES = ("img", "amp-img")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_PROSE = ("p", "ul", "ol", "table", "blockquote", *_HEADINGS)
_UNREAD = ("script", "style", "svg", "button", "select", "label", "iframe", "video", "template", "noscript")
_SPOKEN_ONLY = re.compile(r"\b(sr only|visually ?hidden|screen ?reader)\b")
_CAPTION = re.compile(r"caption|\b(cutline|legende|bildunterschrift|(image|img|photo) desc(ription)?)\b")
_CREDIT = re.compile(r"credit|copyright|\b(attribution|photographer|byline|source)\b")
_EMBLEM = re.compile(r"\b(logo|avatar|icon|badge|emoji)s?\b")
_STAND_IN = re.compile(r"\b(placeholder|spacer|blank|transparent|loading|pixel)\b")
_ELSEWHERE = re.compile(
    r"\b(related|teasers?|promo|recommend\w*|recirc\w*|newsletter|trending|most (read|popular)|advert\w*"
    r"|author|byline|comments?)\b"
)
_PHOTO_LINK = re.compile(r"\.(jpe?g|png|webp|avif|gif)\b", re.I)


def find_photos(root: HtmlElement, base: str) -> tuple[list[Photo], list[Skip]]:
    """Returns the captioned photos and the skipped images. Changes the tree.

    `alt` is never taken for a caption: it is mostly a headline or a file's name.
    """
    images = _images(root)
    unused = []
    if len(images) > MOST_IMAGES:
        unused.append(Skip(base, Reason.TOO_LARGE, f"only the first {MOST_IMAGES:,} images were read"))
    shown = {image: largest_rendition(image) for image in images[:MOST_IMAGES]}
    pictures = {image: size for image, size in shown.items() if size and not _is_emblem(image, size)}
    layout = _PageLayout(list(pictures), base)
    photos = []
    for image, rendition in shown.items():
        if rendition is None:
            continue
        url = resolve(base, rendition.url)
        if image not in pictures or layout.is_teaser(image):
            unused.append(Skip(url, Reason.LOGO_OR_TEASER, f"on {base}"))
        elif photo := layout.captioned(image, url):
            photos.append(photo)
        else:
            unused.append(Skip(url, Reason.NO_CAPTION, f"on {base}"))
    return photos, unused


def _images(root: HtmlElement) -> list[HtmlElement]:
    """One element for each picture, in a tree cleared of text that readers do not see."""
    for fallback in root.xpath("//noscript[.//img][not(ancestor::amp-img)]"):
        # It stands in for the lazy image beside it, which may have no address of its own.
        beside = "(preceding-sibling::*[1] | following-sibling::*[1])[self::img or self::picture]"
        twins = fallback.xpath(f"{beside}/descendant-or-self::img")
        if any((size := largest_rendition(twin)) and not _is_emblem(twin, size) for twin in twins):
            continue
        for twin in twins:
            twin.tag = "template"
        fallback.tag = "span"
    for element in list(root.iterdescendants()):
        if element.tag in _UNREAD or _SPOKEN_ONLY.search(labels_of(element)):
            if element.tag == "button" and element.find(".//img") is not None:
                element.text = None  # A photo that enlarges when clicked.
            else:
                element.tag = "template"
    etree.strip_elements(root, "template", with_tail=False)
    return root.xpath("//amp-img | //img[not(ancestor::amp-img)] | //picture[not(.//img)]")


def _is_emblem(image: HtmlElement, rendition: Rendition) -> bool:
    path = rendition.url.partition("?")[0].lower()
    name = re.findall(r"[a-z]+", path.rpartition("/")[2])
    return (
        rendition.width < _SMALLEST_WIDTH
        or path.endswith((".svg", ".ico"))
        or bool(_EMBLEM.search(labels_of(image)))
        # A long name is a headline, which may well speak of a logo or an icon.
        or (len(name) <= 4 and any(kind.search(" ".join(name)) for kind in (_EMBLEM, _STAND_IN)))
        or (pixels(image, "width") or 0) > 5 * (pixels(image, "height") or float("inf"))
    )


class _PageLayout:
    def __init__(self, pictures: list[HtmlElement], base: str) -> None:
        self._base = base
        self._held = Counter(box for picture in pictures for box in (picture, *picture.iterancestors()))
        # Many pictures ask the same of one ancestor.
        self._below = cache(HtmlElement.findall)
        self._text = cache(text_of)
        self._marked_in = cache(self._find_marked)
        self._holds = cache(lambda box, *tags: next(box.iter(*tags), None) is not None)

    def is_teaser(self, image: HtmlElement) -> bool:
        for box in image.iterancestors():
            # The story's own wrappers carry all kinds of labels.
            if box.tag in ("main", "body") or self._holds(box, "h1"):
                break
            if box.tag in ("nav", "footer") or (box.tag == "a" and self._text(box) and self._leads_away(box)):
                return True
            if _ELSEWHERE.search(labels_of(box)) and len(self._below(box, "p")) < _MOST_NEIGHBOURS:
                return True
        return False

    def captioned(self, image: HtmlElement, url: str) -> Photo | None:
        marked, unmarked = self._texts_near(image)
        if marked is None and (stated := plain(image.get("data-caption") or image.get("data-image-caption"))):
            return Photo(url, stated) if is_caption(stated) else None
        holder = unmarked if marked is None else marked
        if holder is None or self._is_headline(holder):
            return None
        if marked is None and not self._may_be_caption(holder, image):
            return None
        credit = _credit_in(holder)
        caption = text_of(holder, without=credit)
        if not is_caption(caption):
            return None
        if credit is None and not self._holds(holder, *_IMAGES) and self._held[holder.getparent()] <= 1:
            credit = _credit_in(holder.getparent())
        return Photo(url, caption, {"credit": None if credit is None else self._text(credit).strip("()| ")})

    def _texts_near(self, image: HtmlElement) -> tuple[HtmlElement | None, HtmlElement | None]:
        """The element that the page marks as this image's caption, or else the text closest to it."""
        box, unmarked = image, None
        for parent in islice(image.iterancestors(), _MOST_LEVELS):
            if parent.tag == "figure" and (captions := self._below(parent, "figcaption")):
                shared = self._held[parent] > 1 and len(self._below(parent, ".//figcaption")) > 1
                if not shared and 0 < len(self._text(captions[0])) <= LONGEST_CAPTION:
                    return captions[0], None
            if self._held[parent] > 1 and not self._text(parent):
                box = parent  # Pictures side by side share the caption below them.
            elif self._is_frame(parent):
                if (marked := self._marked_in(parent)) is not None:
                    return marked, None
                if unmarked is None and self._text(parent):
                    unmarked = parent
                box = parent
            else:
                break
        after = self._text_after(box)
        if after is not None and _is_marked(after) and len(self._text(after)) <= LONGEST_CAPTION:
            return after, None
        return None, after if unmarked is None else unmarked

    def _is_frame(self, box: HtmlElement) -> bool:
        """Whether the element holds one picture and little else."""
        return (
            self._held[box] == 1
            and box.tag not in ("article", "main", "body", "head", "html")
            and len(self._text(box)) <= LONGEST_CAPTION
            and (len(self._below(box, "p")) <= 2 or box.tag == "figure")
        )

    def _find_marked(self, frame: HtmlElement) -> HtmlElement | None:
        texts = (box for box in frame.iterdescendants() if not self._held[box] and _is_marked(box))
        return max(texts, key=lambda box: len(self._text(box)), default=None)

    def _text_after(self, box: HtmlElement) -> HtmlElement | None:
        for sibling in islice(box.itersiblings(), _MOST_NEIGHBOURS):
            if self._held[sibling]:
                break
            if self._text(sibling):
                inner = self._marked_in(sibling)
                opens = inner is not None and self._text(sibling).startswith(self._text(inner))
                return inner if opens and not _is_marked(sibling) else sibling
        return None

    def _leads_away(self, link: HtmlElement) -> bool:
        target = resolve(self._base, link.get("href", ""))
        return target != self._base and not target.startswith("javascript") and not _PHOTO_LINK.search(target)

    def _is_headline(self, holder: HtmlElement) -> bool:
        """Most of the text is a link to another story."""
        linked = sum(len(self._text(link)) for link in holder.iter("a") if self._leads_away(link))
        return linked > 0.8 * len(self._text(holder))

    def _may_be_caption(self, holder: HtmlElement, image: HtmlElement) -> bool:
        """Whether unmarked text is set apart from the story, as a caption is."""
        text = self._text(holder)
        if len(text) not in _UNMARKED_LENGTHS or self._holds(holder, *_HEADINGS, "time", "input", "ul"):
            return False
        if any(self._text(link) == text for link in holder.iter("a")):
            return False
        if any(box.tag == "aside" or self._leads_away(box) for box in image.iterancestors("a", "aside")):
            return False
        if holder.tag == "p" and len(holder) == 1 and holder[0].tag in ("em", "i", "small"):
            return self._text(holder[0]) == text
        if self._held[holder]:
            return holder.tag not in _PROSE
        return not self._holds(holder, *_PROSE) or text == " ".join(image.get("alt", "").split())


def _is_marked(element: HtmlElement) -> bool:
    return bool(_CAPTION.search(labels_of(element)))


def _credit_in(holder: HtmlElement) -> HtmlElement | None:
    for element in islice(holder.iterdescendants(), 50):
        named = element.tag == "cite" or _CREDIT.search(labels_of(element))
        # A wrapper named "caption-and-credit" is not the credit.
        wraps = any(_is_marked(inner) and not _CREDIT.search(labels_of(inner)) for inner in element)
        if named and not wraps and 0 < len(text_of(element)) < 150:
            return element
    return None
