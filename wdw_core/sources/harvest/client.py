"""A polite HTTP client: it obeys robots.txt and mining reservations, and paces requests to each host."""

import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic

from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.harvest.addresses import MOST_REDIRECTS, REDIRECTS, Endpoint, resolve, split
from wdw_core.sources.harvest.findings import Response
from wdw_core.sources.harvest.options import HarvestOptions
from wdw_core.sources.harvest.permissions import Reservations, Robots, check_marks
from wdw_core.sources.harvest.transport import Transport

MOST_FAILURES_IN_A_ROW = 10
_MOST_RULE_BYTES = 512 * 1024  # RFC 9309 asks that at least 500 KiB be read.
_TRANSIENT = {408, 429, 500, 502, 503, 504}


@dataclass
class _Host:
    delay: float
    turn: threading.Lock = field(default_factory=threading.Lock)
    last_answer: float = float("-inf")
    pause: float = 0.0
    """Seconds to wait before the next request, from Retry-After or the backoff."""
    failures: int = 0


@dataclass
class _Site:
    """A scheme, host and port, whose rules are read once in a harvest."""

    reading: threading.Lock = field(default_factory=threading.Lock)
    rules: tuple[Robots, Reservations] | UnusableError | None = None


class Client:
    """Safe to share between threads."""

    def __init__(self, named: Collection[Endpoint], options: HarvestOptions) -> None:
        self._options = options
        self._transport = Transport(named, options)
        self._hosts: dict[str | None, _Host] = {}
        self._sites: dict[str, _Site] = {}
        self._closed = threading.Event()

    def fetch(self, url: str, most_bytes: int) -> Response:
        def hop(address: str) -> Response:
            for rules in self._rules_for(address):
                rules.check(address)
            return self._ask(address, most_bytes)

        response = _follow(url, hop)
        if response.status != 200:
            raise UnusableError(Reason.HTTP_ERROR, f"HTTP {response.status}")
        check_marks(response.headers)
        return response

    def close(self) -> None:
        """Ends the waits and requests of all threads."""
        self._closed.set()
        self._transport.hang_up()

    def _rules_for(self, url: str) -> tuple[Robots, Reservations]:
        parts = split(url)
        origin = f"{parts.scheme}://{parts.netloc}"
        site = self._sites.setdefault(origin, _Site())
        with site.reading:
            if site.rules is None:
                try:
                    site.rules = self._read_rules(origin)
                except UnusableError as error:
                    site.rules = error
        if isinstance(site.rules, UnusableError):
            raise UnusableError(site.rules.reason, str(site.rules))
        return site.rules

    def _read_rules(self, origin: str) -> tuple[Robots, Reservations]:
        answer = self._rule_file(f"{origin}/robots.txt")
        # RFC 9309: a missing file allows everything, and one that the server fails to give allows nothing.
        if answer.status >= 500 or answer.status in _TRANSIENT:
            raise UnusableError(Reason.ROBOTS_UNREACHABLE, f"{answer.url}: HTTP {answer.status}")
        robots = Robots(answer.body)
        host = self._host(origin)
        host.delay = max(host.delay, robots.delay)
        # TDMRep: a server that fails to give the file does not implement the protocol.
        with suppress(UnusableError):
            return robots, Reservations(self._rule_file(f"{origin}/.well-known/tdmrep.json").body)
        return robots, Reservations(b"")

    def _rule_file(self, url: str) -> Response:
        try:
            return _follow(url, lambda address: self._ask(address, _MOST_RULE_BYTES, truncate=True))
        except UnusableError as error:
            if error.reason is Reason.TOO_MANY_REDIRECTS:
                return Response(b"", url, 404)
            raise

    def _host(self, url: str) -> _Host:
        return self._hosts.setdefault(split(url).netloc, _Host(self._options.delay))

    def _ask(self, url: str, most_bytes: int, *, truncate: bool = False) -> Response:
        """Requests one address, and retries after transient failures."""
        host = self._host(url)
        with host.turn:
            attempt = 0
            while True:
                self._wait_for(host)
                last = attempt == self._options.retries
                host.pause = min(self._options.delay * 2**attempt, self._options.longest_wait)
                attempt += 1
                try:
                    response = self._transport.get(url, most_bytes, truncate=truncate)
                    if response.status not in _TRANSIENT:
                        host.failures, host.pause = 0, 0.0
                        return response
                    with suppress(InvalidHeader, ValueError):
                        host.pause = Retry().parse_retry_after(response.headers.get("retry-after", ""))
                    if last:
                        host.failures += 1
                        return response
                except UnusableError as error:
                    if last or error.reason is not Reason.NETWORK_ERROR:
                        host.failures += error.reason in (Reason.NETWORK_ERROR, Reason.TIMED_OUT)
                        raise
                finally:
                    host.last_answer = monotonic()

    def _wait_for(self, host: _Host) -> None:
        pause = max(host.delay, host.pause)
        if pause > max(self._options.longest_wait, self._options.delay):
            raise UnusableError(Reason.HOST_BUSY, f"the host asks for a pause of {pause:.0f} s")
        if host.failures >= MOST_FAILURES_IN_A_ROW:
            raise UnusableError(Reason.HOST_BUSY, f"the host failed {host.failures} times in a row")
        self._sleep(max(0.0, host.last_answer + pause - monotonic()))

    def _sleep(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise UnusableError(Reason.HOST_BUSY, "the harvest was stopped")


def _follow(url: str, ask: Callable[[str], Response]) -> Response:
    for _ in range(MOST_REDIRECTS + 1):
        response = ask(url)
        if response.status not in REDIRECTS or "location" not in response.headers:
            return response
        url = resolve(url, response.headers["location"])
    raise UnusableError(Reason.TOO_MANY_REDIRECTS, f"more than {MOST_REDIRECTS} redirects")
