"""Whether a host may be asked, and whether directly or through the user's proxy."""

import socket
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import unquote

from urllib3.util import Url, make_headers, parse_url

from wdw_core.errors import Reason, UnusableError, WdwError
from wdw_core.proxies import proxy_for
from wdw_core.sources.harvest.addresses import Endpoint, endpoint_of, is_public


@dataclass(frozen=True)
class Route:
    endpoints: list[Endpoint]
    """Where to connect, in order of preference."""
    is_proxy: bool = False
    proxy_headers: dict[str, str] = field(default_factory=dict)


def route_to(url: Url, named: Collection[Endpoint]) -> Route:
    """A direct route holds the very addresses that were checked, so a second DNS answer cannot differ."""
    host, port = endpoint_of(url)
    proxy = proxy_for(url.scheme or "", host, port)
    try:
        addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    except socket.gaierror:
        if not proxy:
            raise
        # On some networks only the proxy resolves outside names. A certificate then proves the host.
        if (host, port) in named or (url.scheme == "https" and "." in host.strip(".")):
            return _through(proxy)
        raise _refusal(f"{host}:{port} does not resolve here, so it may be private") from None
    if (host, port) not in named and not all(map(is_public, addresses)):
        raise _refusal(f"{host}:{port} is not public")
    if proxy and not any(ip_address(address).is_loopback for address in addresses):
        return _through(proxy)
    return Route([(address, port) for address in addresses[:4]])


def _refusal(cause: str) -> UnusableError:
    return UnusableError(Reason.PRIVATE_ADDRESS, f"{cause}; name it with --allow-host to permit it")


def _through(proxy: str) -> Route:
    with suppress(ValueError):
        parts = parse_url(proxy)
        if parts.scheme == "http" and parts.host:
            login = ":".join(map(unquote, parts.auth.partition(":")[::2])) if parts.auth else None
            return Route([endpoint_of(parts)], True, make_headers(proxy_basic_auth=login))
    # The message leaves out the proxy's URL, which may hold a password.
    raise WdwError("Harvesting needs a proxy of the form http://HOST:PORT in http_proxy and https_proxy.")
