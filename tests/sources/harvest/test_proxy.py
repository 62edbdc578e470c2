import pytest

from support.proxy import mock_proxy, only_loopback
from wdw_core.errors import WdwError

NAMES = {"news.example": "93.184.216.34", "photos.example": "93.184.216.34", "inner.example": "10.1.2.3"}


@pytest.fixture
def proxy(site, monkeypatch):
    only_loopback(monkeypatch, NAMES)
    with mock_proxy(site.server.server_port) as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url.replace("//", "//desk:p%40ss@"))
        yield proxy


def test_a_harvest_goes_through_the_proxy_and_still_refuses_private_hosts(site, crawl, proxy):
    site.photo("/p.jpg")
    refused = ["http://inner.example/p.jpg", "http://unknown.example/p.jpg", "https://intranet/p.jpg"]
    site.page("/a", "http://photos.example/p.jpg", f"{site.url}/p.jpg", *refused)
    assert crawl.harvest("http://news.example/a").photos == 1
    assert crawl.skipped == dict.fromkeys([*refused, f"{site.url}/p.jpg"], "private_address")
    assert {url.split("/")[2] for _, url, _ in proxy.requests} == {"news.example", "photos.example"}
    assert {login for _, _, login in proxy.requests} == {"Basic ZGVzazpwQHNz"}


def test_loopback_is_harvested_directly(site, crawl, proxy):
    assert crawl.harvest(site.page("/a", "/p.jpg")).photos == 1
    assert proxy.requests == []


def test_a_host_in_no_proxy_is_kept_from_the_proxy(crawl, proxy, monkeypatch):
    monkeypatch.setenv("no_proxy", ".example")
    assert crawl.refusal("http://unknown.example/a") == ["network_error"]
    assert proxy.requests == []


def test_https_is_tunnelled_even_where_only_the_proxy_resolves_names(
    site, new_site, crawl, proxy, certified, monkeypatch
):
    tls, certificate = certified("DNS:far.example")
    secure = new_site(tls)
    secure.photo("/p.jpg")
    proxy.target = secure.server.server_port
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    page = site.page("/a", "https://far.example/p.jpg", "https://other.example/p.jpg")
    assert crawl.harvest(page).photos == 1
    assert crawl.skipped == {"https://other.example/p.jpg": "network_error"}
    assert ("CONNECT", "far.example:443", "Basic ZGVzazpwQHNz") in proxy.requests


def test_the_proxys_refusal_is_reported(crawl, proxy):
    proxy.target = None
    assert crawl.refusal("https://news.example/a") == ["network_error"]
    assert "the proxy answers HTTP 403" in (crawl.root / ".harvest/skipped.jsonl").read_text()


def test_a_socks_proxy_is_not_bypassed(crawl, proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", proxy.url.replace("http", "socks5"))
    with pytest.raises(WdwError, match="http://HOST:PORT"):
        crawl.harvest("http://news.example/a")
