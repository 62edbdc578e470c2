"""Tells from an element's tag and class names whether a page calls it a caption or a credit."""

import re

from lxml.html import HtmlElement

from wdw_core.sources.harvest.markup import labels_of

_CAPTION = re.compile(r"caption|\b(cutline|legende?|bildunterschrift|(image|img|photo) desc(ription)?)\b")
_DESCRIPTION = re.compile(r"\bdesc(ription)?\b")
_CREDIT = re.compile(r"credit|copyright|\b(attribution|photographer|byline|source)\b")
_SENTENCE = re.compile(r"\s*([^\s/©]+\s+){7,}\S+\.\s*")


def is_marked(element: HtmlElement) -> bool:
    """Whether the page marks the element as a caption."""
    return bool(_CAPTION.search(labels_of(element)))


def is_description(element: HtmlElement) -> bool:
    return bool(_DESCRIPTION.search(labels_of(element)))


def is_credit(element: HtmlElement) -> bool:
    named = element.tag == "cite" or _CREDIT.search(labels_of(element))
    if named and _SENTENCE.fullmatch(element.text or ""):
        return False  # Some pages put the caption itself into `cite`.
    # A wrapper named "caption-and-credit" is not the credit.
    return bool(named) and not any(
        is_marked(inner) and not _CREDIT.search(labels_of(inner)) for inner in element
    )
