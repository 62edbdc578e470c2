"""Validates and normalises URLs, and tells public IP addresses from private ones."""

from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urldefrag, urljoin

from urllib3.util import Url, parse_url

from wdw_core.errors import Reason, UnusableError, WdwError

REDIRECTS = {301, 302, 303, 307, 308}
MOST_REDIRECTS = 5

_PORTS = {"http": 80, "https": 443}
_LONGEST_URL = 8000
_NAT64 = ip_network("64:ff9b::/96")

Endpoint = tuple[str, int]
"""A host as an address writes it, and a port."""


def is_public(address: str) -> bool:
    """False for private, loopback, link-local and reserved addresses, also when IPv6 wraps them."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        inner = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if inner is None and ip.is_site_local:
            return False
        ip = inner or ip
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def resolve(base: str, link: str) -> str:
    """A link as an absolute address where `base` allows it. A broken one is left for `split` to refuse."""
    link = link.strip()
    with suppress(ValueError):
        return urldefrag(urljoin(base or ("https:" if link.startswith("//") else ""), link)).url
    return link


def split(url: str) -> Url:
    try:
        parts = parse_url(url)
    except ValueError as error:
        raise UnusableError(Reason.BAD_URL, "not a valid address") from error
    if parts.scheme not in _PORTS or not parts.host:
        raise UnusableError(Reason.BAD_URL, "not an absolute http or https address")
    if parts.auth:
        raise UnusableError(Reason.BAD_URL, "addresses with a user name or password are not fetched")
    if len(url) > _LONGEST_URL:
        raise UnusableError(Reason.BAD_URL, f"longer than {_LONGEST_URL:,} characters")
    return parts._replace(port=None) if parts.port == _PORTS[parts.scheme] else parts


def endpoint_of(parts: Url) -> Endpoint:
    return (parts.host or "").strip("[]"), parts.port or _PORTS[parts.scheme or ""]


def endpoints_named(host: str) -> set[Endpoint]:
    """HOST:PORT names one port, and HOST the two usual ones."""
    try:
        return {endpoint_of(split(host if "://" in host else f"{scheme}://{host}")) for scheme in _PORTS}
    except UnusableError as error:
        raise WdwError(f"{host}: {error}") from error


def site_of(url: str) -> str | None:
    with suppress(UnusableError):
        return (split(url).host or "").removeprefix("www.")
    return None
