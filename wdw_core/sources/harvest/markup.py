"""HTML as a tree, and the text and dates in it."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date
from email.utils import parsedate_to_datetime

from lxml import etree, html
from lxml.html import HtmlElement

from wdw_core.errors import Reason, UnusableError

LONGEST_CAPTION = 1500
_WITHIN_WORDS = {"a", "abbr", "b", "em", "i", "mark", "strong", "sub", "sup", "u", "wbr"}
_CREDIT_START = (
    r"©|credits?:|(photo(graph)?|image|picture|illustration|screenshot|foto|source)s? ?(credits?\b|:|by\b)"
)
_NO_CAPTION = re.compile(
    rf"\W{{0,9}}(advertisement|({_CREDIT_START})[^.]{{0,60}}\.?|sources?:.{{0,150}})?\W{{0,9}}", re.I
)


def parse_html(text: str) -> HtmlElement:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(text.encode(errors="replace"), parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise UnusableError(Reason.TOO_LARGE, "the page is nested too deeply")
    return html.Element("html") if root is None else root


def text_of(element: HtmlElement, without: Collection[HtmlElement] = ()) -> str:
    """The text as a reader sees it: neighbouring elements do not run together."""
    text = " ".join("".join(_pieces(element, without)).split())
    return re.sub(r" (?=[,.](?: |$))", "", text)


def _pieces(element: HtmlElement, without: Collection[HtmlElement]) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        gap = "" if child.tag in _WITHIN_WORDS else " "
        yield gap
        if child not in without:
            yield from _pieces(child, without)
        yield gap + (child.tail or "")


def plain(markup: object) -> str | None:
    """The text of a field that may hold HTML."""
    return text_of(parse_html(markup)) or None if isinstance(markup, str) else None


def is_caption(text: str) -> bool:
    """A bare credit says nothing of the picture."""
    return len(text) <= LONGEST_CAPTION and not _NO_CAPTION.fullmatch(text)


def labels_of(element: HtmlElement) -> str:
    """The words by which a page names an element: 'ImageCaption_title' gives 'image caption title'."""
    names = " ".join(element.get(name, "") for name in ("class", "itemprop", "data-testid", "data-component"))
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", f"{element.tag} {names}")).lower()


def day_of(text: object) -> str | None:
    """The day that an ISO 8601 or RFC 822 time names, in the writer's own time zone."""
    if isinstance(text, str):
        with suppress(ValueError):
            return date.fromisoformat(text.strip()[:10]).isoformat()
        with suppress(ValueError, OverflowError):
            return parsedate_to_datetime(text).date().isoformat()
    return None
