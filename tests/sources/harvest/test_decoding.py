import pytest

from wdw_core.sources.harvest.feeds import is_feed, read_feed
from wdw_core.sources.harvest.findings import Response
from wdw_core.sources.harvest.pages import read_page

URL = "https://news.example/story"
WESTERN = "José Muñoz greets Jürgen Köhler’s aide."
RUSSIAN = "Мэр города открывает новый мост через реку в понедельник утром."


def page(caption, encoding, declared, stray):
    head = f'<meta charset="{declared}">' if declared else ""
    text = f"<html><head>{head}</head>|<figure><img src=/a.jpg><figcaption>{caption}</figcaption></figure>"
    return text.encode(encoding).replace(b"|", stray or b"|")


def feed(caption, encoding, declared, stray):
    head = f'<?xml version="1.0" encoding="{declared}"?>' if declared else ""
    text = f"""{head}<rss xmlns:m="http://search.yahoo.com/mrss/"><title>|</title><item>
      <description><![CDATA[<meta charset="koi8-r">]]></description>
      <m:content url="/a.jpg"><m:description>{caption}</m:description></m:content></item></rss>"""
    return text.encode(encoding).replace(b"|", stray or b"|")


@pytest.mark.parametrize("write", [page, feed])
@pytest.mark.parametrize(
    ("caption", "encoding", "header", "declared", "stray"),
    [
        (WESTERN, "utf-8", "utf-8", None, b"\xff"),
        (WESTERN, "utf-8", None, "utf-8", b"\xe9"),
        (WESTERN, "utf-8", None, None, b"\xa0"),
        (WESTERN, "utf-8", "no-such-thing", None, None),
        (WESTERN, "utf-8", None, "utf-16", None),
        (WESTERN, "utf-8-sig", "iso-8859-1", None, None),
        (WESTERN, "utf-16", "utf-8", None, None),
        (WESTERN, "cp1252", "iso-8859-1", "utf-8", b"\x81"),
        (WESTERN, "cp1252", None, "latin1", None),
        (WESTERN, "cp1252", "us-ascii", None, None),
        (WESTERN, "cp1252", None, None, None),
        (RUSSIAN, "cp1251", None, None, None),
        ("朱镕基在北京讲话。", "gbk", "gb2312", None, b"\xff"),
    ],
)
def test_text_is_decoded_as_browsers_do(write, caption, encoding, header, declared, stray):
    headers = {"content-type": f"text/html; charset={header}"} if header else {}
    response = Response(write(caption, encoding, declared, stray), URL, headers=headers)
    assert is_feed(response.body) == (write is feed)
    [article] = read_feed(response) if write is feed else [read_page(response)]
    assert [photo.caption for photo in article.photos] == [caption]


def test_a_page_that_is_cut_inside_a_meta_tag_is_read():
    body = page(WESTERN, "utf-8", None, None) + b"<meta"
    assert not is_feed(b"<meta")
    assert [photo.caption for photo in read_page(Response(body, URL)).photos] == [WESTERN]


def test_a_caption_that_is_not_in_the_declared_encoding_is_reported(site, crawl):
    site.photo("/a.jpg")
    summary = crawl.harvest(site.serve("/a", page(WESTERN, "cp1252", "utf-8", None)))
    assert (summary.rows, summary.skipped) == (1, {"unread_value": 1})


@pytest.mark.parametrize(("raw", "path"), [("/Å-voilà".encode(), "/%C3%85-voil%C3%A0"), (b"/\xe9", "/%E9")])
def test_the_bytes_of_a_raw_location_are_escaped_once(site, crawl, raw, path):
    site.page(path, "/p.jpg")
    assert crawl.harvest(site.redirect("/short", raw.decode("latin-1"))).photos == 1
