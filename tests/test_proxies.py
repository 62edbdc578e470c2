"""The user's proxy settings, as Prefect's HTTP client reads them."""

import os

import httpx
import pytest

from support.proxy import only_loopback
from wdw_core.proxies import exempt_loopback, proxy_for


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
