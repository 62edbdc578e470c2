import gzip
import io
import json
import re
import subprocess
import sys
import threading

import pytest
from click.testing import CliRunner
from warcio import StatusAndHeaders, WARCWriter

from wdw.cli import wdw
from wdw_core.errors import WdwError
from wdw_core.sources.crawls import read_crawl
from wdw_core.sources.entries import Entry


def fetched(site):
    """What was asked for since the last call, apart from the site's rules."""
    paths = sorted(path for path in site.requests if not path.endswith(("robots.txt", "tdmrep.json")))
    site.requests.clear()
    return paths


def write_archive(path, site, paths):
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=path.suffix == ".gz")
        for name in paths:
            kind = "image/jpeg" if name.endswith(".jpg") else "text/html"
            headers = StatusAndHeaders("200 OK", [("Content-Type", kind)], protocol="HTTP/1.1")
            body = site.body(name)
            payload = {"payload": io.BytesIO(body), "length": len(body), "http_headers": headers}
            writer.write_record(writer.create_warc_record(site.url + name, "response", **payload))
    return path


def test_a_feed_becomes_a_crawl_with_a_shared_photo_fetched_once(site, crawl):
    pages = [
        site.page(path, "/p.jpg", head='<meta property="og:site_name" content="Ex">') for path in ("/a", "/b")
    ]
    said = """<pubDate>Fri, 01 Mar 2024 10:00:00 GMT</pubDate><m:content url="/p.jpg">
      <m:description>Seen at /p.jpg</m:description><m:copyright>CC0</m:copyright></m:content>"""
    summary = crawl.harvest(site.feed(site.redirect("/short", "/a"), pages[1], extra=said))
    assert (summary.feeds, summary.pages, summary.photos, summary.rows) == (1, 2, 1, 2)
    assert fetched(site).count("/p.jpg") == 1
    assert [row["page_url"] for row in crawl.rows] == pages
    for row in crawl.rows:
        assert re.fullmatch(r"photos/\w\w/[0-9a-f]{32}\.jpg", row["file_name"])
        assert (crawl.root / row["file_name"]).read_bytes() == site.body("/p.jpg")
        assert (row["outlet"], row["published"], row["rights"]) == ("Ex", "2024-03-01", "CC0")
    entries = list(read_crawl(str(crawl.root)))
    assert [(type(entry), entry.caption) for entry in entries] == [(Entry, "Seen at /p.jpg")] * 2


def test_a_rerun_fetches_only_feeds_news_and_what_failed(site, crawl):
    site.serve("/late.jpg", status=404)
    crawl.harvest(site.feed(site.page("/a", "/p.jpg", "/late.jpg"), f"{site.url}/b"))
    assert len(crawl.rows) == 1
    fetched(site)
    site.photo("/late.jpg")
    site.page("/b", "/p.jpg")
    crawl.harvest(site.feed(f"{site.url}/a", site.page("/c", "/q.jpg")))
    assert fetched(site) == ["/b", "/c", "/feed", "/late.jpg", "/q.jpg"]
    assert (len(crawl.rows), crawl.skipped) == (4, {})


@pytest.mark.parametrize("photos", [(), ("/sorry.jpg",)])
def test_a_feed_that_showed_a_page_for_one_night_is_read_again(site, crawl, photos):
    feed = site.feed(site.page("/a", "/p.jpg"))
    crawl.harvest(feed)
    crawl.harvest(site.page("/feed", *photos), f"{site.url}/a")
    assert crawl.harvest(site.feed(site.page("/b", "/q.jpg"))).photos == 1


def test_a_harvest_whose_inputs_all_fail_is_an_error_and_keeps_the_crawl(site, crawl):
    feed = site.feed(site.page("/a", "/p.jpg"))
    crawl.harvest(feed)
    site.serve("/feed", status=404)
    assert (crawl.refusal(feed), len(crawl.rows)) == (["http_error"], 1)


def test_a_deleted_photo_is_fetched_again(site, crawl):
    page = site.page("/a", "/p.jpg")
    crawl.harvest(page)
    (crawl.root / crawl.rows[0]["file_name"]).unlink()
    assert crawl.harvest(page).photos == 1


def test_a_feed_that_lists_itself_or_another_feed_ends(site, crawl):
    site.serve("/other", f"<rss><item><link>{site.url}/unseen</link></item></rss>")
    crawl.harvest(site.feed(f"{site.url}/feed", f"{site.url}/other", site.page("/a", "/p.jpg")))
    assert fetched(site) == ["/a", "/feed", "/other", "/p.jpg"]


def test_local_inputs_cause_no_request_without_download_and_are_completed_later(site, crawl, tmp_path):
    site.page("/a", "/p.jpg", head=f'<link rel="canonical" href="{site.url}/a">')
    site.feed(site.page("/b", "/q.jpg"))
    (saved := tmp_path / "saved").mkdir()
    (saved / "a.html.gz").write_bytes(gzip.compress(site.body("/a")))
    (saved / "feed.xml").write_bytes(site.body("/feed"))
    (saved / "broken.html.gz").write_bytes(b"not gzip")
    (saved / "bomb.html.gz").write_bytes(gzip.compress(bytes(11_000_000)))
    summary = crawl.harvest(saved, download=False, allowed_hosts=(site.host,))
    assert (summary.rows, summary.skipped, site.requests) == (1, {"too_large": 1, "unreadable": 1}, [])
    assert not (crawl.root / "photos").exists()
    assert crawl.harvest(saved, allowed_hosts=(site.host,)).photos == 2


@pytest.mark.parametrize("name", ["news.warc", "news.warc.gz"])
def test_an_archive_gives_its_pages_and_the_photos_that_it_holds(site, crawl, tmp_path, name):
    site.page("/a", "/held.jpg", "/absent.jpg")
    archive = write_archive(tmp_path / name, site, ["/held.jpg", "/a"])
    assert crawl.harvest(archive, allowed_hosts=(site.host,)).photos == 2
    assert fetched(site) == ["/absent.jpg"]


@pytest.mark.parametrize("name", ["news.warc", "news.warc.gz"])
def test_an_archive_cut_short_gives_its_whole_pages_and_says_so(site, crawl, tmp_path, name):
    first = site.page("/a", "/p.jpg")
    site.page("/b", "/q.jpg", "/r.jpg")
    archive = write_archive(tmp_path / name, site, ["/a", "/b"])
    archive.write_bytes(archive.read_bytes()[:-40])
    assert crawl.harvest(archive, download=False).skipped == {"unreadable": 1}
    assert [row["page_url"] for row in crawl.rows] == [first]


def test_a_manifest_of_addresses_is_downloaded_and_its_edits_replace_captions(site, crawl, tmp_path):
    manifest = tmp_path / "list.csv"
    photo = site.photo("/p", kind="PNG")
    manifest.write_text(f"url,caption,desk\n{photo},A bridge.,city\n,No address.,city\n")
    assert crawl.refusal(manifest) == ["bad_row", "private_address"]
    manifest.write_text(f"url,caption,desk\n{photo},The new bridge.,city\n")
    crawl.harvest(manifest, allowed_hosts=(site.host,))
    [row] = crawl.rows
    assert (row["caption"], row["desk"], row["file_name"][-4:]) == ("The new bridge.", "city", ".png")


def test_a_second_harvest_is_refused_and_a_killed_one_loses_nothing(site, crawl):
    page = site.page("/a", "/p.jpg", "/q.jpg")
    half_sent, killed = threading.Event(), threading.Event()

    def stall(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + site.body("/p.jpg")[:500])
        half_sent.set()
        killed.wait()

    site.routes["/q.jpg"] = stall
    command = [sys.executable, "-c", "from wdw.cli import main; main()", "harvest", page, "--delay=0"]
    with subprocess.Popen([*command, "--output", crawl.root]) as first:
        try:
            assert half_sent.wait(60)
            with pytest.raises(WdwError, match="Another harvest"):
                crawl.harvest(page)
        finally:
            first.kill()
            killed.set()
    assert [path.read_bytes() for path in crawl.root.glob("photos/*/*")] == [site.body("/p.jpg")]
    assert all((crawl.root / row["file_name"]).exists() for row in crawl.rows)
    fetched(site)
    site.photo("/q.jpg")
    assert (crawl.harvest(page).rows, fetched(site)) == (2, ["/q.jpg"])


def test_a_missing_input_and_a_foreign_manifest_are_refused_before_any_change(site, crawl, tmp_path):
    page = site.page("/a", "/p.jpg")
    with pytest.raises(WdwError, match=r"absent\.html: no such file"):
        crawl.harvest(page, tmp_path / "absent.html")
    crawl.root.mkdir()
    (crawl.root / "metadata.jsonl").write_text(json.dumps({"caption": "Theirs."}))
    with pytest.raises(WdwError, match="would be overwritten"):
        crawl.harvest(page)
    assert (crawl.rows, site.requests) == ([{"caption": "Theirs."}], [])


def test_the_command_counts_what_it_skipped(site, crawl):
    page = site.page("/a", "/p.jpg", f"{site.url}/gone.jpg")
    result = CliRunner().invoke(wdw, ["harvest", page, "--output", str(crawl.root), "--delay", "0"])
    assert result.exit_code == 0
    assert "1 http_error" in result.stdout
