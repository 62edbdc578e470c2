"""The user's proxy settings, with loopback exempt from them."""

import os
import re
from urllib.parse import urlsplit
from urllib.request import getproxies, getproxies_environment, proxy_bypass

from wdw_core.errors import WdwError

_LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0")
_SCHEMES_OF_HTTPX = ("http", "https", "socks5", "socks5h")
_IPV6_RANGE_OR_PORT = re.compile(r"[\da-f:]*:[\da-f]*/\d+|\[.*\]:\d+", re.IGNORECASE)


def exempt_loopback() -> None:
    """Adds loopback to `no_proxy`, which every HTTP and websocket library and every subprocess reads."""
    proxies = getproxies()
    # HTTPX cannot start if an IPv6 address in `no_proxy` has brackets, a port or a prefix length.
    listed = [host.strip() for host in proxies.pop("no", "").split(",")]
    exempt = [host.strip("[]") for host in listed if host and not _IPV6_RANGE_OR_PORT.fullmatch(host)]
    is_from_system = not getproxies_environment()
    for scheme, url in proxies.items():
        # Once any variable is set, Python ignores the settings of macOS. HTTPX rejects GNOME's "socks://".
        if is_from_system or url.startswith("socks://"):
            os.environ[f"{scheme}_proxy"] = url.replace("socks://", "socks5://", 1)
    if exempt != ["*"]:
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join(dict.fromkeys([*exempt, *_LOOPBACK]))


def fit_proxies_to_httpx() -> None:
    """HTTPX makes no client, even for loopback, while any proxy has a scheme that it does not know.

    Such a proxy is asked by SOCKS5, which most SOCKS4 servers speak too. Unsetting it would bypass it.
    """
    for scheme, url in getproxies().items():
        if scheme not in ("http", "https", "all"):
            continue
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            _ = parts.port  # Reading it checks it.
        except ValueError:
            # The message leaves out the URL, which may hold a password.
            raise WdwError(f"{scheme}_proxy is not of the form SCHEME://HOST:PORT.") from None
        if parts.scheme not in _SCHEMES_OF_HTTPX:
            os.environ[f"{scheme}_proxy"] = f"socks5://{url.partition('://')[2]}"


def proxy_for(scheme: str, host: str, port: int) -> str | None:
    """The URL of the proxy that the user has set for this address, if any."""
    proxies = getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    if not proxy or proxy_bypass(f"{host}:{port}"):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
