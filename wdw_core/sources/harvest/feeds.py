"""Parses RSS and Atom into articles, with the photos that the feed itself gives."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from lxml import etree
from lxml.etree import _Element as Element

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.entries import Skip
from wdw_core.sources.files.suffixes import PHOTO_SUFFIXES
from wdw_core.sources.harvest.addresses import resolve, site_of
from wdw_core.sources.harvest.decoding import decode_feed
from wdw_core.sources.harvest.figures import find_photos
from wdw_core.sources.harvest.findings import Article, Photo, Response
from wdw_core.sources.harvest.markup import day_of, parse_html, plain

_FEED_START = re.compile(rb"<(?:\w+:)?(?:rss|feed|RDF)[\s>]")
_FIRST_TAG = re.compile(rb"<[A-Za-z]")
_STRAY_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:]]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\w{1,8});)", re.S)
_AVATAR = re.compile(r"/avatars?\d*/|[/.]gravatar\.com/", re.I)
_MOST_FIELDS = 5000
_MEDIA = ("http://search.yahoo.com/mrss/", "http://search.yahoo.com/mrss")


def is_feed(body: bytes) -> bool:
    """Servers give feeds all kinds of types, so the first tag decides."""
    start = decode_feed(Response(body[:4096])).encode()
    first = _FIRST_TAG.search(start)
    return bool(first and _FEED_START.match(start, first.start()))


def read_feed(response: Response) -> list[Article]:
    # Feeds are often not well-formed. Entities could read files or swell without end, so they stay text.
    body = _STRAY_AMPERSAND.sub(lambda found: found[1] or b"&amp;", decode_feed(response).lstrip().encode())
    parser = etree.XMLParser(encoding="utf-8", recover=True, resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(body, parser, base_url=response.url or None)
    except etree.XMLSyntaxError:
        root = None
    if root is None:
        raise UnusableError(Reason.UNREADABLE, "the feed is not XML")
    return [_article(item) for item in root.iter("{*}item", "{*}entry")]


def _article(item: Element) -> Article:
    links = [
        resolve(link.base or "", link.get("href") or link.text)
        for link in _own(item, "link", "guid")
        if link.get("rel", "alternate") == "alternate" and (link.get("href") or link.text or "").strip()
        if str(link.tag).endswith("link") or (link.get("isPermaLink") != "false" and site_of(link.text or ""))
    ]
    url = links[0] if links else ""
    if len(item) + sum(map(len, item)) > _MOST_FIELDS:
        problem = Skip(url or item.base or "", Reason.TOO_LARGE, f"the item has over {_MOST_FIELDS:,} fields")
        return Article(url, site_of(url), unused=(problem,))
    times = (time.text for time in _own(item, "published", "pubDate", "date", "updated"))
    photos = list(_attached(item))
    for body in _own(item, "encoded", "content", "description", "summary"):
        markup = (
            etree.tostring(body[0], encoding="unicode") if body.get("type") == "xhtml" and len(body) else ""
        )
        shown, _ = find_photos(parse_html(markup or body.text or ""), url or item.base or "")
        photos += shown
    title = next((plain(title.text) for title in _own(item, "title")), None)
    photos = [replace(photo, details={**photo.details, "title": title}) for photo in photos]
    return Article(url, site_of(url), next(filter(None, map(day_of, times)), None), tuple(photos))


def _own(item: Element, *names: str) -> list[Element]:
    """An item's fields in any version of RSS or Atom, in the order of `names`."""
    found = (child for name in names for child in item.iterchildren(f"{{*}}{name}"))
    return [child for child in found if not str(child.tag).startswith(f"{{{_MEDIA[1]}")]


def _media(parent: Element, name: str) -> list[Element]:
    return list(parent.iterchildren(*(f"{{{namespace}}}{name}" for namespace in _MEDIA)))


def _attached(item: Element) -> Iterator[Photo]:
    enclosures = [*_own(item, "enclosure"), *(e for e in _own(item, "link") if e.get("rel") == "enclosure")]
    # A group holds renditions of one photo. Many feeds list them without one, under the same caption.
    groups = [_media(group, "content") for group in _media(item, "group")]
    renditions: dict[object, list[Element]] = {}
    for content in filter(_is_photo, _media(item, "content")):
        sized = content.get("width") and (_description(content) or _address(content).partition("?")[0])
        renditions.setdefault(sized or content, []).append(content)
    for group in (*groups, *renditions.values(), *([enclosure] for enclosure in enclosures)):
        if (largest := max(filter(_is_photo, group), key=_width, default=None)) is not None:
            caption = _description(largest) or _said(largest, "title") or plain(largest.get("title"))
            details = {"credit": _said(largest, "credit"), "rights": _said(largest, "copyright")}
            yield Photo(_address(largest), caption, details)


def _description(content: Element) -> str | None:
    return _said(content, "description", "text")


def _said(content: Element, *names: str) -> str | None:
    """Media RSS lets a photo inherit a field from its group or its item. The nearest field wins."""
    scopes = (content, *content.iterancestors("{*}group", "{*}item", "{*}entry"))
    fields = (field for scope in scopes for name in names for field in _fields(scope, name, content))
    return next(filter(None, (plain("".join(field.itertext())) for field in fields)), None)


def _fields(scope: Element, name: str, content: Element) -> list[Element]:
    """Some items list each photo and then its fields, side by side. Those are not for the other photos."""
    fields = _media(scope, name)
    if len(fields) > 1 and content.getparent() is scope and len(_media(scope, "content")) > 1:
        following = takewhile(lambda sibling: sibling.tag != content.tag, content.itersiblings())
        return [sibling for sibling in following if sibling.tag == fields[0].tag]
    return fields


def _is_avatar(content: Element) -> bool:
    """Blogs attach their author's portrait to each item, with the author's name as its only text."""
    roles = {(role.text or "").strip().lower() for role in _media(content, "category")}
    if roles & {"author", "avatar"}:
        return True
    item = next(content.iterancestors("{*}item", "{*}entry"))
    authors = {
        (name.findtext("{*}name") or name.text or "").strip() for name in _own(item, "creator", "author")
    }
    title, text = (
        "".join(field.text or "" for name in names for field in _media(content, name)).strip()
        for names in (["title"], ["description", "text"])
    )
    if text and text not in authors:
        return False
    return bool((title and title in authors) or _AVATAR.search(_address(content).partition("?")[0]))


def _address(content: Element) -> str:
    return resolve(content.base or "", content.get("url") or content.get("href") or "")


def _is_photo(content: Element) -> bool:
    if not (content.get("url") or content.get("href")) or _is_avatar(content):
        return False
    if kind := content.get("medium") or content.get("type"):
        return kind.startswith("image") and "svg" not in kind
    name = _address(content).partition("?")[0].rpartition("/")[2].lower()
    return "." not in name or name.endswith(tuple(PHOTO_SUFFIXES))


def _width(content: Element) -> int:
    width = content.get("width", "")
    return int(width) if width.isdecimal() and len(width) < 7 else 0
