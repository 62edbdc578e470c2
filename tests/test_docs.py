"""Checks that the manual agrees with the code, and that its links resolve."""

import re
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from wdw_core.errors import Reason

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def tokens_of(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def links_of(page):
    inline = (child for token in tokens_of(page) for child in token.children or ())
    return [link for child in inline if (link := child.attrGet("href") or child.attrGet("src"))]


def anchors_of(page):
    """Returns the anchors that GitHub gives to the page's headings."""
    headings = (text.content for tag, text in pairwise(tokens_of(page)) if tag.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    parts = urlsplit(unquote(link))
    target = page.parent / parts.path if parts.path else page
    return target.exists() and (not parts.fragment or parts.fragment in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    local = [link for link in links_of(page) if not urlsplit(link).scheme]
    assert [link for link in local if not resolves(page, link)] == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / urlsplit(link).path for link in links_of(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) - linked == set()


def test_one_table_lists_every_skip_reason():
    blocks = (ROOT / "docs" / "skipped.md").read_text(encoding="utf-8").split("\n\n")
    [table] = [block for block in blocks if block.startswith("| reason |")]
    first_cells = " ".join(row.split("|")[1] for row in table.splitlines())
    assert sorted(re.findall(r"`(\w+)`", first_cells)) == sorted(Reason)
