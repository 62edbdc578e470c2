"""One HTTP request: to a checked address, of bounded size and time."""

import socket
import ssl
import string
import threading
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from http.client import HTTPException, HTTPResponse
from importlib.metadata import version
from io import BufferedIOBase
from urllib.parse import quote

from urllib3 import BaseHTTPResponse
from urllib3.connection import HTTPConnection
from urllib3.exceptions import HTTPError

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.harvest.addresses import Endpoint, endpoint_of, split
from wdw_core.sources.harvest.findings import Response
from wdw_core.sources.harvest.options import HarvestOptions
from wdw_core.sources.harvest.permissions import AGENT
from wdw_core.sources.harvest.routes import Route, route_to

_LONGEST_CONNECT = 10.0


def read_at_most(stream: BufferedIOBase | BaseHTTPResponse, most_bytes: int) -> bytes:
    data = stream.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise UnusableError(Reason.TOO_LARGE, f"over the limit of {most_bytes:,} bytes")
    return data


class Transport:
    def __init__(self, named: Collection[Endpoint], options: HarvestOptions) -> None:
        self._named = named
        self._timeout = options.timeout
        contact = f"; +{options.contact}" if options.contact else ""
        self._agent = f"{AGENT}/{version('whos-doing-what')} (collects captioned news photos{contact})"
        self._open: set[socket.socket] = set()

    def get(self, url: str, most_bytes: int, *, truncate: bool = False) -> Response:
        """Follows no redirect, and reads the body only of a success. The limit counts unpacked bytes."""
        parts = split(url)
        host, port = endpoint_of(parts)
        headers = {"Host": parts.netloc or host, "User-Agent": self._agent, "Accept-Encoding": "gzip"}
        try:
            with ExitStack() as stack:
                route, target = route_to(parts, self._named), parts.request_uri
                line = stack.enter_context(self._connect(route))
                stack.enter_context(self._deadline(line))
                if parts.scheme == "https":
                    if route.is_proxy:
                        _open_tunnel(line, f"{parts.host}:{port}", route.proxy_headers)
                    line = stack.enter_context(self._tls.wrap_socket(line, server_hostname=host))
                elif route.is_proxy:
                    target = f"http://{parts.netloc}{target}"
                    headers |= route.proxy_headers
                connection = stack.enter_context(closing(HTTPConnection(host, port, timeout=None)))
                connection.sock = line
                connection.request("GET", target, headers=headers, preload_content=False)
                answer = stack.enter_context(closing(connection.getresponse()))
                body = b""
                if answer.status == 200:
                    body = answer.read(most_bytes) if truncate else read_at_most(answer, most_bytes)
                received = {name.lower(): value for name, value in answer.headers.itermerged()}
                if "location" in received:
                    received["location"] = _address_in(received["location"])
                return Response(body, url, answer.status, received)
        except (OSError, HTTPException, HTTPError, ValueError) as error:
            raise UnusableError(Reason.NETWORK_ERROR, f"{parts.netloc}: {error}") from error

    def hang_up(self) -> None:
        for line in self._open.copy():
            _cut(line)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context()

    def _connect(self, route: Route) -> socket.socket:
        patience = min(self._timeout, _LONGEST_CONNECT)
        *others, last = route.endpoints
        for endpoint in others:
            with suppress(OSError):
                return socket.create_connection(endpoint, patience)
        return socket.create_connection(last, patience)

    @contextmanager
    def _deadline(self, line: socket.socket) -> Iterator[None]:
        """Cuts the connection when the time is up. A socket's own timeout restarts with each byte."""
        line.settimeout(None)
        expired = threading.Event()
        # TLS takes the socket over; a duplicate can still cut it.
        with line.dup() as handle:

            def expire() -> None:
                expired.set()
                _cut(handle)

            timer = threading.Timer(self._timeout, expire)
            self._open.add(handle)
            timer.start()
            try:
                yield
            finally:
                timer.cancel()
                timer.join()
                self._open.discard(handle)
                if expired.is_set():
                    raise UnusableError(Reason.TIMED_OUT, f"no whole answer in {self._timeout:g} s")


def _address_in(header: str) -> str:
    """Python reads headers as Latin-1, but servers send addresses in raw UTF-8. Other bytes are escaped."""
    raw = header.encode("latin-1")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return quote(raw, safe=string.punctuation)


def _open_tunnel(line: socket.socket, target: str, headers: dict[str, str]) -> None:
    fields = "".join(f"{name}: {value}\r\n" for name, value in ({"Host": target} | headers).items())
    line.sendall(f"CONNECT {target} HTTP/1.1\r\n{fields}\r\n".encode("ascii"))
    with HTTPResponse(line, method="CONNECT") as answer:
        answer.begin()
        if answer.status != 200:
            raise OSError(f"the proxy answers HTTP {answer.status}")


def _cut(line: socket.socket) -> None:
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)
