import gzip
import json
import socket
import threading
import time
from email.utils import formatdate
from ipaddress import IPv6Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wdw_core.errors import UnusableError
from wdw_core.sources.harvest import HarvestOptions, client
from wdw_core.sources.harvest.addresses import endpoints_named, is_public
from wdw_core.sources.harvest.transport import Transport


@pytest.fixture
def pauses(monkeypatch):
    """The clock stands still, and waits are noted instead of made."""
    noted = []
    monkeypatch.setattr(client, "monotonic", lambda: 0.0)
    monkeypatch.setattr(client.Client, "_sleep", lambda self, seconds: noted.append(seconds))
    return noted


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255 "  # noqa: SIM905
    ":: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::127.0.0.1".split(),
)
def test_inner_addresses_are_not_public(address):
    assert not is_public(address)


@given(st.ip_addresses(v=4))
def test_ipv6_wrapping_does_not_change_what_is_public(ip):
    for wrapped in (f"::ffff:{ip}", f"64:ff9b::{ip}", str(IPv6Address(0x2002 << 112 | int(ip) << 80))):
        assert is_public(wrapped) == is_public(str(ip))


def test_ordinary_addresses_are_public():
    assert is_public("93.184.216.34")
    assert is_public("2606:2800:220:1::1")


def test_no_link_redirect_or_name_leads_to_a_private_server_until_it_is_allowed(site, new_site, crawl):
    other = new_site()
    direct = other.photo("/p.jpg")
    ways = [direct, site.redirect("/r.jpg", direct), direct.replace("127.0.0.1", "localhost")]
    linked = other.page("/story", "/p.jpg")
    feed = site.feed(site.page("/a", "/own.jpg", *ways), linked)
    crawl.harvest(feed)
    assert other.requests == []
    assert crawl.skipped == dict.fromkeys([*ways, linked], "private_address")
    assert crawl.harvest(feed, allowed_hosts=(other.host,)).skipped == {"private_address": 1}


def test_robots_txt_cannot_redirect_to_a_private_server(site, new_site, crawl):
    other = new_site()
    site.redirect("/robots.txt", other.url)
    assert crawl.refusal(site.page("/a", "/p.jpg")) == ["private_address"]
    assert other.requests == []


def test_a_name_is_looked_up_once_for_a_request(site, monkeypatch):
    asked, look_up = [], socket.getaddrinfo

    def noting(host, *args, **named):
        asked.append(host)
        return look_up("127.0.0.1", *args, **named)

    monkeypatch.setattr(socket, "getaddrinfo", noting)
    url = site.serve("/a", "text").replace("127.0.0.1", "news.example")
    assert Transport(endpoints_named(url), HarvestOptions()).get(url, 100).body == b"text"
    assert asked == ["news.example", "127.0.0.1"]


def test_https_needs_a_trusted_certificate(new_site, crawl, certified, monkeypatch):
    tls, certificate = certified("IP:127.0.0.1")
    page = new_site(tls).page("/a", "/p.jpg")
    assert crawl.refusal(page) == ["network_error"]
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert crawl.harvest(page).photos == 1


def test_only_http_is_followed(site, crawl, tmp_path):
    site.photo("/p.jpg")
    (tmp_path / "p.jpg").write_bytes(site.body("/p.jpg"))
    local = (tmp_path / "p.jpg").as_uri()
    assert crawl.refusal(site.page("/a", local, site.redirect("/r.jpg", local))) == ["bad_url"] * 2


def test_robots_txt_is_read_once_and_obeyed_after_redirects(site, crawl):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /\n\nUser-agent: whos-doing-what\nDisallow: /no/")
    page = site.page("/a", "/p.jpg", "/no/p.jpg", site.redirect("/r.jpg", "/no/p.jpg"))
    assert crawl.harvest(page, contact="mailto:desk@news.example").skipped == {"robots_disallowed": 2}
    assert (site.requests.count("/robots.txt"), site.requests.count("/no/p.jpg")) == (1, 0)
    [agent] = site.agents
    assert agent.startswith("whos-doing-what/")
    assert "desk@news.example" in agent


def test_a_failing_robots_txt_allows_nothing_and_a_refused_one_everything(site, crawl):
    page = site.page("/a", "/p.jpg")
    site.serve("/robots.txt", status=500)
    assert crawl.refusal(page) == ["robots_unreachable"]
    assert set(site.requests) == {"/robots.txt"}
    site.serve("/robots.txt", status=403)
    assert crawl.harvest(page).photos == 1


@pytest.mark.parametrize(
    "mark",
    [
        {"headers": {"X-Robots-Tag": "noindex, NoAI"}},
        {"headers": {"X-Robots-Tag": "whos-doing-what: noimageai"}},
        {"headers": {"TDM-Reservation": "1"}},
        {"head": '<meta name="robots" content="index"><meta name="ROBOTS" content="noimageai">'},
        {"head": '<meta name="tdm-reservation" content="1">'},
    ],
)
def test_a_page_that_forbids_mining_gives_no_photo_even_through_its_feed(site, crawl, mark):
    feed = site.feed(site.page("/a", "/p.jpg", **mark), extra='<m:content url="/p.jpg"/>')
    assert crawl.refusal(feed) == ["mining_forbidden"]
    assert "/p.jpg" not in site.requests


def test_marks_on_photos_and_in_tdmrep_json_bind_only_what_they_name(site, crawl):
    rules = [{"location": "/x/free*", "tdm-reservation": 0}, {"location": "/x/", "tdm-reservation": 1}]
    site.serve("/.well-known/tdmrep.json", json.dumps(rules))
    marked = site.photo("/p.jpg", {"X-Robots-Tag": "noai"})
    site.photo("/q.jpg", {"X-Robots-Tag": "otherbot: noai"})
    assert crawl.harvest(site.page("/a", "/p.jpg", "/q.jpg", "/x/free.jpg", "/x/kept.jpg")).photos == 2
    assert crawl.skipped == dict.fromkeys([marked, f"{site.url}/x/kept.jpg"], "mining_forbidden")


def test_a_photo_whose_own_metadata_forbids_mining_is_not_kept(site, crawl):
    term = "http://ns.useplus.org/ldf/vocab/DMI-PROHIBITED"
    xmp = f'<x xmlns:plus="http://ns.useplus.org/ldf/xmp/1.0/"><plus:DataMining>{term}</plus:DataMining></x>'
    site.photo("/p.jpg", xmp=xmp.encode())
    assert crawl.refusal(site.page("/a", "/p.jpg")) == ["mining_forbidden"]
    assert not (crawl.root / "photos").exists()


@pytest.mark.parametrize(("robots", "pause"), [("", 2), ("Crawl-delay: 7", 7), ("Crawl-delay: 1", 2)])
def test_every_request_to_a_host_waits_the_longer_of_both_delays(site, crawl, pauses, robots, pause):
    site.serve("/robots.txt", f"User-agent: *\n{robots}")
    crawl.harvest(site.page("/a", "/p.jpg", "/q.jpg"), delay=2)
    assert pauses == [0] + [pause] * (len(site.requests) - 1)


def test_hosts_are_asked_in_parallel(new_site, crawl):
    both_asked = threading.Barrier(2, timeout=20)
    sites = [new_site(), new_site()]
    for site in sites:
        site.routes["/robots.txt"] = lambda handler: (both_asked.wait(), (404, {}, b""))[1]
    assert crawl.harvest(*(site.page("/a", "/p.jpg") for site in sites)).photos == 2


@pytest.mark.parametrize("value", ["90", formatdate(1_000_000_090, usegmt=True)])
def test_retry_after_is_waited_for_in_both_forms(site, crawl, pauses, monkeypatch, value):
    monkeypatch.setattr(time, "time", lambda: 1_000_000_000.0)
    page = site.page("/a", "/p.jpg")
    site.fail_first("/p.jpg", 429, {"Retry-After": value})
    assert crawl.harvest(page).photos == 1
    assert [pause for pause in pauses if pause] == [90]


def test_a_host_that_asks_for_a_long_pause_is_left_alone_until_the_next_harvest(site, crawl, pauses):
    page = site.page("/a", "/p.jpg", "/q.jpg")
    site.fail_first("/p.jpg", 503, {"Retry-After": "86400"})
    assert crawl.refusal(page) == ["host_busy"] * 2
    assert (site.requests[-1], max(pauses)) == ("/p.jpg", 0)
    assert crawl.harvest(page).photos == 2


def test_what_is_too_large_endless_or_no_photo_is_refused_by_name(site, crawl):
    site.photo("/p.jpg")
    whole = site.body("/p.jpg")
    expected = {
        site.serve("/big.jpg", bytes(200_000)): "too_large",
        site.serve("/bomb.jpg", gzip.compress(bytes(5_000_000)), {"Content-Encoding": "gzip"}): "too_large",
        site.redirect("/loop.jpg", "/loop.jpg"): "too_many_redirects",
        site.serve("/text.jpg", "<p>Sorry</p>"): "not_a_photo",
        site.serve("/half.jpg", whole[: len(whole) // 2]): "not_a_photo",
        site.serve("/cut.jpg", whole, {"Content-Length": len(whole) + 1}): "network_error",
        site.serve("/down.jpg", status=500): "http_error",
        site.photo("/dot.gif", size=(1, 1), kind="GIF"): "photo_too_small",
    }
    packed = site.serve("/packed.jpg", gzip.compress(whole), {"Content-Encoding": "gzip"})
    crawl.harvest(site.page("/a", packed, *expected), most_photo_bytes=100_000)
    assert crawl.skipped == expected
    assert [path.read_bytes() for path in crawl.root.glob("photos/*/*")] == [whole]
    assert site.requests.count("/down.jpg") == 3


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nX: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_dripping_answer_is_cut_off(site, start):
    def drip(handler):
        handler.wfile.write(start)
        while True:
            handler.wfile.write(b".")
            time.sleep(0.01)

    site.routes["/a"] = drip
    with pytest.raises(UnusableError, match="no whole answer"):
        Transport(endpoints_named(site.host), HarvestOptions(timeout=0.2)).get(f"{site.url}/a", 10**6)
