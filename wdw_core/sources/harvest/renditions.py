"""The versions of the picture that an image element shows."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

# Scripts that load lazily keep the real address in these, and a placeholder in `src`.
_LAZY = re.compile(r"data-(?:[\w-]+-)?(?:src|original|lazy|lazyload)")
# An address may hold commas, but no spaces; a comma at its end closes the candidate.
_CANDIDATE = re.compile(r"[\s,]*(\S+)(?:(?<=,)|\s*([^,]*))")
_DESCRIPTOR = re.compile(r"(\d{1,6}(?:\.\d+)?)([wx])")
_WIDTH_IN_QUERY = re.compile(r"[?&](?:w|width)=(\d{1,5})\b")
_SIZE = re.compile(r"-\d+x\d+(?=\.)|[?&](?:w|width|h|height)=\d+")
_USUAL_WIDTH = 600
_MOST_SOURCES = 40

FALLBACK = "noscript-src"
"""An attribute of our own, for the address that the page gives to browsers without scripts."""


class Rendition(NamedTuple):
    width: float
    url: str


def pixels(element: HtmlElement, side: str) -> int | None:
    match = re.fullmatch(r"(\d{1,6})(?:\.\d+)?(?:px)?", element.get(side, "").strip())
    return int(match[1]) or None if match else None


def largest_rendition(image: HtmlElement) -> Rendition | None:
    return next(iter(renditions_of(image)), None)


def renditions_of(image: HtmlElement) -> list[Rendition]:
    """Returns the sizes that the page offers, the largest first."""
    # In AMP's responsive layout, width and height give only a ratio.
    width = (image.get("layout") != "responsive" and pixels(image, "width")) or _USUAL_WIDTH
    sources = [
        source
        for picture in image.xpath("ancestor-or-self::picture[1]")
        for source in islice(picture.iter("source"), _MOST_SOURCES)
        if source.get("type") not in ("image/svg+xml", "image/jxl")
    ]
    listed = [
        rendition
        for element in (image, *sources)
        for srcset in _lazy_srcsets(element) or [element.get("srcset", "")]
        for rendition in _parse_srcset(srcset, width)
    ]
    lazy = [value for name, value in image.items() if _LAZY.fullmatch(name) and re.search(r"[/.]\w", value)]
    microdata = image.xpath("preceding-sibling::*[1][self::meta][@itemprop='contentUrl']/@content")
    addresses = (*lazy, image.get("src", ""), *microdata, image.get(FALLBACK, ""))
    single = [Rendition(width, url.strip()) for url in addresses]
    # Beside a srcset, `src` is the fallback for old browsers, and `width` says nothing of its size.
    usable = sorted(filter(_is_address, listed), key=lambda rendition: -rendition.width)
    usable += filter(_is_address, single)
    is_lazy = lazy or _lazy_srcsets(image)
    placeholder = image.get("src", "").strip() if is_lazy else None
    return [size for size in usable if size.url != placeholder or _differ_only_in_size(size, usable[0])]


def _differ_only_in_size(one: Rendition, other: Rendition) -> bool:
    return _SIZE.sub("", one.url) == _SIZE.sub("", other.url)


def width_in(url: str) -> int | None:
    """The width that an address asks an image server for."""
    stated = _WIDTH_IN_QUERY.search(url)
    return int(stated[1]) if stated else None


def _lazy_srcsets(element: HtmlElement) -> list[str]:
    return [value for name, value in element.items() if name.startswith("data-") and name.endswith("srcset")]


def _parse_srcset(srcset: str, width: int) -> Iterator[Rendition]:
    for url, descriptor in _CANDIDATE.findall(srcset.strip(", \t\r\n\f")):
        size = _DESCRIPTOR.match(descriptor)
        number, unit = (float(size[1]), size[2]) if size else (1.0, "x")
        if unit == "x":
            number *= width_in(url) or width
        yield Rendition(number, url.rstrip(","))


def _is_address(rendition: Rendition) -> bool:
    return bool(rendition.url) and not rendition.url.lower().startswith(("data:", "blob:", "about:"))
