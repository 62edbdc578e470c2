from urllib.parse import parse_qs, urlsplit

from bs4 import BeautifulSoup

from wdw.web import browsing


def test_links_and_the_form_keep_repeated_filters(client, monkeypatch):
    monkeypatch.setattr(browsing, "TILES", 1)
    html = client.get("/?name=merkel&name=putin&text=speaking&text=shook hands").text
    page, wanted = (
        BeautifulSoup(html, "lxml"),
        {"name": ["merkel", "putin"], "text": ["speaking", "shook hands"]},
    )
    assert "2 publications" in html
    for link in (page.find("a", rel="next"), page.find("a", string="Review these")):
        assert parse_qs(urlsplit(link["href"]).query).items() >= wanted.items()
    for field, values in wanted.items():
        assert [box["value"] for box in page.select(f"form.search input[name={field}]")] == values
