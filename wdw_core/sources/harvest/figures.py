"""Tells the photos of a page from its logos and teasers, and gives each its caption."""

import re
from itertools import islice, takewhile
from string import punctuation
from urllib.parse import quote

from lxml import etree
from lxml.html import HtmlElement

from wdw_core.errors import Reason
from wdw_core.sources.entries import Skip
from wdw_core.sources.harvest.addresses import resolve
from wdw_core.sources.harvest.findings import Photo
from wdw_core.sources.harvest.layout import Layout
from wdw_core.sources.harvest.markup import labels_of, text_of
from wdw_core.sources.harvest.picture_captions import CaptionFinder
from wdw_core.sources.harvest.renditions import (
    FALLBACK,
    Rendition,
    largest_rendition,
    pixels,
    renditions_of,
    width_in,
)

MOST_IMAGES = 1000
_SMALLEST_WIDTH = 150
_WIDEST_BLUR = 50  # A page shows such a tiny copy while the photo loads.
_MOST_RENDITIONS = 100

_UNREAD = ("script", "style", "svg", "button", "select", "label", "iframe", "video", "template", "noscript")
_SPOKEN_ONLY = re.compile(r"(?<!not )\b(sr only|visually ?hidden|screen ?reader)\b")
_COUNTER = re.compile(r"\W{0,9}(\w{1,9} )?\d{1,3} ?(/|of|von|de|sur) ?\d{1,3}\W{0,9}")
_EMBLEM = re.compile(r"\b(logo|avatar|icon|badge|emoji)s?\b")
_STAND_IN = re.compile(r"\b(placeholder|spacer|blank|transparent|loading|pixel)\b")
_ELSEWHERE = re.compile(
    r"\b(related|teasers?|promo|recommend\w*|recirc\w*|newsletter|trending|most (read|popular)|advert\w*"
    r"|author|byline|comments?)\b"
)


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
    layout = Layout(root, list(pictures), base)
    finder = CaptionFinder(layout)
    photos = []
    for image, rendition in shown.items():
        if rendition is None:
            continue
        url = resolve(base, rendition.url)
        if image not in pictures or _is_teaser(image, layout):
            unused.append(Skip(url, Reason.LOGO_OR_TEASER, f"on {base}"))
        elif caption := finder.caption_of(image):
            others = [size.url for size in renditions_of(image)[1:] if not _is_emblem(image, size)]
            smaller = tuple(resolve(base, other) for other in others[:_MOST_RENDITIONS])
            photos.append(Photo(url, caption.text, {"credit": caption.credit}, smaller))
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
            # lxml refuses control characters in an attribute.
            twins[0].set(FALLBACK, quote(fallback.xpath("string(.//img/@src)").strip(), safe=punctuation))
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
        elif _is_counter(element):
            element.tag = "template"
    etree.strip_elements(root, "template", with_tail=False)
    return root.xpath("//amp-img | //img[not(ancestor::amp-img)] | //picture[not(.//img)]")


def _is_counter(element: HtmlElement) -> bool:
    """Whether an element says only which slide of a gallery this is: "2 of 10"."""
    inner = list(islice(element.iter(), 6))
    if len(inner) > 5 or any(part.tag not in ("div", "p", "span") for part in inner):
        return False
    return bool(_COUNTER.fullmatch(text_of(element)))


def _is_emblem(image: HtmlElement, rendition: Rendition) -> bool:
    path = rendition.url.partition("?")[0].lower()
    name = re.findall(r"[a-z]+", path.rpartition("/")[2])
    return (
        rendition.width < _SMALLEST_WIDTH
        or (width_in(rendition.url) or rendition.width) <= _WIDEST_BLUR
        or path.endswith((".svg", ".ico"))
        or bool(_EMBLEM.search(labels_of(image)))
        # A long name is a headline, which may well speak of a logo or an icon.
        or (len(name) <= 4 and any(kind.search(" ".join(name)) for kind in (_EMBLEM, _STAND_IN)))
        or (pixels(image, "width") or 0) > 5 * (pixels(image, "height") or float("inf"))
    )


def _is_teaser(image: HtmlElement, layout: Layout) -> bool:
    # The story's own wrappers carry all kinds of labels.
    for box in takewhile(lambda box: not layout.holds_story(box), image.iterancestors()):
        if box.tag in ("nav", "footer") or _ELSEWHERE.search(labels_of(box)):
            return True
        if box.tag == "a" and layout.length[box] and layout.leads_away(box):
            return True
    return False
