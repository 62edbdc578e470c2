"""Decodes pages and feeds as browsers do, by the WHATWG Encoding Standard."""

from w3lib.encoding import (
    html_body_declared_encoding,
    html_encoding,
    html_to_unicode,
    http_content_type_encoding,
)

from wdw_core.sources.harvest.findings import Response


def decode_page(response: Response) -> str:
    return _decode(response, _declared_in(response.body))


def decode_feed(response: Response) -> str:
    """Only the XML declaration counts in the body, since items may quote a page with its `meta` tags."""
    first_tag = b"".join(response.body.lstrip().partition(b">")[:2])
    return _decode(response, _declared_in(first_tag))


def _declared_in(markup: bytes) -> str | None:
    # The library panics, past any `except Exception`, if the markup ends in "<meta".
    return html_body_declared_encoding(markup + b"\n")


def _decode(response: Response, declared: str | None) -> str:
    """A byte order mark wins over the header, and that over the body's declaration."""
    stated = http_content_type_encoding(response.headers.get("content-type")) or declared
    # With no tags left, the library can only detect the encoding from the text.
    label = stated or _utf8_if_likely(response.body) or html_encoding(None, response.body.replace(b"<", b" "))
    return html_to_unicode(f"text/html; charset={label}", response.body)[1]


def _utf8_if_likely(body: bytes) -> str | None:
    """The library's detector rules out UTF-8 at one stray byte. Here they must outnumber valid letters."""
    text = body.decode(errors="replace")
    invalid = text.count("\N{REPLACEMENT CHARACTER}")
    valid = len(text) - len(text.encode("ascii", "ignore")) - invalid
    return "utf-8" if valid >= invalid else None
