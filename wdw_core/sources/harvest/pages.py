"""Parses a web page into its address, outlet, date and captioned photos."""

import re
from collections.abc import Iterable
from dataclasses import replace
from email.message import Message
from urllib.parse import unquote

from lxml.html import HtmlElement

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.harvest.addresses import resolve, site_of
from wdw_core.sources.harvest.decoding import decode_page
from wdw_core.sources.harvest.figures import find_photos
from wdw_core.sources.harvest.findings import Article, Photo, Response
from wdw_core.sources.harvest.linked_data import name_of, photos_in, story_nodes
from wdw_core.sources.harvest.markup import day_of, parse_html
from wdw_core.sources.harvest.permissions import check_marks

_DATE_TAGS = ("article:published_time", "datepublished", "date", "pubdate", "dc.date", "dcterms.created")


def read_page(response: Response) -> Article:
    kind = Message()
    kind["content-type"] = response.headers.get("content-type", "text/html")
    if "html" not in kind.get_content_type():
        raise UnusableError(Reason.NOT_A_PAGE, f"its type is {kind.get_content_type()}")
    root = parse_html(decode_page(response))
    tags = _meta_tags(root)
    check_marks({name: ",".join(values) for name, values in tags.items()})

    stated_base = root.xpath("string(//base/@href)")
    stated = [*root.xpath("//link[@rel='canonical']/@href"), *tags.get("og:url", []), stated_base]
    url = response.url or next(filter(site_of, (resolve(stated_base, link) for link in stated)), "")
    base = resolve(url, stated_base)

    nodes = story_nodes(root)
    outlets = [*tags.get("og:site_name", []), *(name_of(node.get("publisher")) for node in nodes)]
    times = [
        *(node.get("datePublished") for node in nodes),
        *(time for name in _DATE_TAGS for time in tags.get(name, [])),
        *root.xpath("//time[@itemprop='datePublished' or @pubdate or ancestor::article]/@datetime"),
    ]
    shown, unused = find_photos(root, base)
    outlet, day = next(filter(None, outlets), site_of(url)), next(filter(None, map(day_of, times)), None)
    described = photos_in(nodes, base, [root.findtext(".//title", ""), *tags.get("og:title", [])])
    return Article(url, outlet, day, _merge(shown, described), tuple(unused))


def _meta_tags(root: HtmlElement) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    for tag in root.iter("meta"):
        for name in {tag.get(kind, "").lower() for kind in ("name", "property", "itemprop", "http-equiv")}:
            tags.setdefault(name, []).append(tag.get("content", "").strip())
    return tags


def _merge(shown: list[Photo], described: Iterable[Photo]) -> tuple[Photo, ...]:
    """JSON-LD repeats the page's photos in other sizes. Then it adds only their credit and rights."""
    # A page may show one photo twice, for narrow screens and for wide ones.
    unique: dict[tuple[str, str | None], Photo] = {}
    for photo in shown:
        key = _identity(photo), photo.caption
        unique[key] = _with_renditions(photo, unique[key]) if key in unique else photo
    photos = list(unique.values())
    places = {key: index for index, photo in enumerate(photos) for key in _duplicate_keys(photo)}
    for photo in described:
        index = next((places[key] for key in _duplicate_keys(photo) if key in places), None)
        if index is None:
            places |= dict.fromkeys(_duplicate_keys(photo), len(photos))
            photos.append(photo)
        else:
            known = {name: value for name, value in photos[index].details.items() if value}
            photos[index] = replace(photos[index], details={**photo.details, **known})
    return tuple(photos)


def _with_renditions(photo: Photo, twin: Photo) -> Photo:
    return replace(photo, renditions=tuple(dict.fromkeys((*photo.renditions, twin.url, *twin.renditions))))


def _duplicate_keys(photo: Photo) -> list[str]:
    """Keys that renditions of one photo share."""
    return [_identity(photo), re.sub(r"\W+", "", photo.caption or "")[:80]]


def _identity(photo: Photo) -> str:
    """The file's name without its size, if that is long enough to tell photos apart, or else the address."""
    name = unquote(photo.url.partition("?")[0]).rpartition("/")[2]
    stem = re.sub(r"(-\d+x\d+)?\.\w+$", "", name)
    return stem if len(stem) >= 12 else photo.url
