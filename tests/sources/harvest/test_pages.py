import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wdw_core.errors import UnusableError
from wdw_core.sources.harvest.feeds import read_feed
from wdw_core.sources.harvest.findings import Response
from wdw_core.sources.harvest.pages import read_page

SITE = "https://news.example"
TEXT = "The mayor opens the new bridge."
STORY = "<p>The council met on Monday and talked for a long while about the budget.</p>" * 4
IMAGE = '<img src="/a.jpg">'


def page(body, head="", url=f"{SITE}/story"):
    markup = (
        f"<html><head>{head}</head><body><article><h1>News</h1>{STORY}{body}{STORY}</article></body></html>"
    )
    return read_page(Response(markup.encode(), url))


def figure(image=IMAGE, caption=TEXT):
    return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"


def found(article):
    return [(photo.url.removeprefix(SITE), photo.caption) for photo in article.photos]


def linked_data(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


@pytest.mark.parametrize(
    "body",
    [
        figure(),
        figure(f'<a href="/a-large.jpg">{IMAGE}</a>'),
        figure(f"<button>{IMAGE}</button>"),
        figure(caption=f'<span class="sr-only">Image caption,</span>{TEXT}<button>Share</button>'),
        figure(f'<img src="/grey-placeholder.png">{IMAGE}'),
        f'<div><div>{IMAGE}</div><div><span class="PhotoCaption_x1">{TEXT}</span></div></div>',
        f'<div>{IMAGE}</div><p class="imageCaption">{TEXT}</p>',
        f"<div>{IMAGE}<p>{TEXT}</p></div>",
        f"<p>{IMAGE}</p><p><em>{TEXT}</em></p>",
        f'<img src="/a.jpg" data-caption="{TEXT}">',
        figure('<img src="/s.jpg" srcset="/m,1.jpg 640w,/a.jpg 1280w, /s.jpg 320w">'),
        figure('<img srcset="/s.jpg, /a.jpg 2x">'),
        figure('<picture><source srcset="/a.jpg 1600w"><img src="/s.jpg" srcset="/s.jpg 400w"></picture>'),
        figure('<img src="/wait.gif" data-lazy-src="/a.jpg">'),
        figure('<img src="data:image/gif;base64,AAAA" data-srcset="/s.jpg 300w, /a.jpg 900w">'),
        figure(f'<img src="data:image/gif;base64,AAAA"><noscript>{IMAGE}</noscript>'),
        figure('<img data-src="/a.jpg"><noscript><img src="/s.jpg"></noscript>'),
        figure('<amp-img src="/a.jpg" width="4" height="3" layout="responsive"><img src="/s.jpg"></amp-img>'),
        linked_data({"@graph": [{"image": [{"@type": "ImageObject", "url": "/a.jpg", "caption": TEXT}]}]}),
        figure('<picture><source srcset="/a.jpg"></picture>'),
        figure('<meta itemprop="contentUrl" content="/a.jpg"><img src="data:image/gif;base64,AAAA">'),
        figure() + figure(),
    ],
)
def test_a_photo_is_found_once_at_its_largest_with_its_caption(body):
    assert found(page(body)) == [("/a.jpg", TEXT)]


def slide(image, text):
    """The text lies deep in a sibling branch, among a counter, a label and a list of links."""
    links = "".join(f'<li><a href="/share/{name}">{name}</a></li>' for name in ("Mail", "Print", "Copy"))
    words = f"<div><span>1 of 3</span> |</div><x-more><span><p>{text}</p></span></x-more><ul>{links}</ul>"
    return f"<div><div>{image}<div>Open in full screen</div></div><div><div>{words}</div></div></div>"


LAYOUTS = {
    "carousel": slide,
    "deep picture": lambda image, text: f"<div>{'<div>' * 10}{image}{'</div>' * 10}<div>{text}</div></div>",
    "empty mark first": '<div><p class="noCaption">{}<i class="caption"></i></p><span>{}</span></div>'.format,
    "marked paragraph first": '<p class="noCaption">{}</p><p class="caption"></p><p class="x">{}</p>'.format,
    "box beside": '<div>{}</div><div class="description"><p>{}</p></div>'.format,
    "cited": "<div>{}<cite>{}</cite></div>".format,
    "box in an aside": "<aside>{}<p>{}</p></aside>".format,
    "credit first": '<div>{}<div class="caption">Photo: Archive</div></div><p class="caption">{}</p>'.format,
    "label on the picture": "<div><div>{}<div>View 6 Images</div></div><div><p>{}</p></div></div>".format,
    "centred and bold": '<p>{}</p><p style="text-align: center"><b>{}</b></p>'.format,
    "in the picture's paragraph": "<p>{}<br><em>{}</em></p>".format,
    "heading in a figure": "<figure>{}<h2>{}</h2></figure>".format,
    "repeated for small screens": lambda image, text: figure(image, f"<p>{text[:20]}…</p><p>{text}</p>"),
    "titled slide": "<div><div>{}</div><div><h2>The day in pictures</h2><p>{}</p></div></div>".format,
    "dated slide": "<div><div>{}</div><div><p>{}</p><time>Monday</time></div></div>".format,
    "linked to its own page": '<div><a href="/photo">{}</a><div>{}</div></div>'.format,
    "blurred copy first": lambda image, text: figure(image.replace(".jpg", ".jpg?w=40") + image, text),
    "counted": lambda image, text: figure(image, f"<span>2/3</span>{text}"),
    "copyright first": lambda image, text: figure(image, f"<span>© Archive</span>{text[:-1]}<b>.</b>"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_picture_gets_its_own_caption_in_any_layout(layout):
    captions = {f"/{n}.jpg": f"The mayor opens bridge {n} across the river on Monday." for n in range(3)}
    body = "".join(LAYOUTS[layout](f'<img src="{src}">', text) for src, text in captions.items())
    assert found(page(body)) == list(captions.items())


@pytest.mark.parametrize(
    ("body", "caption"),
    [
        (f'<div>{IMAGE}</div><div class="description"><p>{TEXT}</p></div>', TEXT),
        (f'<div><h2>Gallery</h2><img src="/a.jpg" alt="{TEXT}"><p>{TEXT}</p></div>', TEXT),
        (f'<p>{IMAGE}</p><p class="x">{TEXT} (Photo by Ann Lee)</p>', f"{TEXT} (Photo by Ann Lee)"),
        (f'<div>{IMAGE}<div><h3>In the picture</h3><p class="description">{TEXT}</p></div></div>', TEXT),
        (f'<p class="has-caption">{IMAGE}</p><p class="x">{TEXT}</p>', TEXT),
        (f"<div>{IMAGE}<div>あいさつする山田市長</div></div>", "あいさつする山田市長"),
        (f'<div><img src="/a.jpg" alt="Ann"><div><a href="/ann">Ann</a>: {TEXT}</div></div>', f"Ann: {TEXT}"),
        (f'<div class="has-comments"><div>{STORY * 3}{figure()}</div></div>', TEXT),
    ],
)
def test_a_single_caption_is_told_from_the_story(body, caption):
    assert found(page(body)) == [("/a.jpg", caption)]


@pytest.mark.parametrize(
    "body",
    [
        f"<p>{IMAGE}</p>",
        figure(caption=f"<h5><a href=/other>{TEXT}</a></h5><p>It took nine years to build.</p>"),
        f"<p>{IMAGE}{TEXT}</p>",
        f"<div>{IMAGE}{STORY}</div>",
        f"<div><p>Sign up for our letter today</p>{IMAGE}</div>",
        f'<div>{IMAGE}</div><div class="description">{TEXT}</div>',
        f"<div>{IMAGE}<h3><a href=/other>Bridge</a></h3><p>{TEXT}</p></div>",
        f'<p class="no-caption">{IMAGE}</p>',
        f"<div>{IMAGE}<h3>Bridge</h3><p>It took nine years.</p><a href=/other>More</a></div>" * 2,
        f"<section><h2>The plan</h2>{IMAGE}<p>It took nine years.</p><p>It was worth it.</p></section>" * 3,
        '<div><img src="/a.jpg" alt="Ann"><div><a href="/ann">Ann</a><p>She writes on sport.</p></div></div>',
        f"<div><a href=/ann>{IMAGE}</a><div><a href=/ann>Ann</a> writes on sport and money.</div></div>" * 2,
        f'<div><a href="https://shop.example">{IMAGE}</a><div>Switch today and save.</div></div>' * 2,
        f"<div>{IMAGE}<div><a href=/other>{TEXT}</a><div>It took nine years and cost more.</div></div></div>",
        f"<div>{IMAGE}<img src=/b.jpg></div><div>{STORY[: len(STORY) // 2]}</div>",
    ],
)
def test_the_story_its_summary_and_advertisements_are_no_captions(body):
    assert found(page(body, f'<meta name="description" content="{TEXT}">')) == []


@pytest.mark.parametrize(
    ("lists", "item"),
    [
        ("<table><tr>{}</tr><tr>{}</tr></table>", "<td>{}</td>"),
        ('<div><div>{}</div><div class="captions">{}</div></div>', "<div><p>{}</p></div>"),
        ("<div><ul>{}</ul></div><div><ul>{}</ul></div>", "<li>{}</li>"),
    ],
)
def test_a_list_of_pictures_is_paired_with_the_list_of_captions_after_it(lists, item):
    captions = {f"/{n}.jpg": f"The mayor opens bridge {n}." for n in range(3)}
    pictures = "".join(item.format(f'<img src="{src}">') for src in captions)
    body = lists.format(pictures, "".join(map(item.format, captions.values())))
    assert found(page(body)) == list(captions.items())


def test_a_caption_and_its_credit_are_not_shared_out_between_two_pictures():
    body = figure(f"<div>{IMAGE}<img src=/b.jpg></div>", f"<p>{TEXT}</p><p class=credit>City archive</p>")
    assert found(page(body)) == [("/a.jpg", TEXT), ("/b.jpg", TEXT)]


def test_neighbours_keep_their_own_captions():
    gallery = f"<figure>{figure()}{figure('<img src=/b.jpg>', 'A crowd waits.')}</figure><img src=/c.jpg>"
    assert found(page(f"<img src=/d.jpg>{gallery}")) == [("/a.jpg", TEXT), ("/b.jpg", "A crowd waits.")]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (figure('<img src="/site-logo.png">'), "logo_or_teaser"),
        (figure('<img src="/a.jpg" width="60" height="60">'), "logo_or_teaser"),
        (f'<a href="/other">{figure()}</a>', "logo_or_teaser"),
        (f'<div class="related-stories">{figure()}</div>', "logo_or_teaser"),
        (f"<nav>{figure()}</nav>", "logo_or_teaser"),
        (f'<div>{IMAGE}<a href="/other">{TEXT}</a></div>', "no_caption"),
        (f"<div>{IMAGE}<h3>{TEXT}</h3></div>", "no_caption"),
        (figure(caption="Photo: City archive"), "no_caption"),
        (f'<img src="/a.jpg" alt="{TEXT}">', "no_caption"),
    ],
)
def test_logos_teasers_and_bare_images_are_passed_over_with_a_reason(body, reason):
    article = page(body)
    assert (found(article), [unused.reason for unused in article.unused]) == ([], [reason])


def test_credit_rights_outlet_and_day_are_kept_apart_from_the_caption():
    image = {"@type": "ImageObject", "url": "/wide.jpg", "caption": TEXT, "copyrightNotice": "CC0"}
    publisher = {"name": "The Example", "logo": {"@type": "ImageObject", "url": "/l.png", "caption": "Ours"}}
    head = linked_data({"datePublished": "2024-03-01T23:30:00-05:00", "publisher": publisher, "image": image})
    article = page(figure(caption=f'{TEXT}<span class="credit">City archive</span>'), head)
    assert found(article) == [("/a.jpg", TEXT)]
    assert article.photos[0].details == {"credit": "City archive", "rights": "CC0"}
    assert (article.outlet, article.published) == ("The Example", "2024-03-01")


@pytest.mark.parametrize(
    "head", ['<link rel="canonical" href="{}">', '<meta property="og:url" content="{}">', '<base href="{}">']
)
def test_a_saved_page_states_its_own_address(head):
    article = page(figure('<img src="a.jpg">'), head.format(f"{SITE}/city/story"), url="")
    assert (article.url, found(article)) == (f"{SITE}/city/story", [("/city/a.jpg", TEXT)])


def test_a_declared_encoding_is_honoured():
    markup = f'<meta charset="windows-1252">{figure(caption="The café’s terrace.")}'
    assert read_page(Response(markup.encode("cp1252"), SITE)).photos[0].caption == "The café’s terrace."


def test_endless_nesting_is_refused():
    with pytest.raises(UnusableError, match="nested too deeply"):
        page("<div>" * 5000 + figure())


SCRAPS = [
    figure(),
    "<noscript>",
    "<button>",
    "&#1;",
    "\x00",
    "<a href='//['>",
    "<img srcset=', ,x 9x'>",
    "<p>",
]


@given(
    st.lists(st.sampled_from([*SCRAPS, "<picture>", linked_data([[1], {"image": 2}])]) | st.text(max_size=4))
)
def test_any_markup_gives_only_photos_with_captions(scraps):
    assert all(photo.caption for photo in read_page(Response("".join(scraps).encode(), SITE)).photos)


def test_each_photo_of_a_feed_keeps_its_own_description_despite_stray_ampersands():
    feed = f"""<rss xmlns:m="http://search.yahoo.com/mrss/"><channel><item>
      <title>Roads&nbsp;& bridges</title><link>/story?a=1&amp;b=2</link>
      <pubDate>Fri, 01 Mar 2024 10:00:00 GMT</pubDate>
      <m:content url="/a.jpg"><m:description>{TEXT}</m:description><m:credit>Archive</m:credit></m:content>
      <m:group><m:description>A crowd waits.</m:description>
        <m:content url="/s.jpg" width="140"/><m:content url="/b.jpg" width="900"/></m:group>
      <m:content url="/film.mp4"/><enclosure url="/talk.mp3" type="audio/mpeg"/>
      <enclosure url="/c.jpg" type="image/jpeg"/>
      <description><![CDATA[{figure("<img src=/d.jpg>", "Salt & sand.")}]]></description>
    </item></channel></rss>"""
    [article] = read_feed(Response(feed.encode(), f"{SITE}/feed"))
    assert (article.url, article.published) == (f"{SITE}/story?a=1&b=2", "2024-03-01")
    captions = {"/a.jpg": TEXT, "/b.jpg": "A crowd waits.", "/c.jpg": None, "/d.jpg": "Salt & sand."}
    assert dict(found(article)) == captions
    assert [photo.url for photo in article.photos if photo.details["credit"]] == [f"{SITE}/a.jpg"]


def test_media_text_is_a_caption_and_an_avatar_is_no_photo():
    feed = f"""<rss xmlns:m="http://search.yahoo.com/mrss/"><item>
      <m:content url="/a.jpg"/><m:text type="html">&lt;p>{TEXT}&lt;/p></m:text>
      <m:content url="/b.jpg"><m:title>b.jpg</m:title></m:content><m:text>A crowd waits.</m:text>
      <m:content url="/avatar/5f1c?s=96" medium="image"><m:title>Ann Lee</m:title></m:content>
      <m:content url="/ann.jpg"><m:category>author</m:category></m:content>
    </item><item><m:content url="/avatar-premiere.jpg"><m:text>{TEXT}</m:text></m:content></item></rss>"""
    first, second = read_feed(Response(feed.encode(), f"{SITE}/feed"))
    assert found(first) == [("/a.jpg", TEXT), ("/b.jpg", "A crowd waits.")]
    assert found(second) == [("/avatar-premiere.jpg", TEXT)]


def test_an_avatar_is_told_by_its_authors_name_and_a_described_photo_is_none():
    feed = f"""<rss xmlns:m="http://search.yahoo.com/mrss/" xmlns:dc="http://purl.org/dc/elements/1.1/"><item>
      <dc:creator>Ann Lee</dc:creator><m:content url="/users/7.jpg"><m:title>Ann Lee</m:title></m:content>
      <m:content url="/films/avatar/still.jpg"><m:text>{TEXT}</m:text></m:content></item></rss>"""
    [article] = read_feed(Response(feed.encode(), f"{SITE}/feed"))
    assert found(article) == [("/films/avatar/still.jpg", TEXT)]


def test_a_broken_namespace_does_not_lose_a_feed():
    feed = '<rss><item><x:link xmlns:x="a}b">/story</x:link></item><item><link>/next</link></item></rss>'
    assert read_feed(Response(feed.encode(), f"{SITE}/feed"))[-1].url == f"{SITE}/next"


def test_an_endless_item_is_passed_over_with_a_reason():
    [article] = read_feed(Response(b"<rss><item>" + b'<enclosure url="/a.jpg"/>' * 6000, f"{SITE}/feed"))
    assert (article.photos, [unused.reason for unused in article.unused]) == ((), ["too_large"])


def test_atom_gives_links_and_enclosures_and_reads_no_files(tmp_path):
    (tmp_path / "secret").write_text("the secret")
    feed = f"""<!DOCTYPE feed [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>
      <feed xmlns="http://www.w3.org/2005/Atom"><entry><title>&x;</title><updated>2024-03-01T10:00:00Z</updated>
      <link rel="enclosure" type="image/png" href="/a.png" title="{TEXT}"/>
      <link href="/story"/></entry></feed>"""
    [article] = read_feed(Response(feed.encode(), f"{SITE}/feed"))
    assert (article.url, article.published) == (f"{SITE}/story", "2024-03-01")
    assert found(article) == [("/a.png", TEXT)]
    assert "the secret" not in str(article)


def test_real_pages_meet_the_targets(shared, crawl):
    manifest = crawl.harvest(shared / "data/pages", download=False).manifest
    command = [
        sys.executable,
        shared / "tools/score.py",
        "pages",
        manifest,
        shared / "data/pages.truth.jsonl",
    ]
    score = json.loads(subprocess.check_output(command))
    assert score["found"] >= 0.97
    assert score["with_its_photo"] >= 0.98
    assert score["rows_per_true_caption"] <= 1.3
