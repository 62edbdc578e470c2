"""Reads a page's JSON-LD metadata."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lxml.html import HtmlElement

from wdw_core.sources.harvest.addresses import resolve
from wdw_core.sources.harvest.findings import Photo
from wdw_core.sources.harvest.markup import is_caption, plain

Node = dict[str, Any]

_MOST_DEPTH = 8
# Other properties lead to logos, portraits of authors and other stories.
_OF_THE_STORY = ("@graph", "mainEntity", "image", "associatedMedia", "primaryImageOfPage", "liveBlogUpdate")
_NOT_THE_STORY = ("Person", "Organization", "VideoObject", "WebSite")


def story_nodes(root: HtmlElement) -> list[Node]:
    nodes: list[Node] = []
    for script in root.xpath("//script[@type='application/ld+json']"):
        with suppress(ValueError, RecursionError):
            nodes += _walk(json.loads(script.text or "", strict=False), _MOST_DEPTH)
    return nodes


def _walk(value: Any, depth: int) -> Iterator[Node]:
    for node in value if isinstance(value, list) else [value]:
        if depth and isinstance(node, dict) and not any(k in str(node.get("@type")) for k in _NOT_THE_STORY):
            yield node
            for name in _OF_THE_STORY:
                yield from _walk(node.get(name), depth - 1)


def photos_in(nodes: list[Node], base: str, titles: list[str]) -> Iterator[Photo]:
    """Yields the captioned photos. A caption that only repeats the story's title does not count."""
    headlines = {plain(title) for title in (*titles, *(node.get("headline") for node in nodes))}
    for node in nodes:
        if "ImageObject" not in str(node.get("@type")) or "logo" in str(node.get("@id")).lower():
            continue
        url = node.get("contentUrl") or node.get("url")
        caption = plain(node.get("caption")) or plain(node.get("description"))
        is_headline = caption and {caption, caption.split(" | ")[0]} & headlines
        if isinstance(url, str) and caption and is_caption(caption) and not is_headline:
            details = {
                "credit": name_of(node.get("creditText") or node.get("creator") or node.get("author")),
                "rights": name_of(node.get("copyrightNotice") or node.get("license")),
            }
            yield Photo(resolve(base, url), caption, details)


def name_of(value: Any) -> str | None:
    """A thing is given as text, as an object with a name, or as a list of either."""
    first = value[0] if isinstance(value, list) and value else value
    return plain(first.get("name") if isinstance(first, dict) else first)
