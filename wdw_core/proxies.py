"""The user's proxy settings, with loopback exempt from them."""

import os
from urllib.request import getproxies, getproxies_environment, proxy_bypass

_LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


def exempt_loopback() -> None:
    """Adds loopback to `no_proxy`, which every HTTP and websocket library and every subprocess reads."""
    proxies = getproxies()
    exempt = [host.strip() for host in proxies.pop("no", "").split(",") if host.strip()]
    is_from_system = not getproxies_environment()
    for scheme, url in proxies.items():
        # Once any variable is set, Python ignores the settings of macOS. HTTPX rejects GNOME's "socks://".
        if is_from_system or url.startswith("socks://"):
            os.environ[f"{scheme}_proxy"] = url.replace("socks://", "socks5://", 1)
    if exempt != ["*"] and (missing := [host for host in _LOOPBACK if host not in exempt]):
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join(exempt + missing)


def proxy_for(scheme: str, host: str, port: int) -> str | None:
    """The URL of the proxy that the user has set for this address, if any."""
    proxies = getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    if not proxy or proxy_bypass(f"{host}:{port}"):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
