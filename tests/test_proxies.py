"""The user's proxy settings, as Prefect's HTTP client reads them."""

import os

import httpx
import pytest

from support.proxy import only_loopback
from wdw_core.errors import WdwError
from wdw_core.proxies import exempt_loopback, fit_proxies_to_httpx, proxy_for


@pytest.mark.parametrize("entry", ["[::1]", "[fd00::1]", "[::1]:8080", "fd00::/8", "::1/128"])
def test_ipv6_in_no_proxy_does_not_stop_the_client(entry, monkeypatch):
    only_loopback(monkeypatch, {})
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:1")
    monkeypatch.setenv("no_proxy", f"localhost,127.0.0.1,::1,0.0.0.0,inner.example:80,10.0.0.0/8,{entry}")
    exempt_loopback()
    httpx.Client().close()
    assert {"inner.example:80", "10.0.0.0/8"} < set(os.environ["no_proxy"].split(","))
    assert proxy_for("http", "news.example", 80)
    assert (proxy_for("http", "fd00::1", 80) is None) == (entry == "[fd00::1]")


@pytest.mark.parametrize("variable", ["all_proxy", "HTTP_PROXY"])
@pytest.mark.parametrize("scheme", ["socks4", "SOCKS4A", "socks", "quic", "socks5"])
def test_an_unknown_kind_of_proxy_does_not_stop_the_client_and_is_not_bypassed(variable, scheme, monkeypatch):
    only_loopback(monkeypatch, {})
    monkeypatch.setenv(variable, f"{scheme}://me:mine@127.0.0.1:1")
    fit_proxies_to_httpx()
    httpx.Client().close()
    assert proxy_for("http", "news.example", 80) == "socks5://me:mine@127.0.0.1:1"


@pytest.mark.parametrize("url", ["http://me:mine@127.0.0.1:port", "me:mine#@127.0.0.1", "http://[::1"])
def test_a_garbled_proxy_is_named_without_its_password(url, monkeypatch):
    only_loopback(monkeypatch, {})
    monkeypatch.setenv("https_proxy", url)
    with pytest.raises(WdwError, match="https_proxy") as refusal:
        fit_proxies_to_httpx()
    assert "mine" not in str(refusal.value)
