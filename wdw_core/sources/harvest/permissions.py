"""What a site allows: robots.txt, and the marks that forbid data mining."""

import json
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from protego import Protego

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.harvest.addresses import split

AGENT = "whos-doing-what"
_FORBIDDING = {"noai", "noimageai"}
# In "otherbot: noai" the word before the colon is a crawler, unless it is one of these.
_RULES_WITH_VALUES = {"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}


class Robots:
    def __init__(self, body: bytes) -> None:
        self._rules = Protego.parse(body.decode("utf-8-sig", errors="replace"))
        self.delay = self._rules.crawl_delay(AGENT) or 0.0

    def check(self, url: str) -> None:
        if not self._rules.can_fetch(split(url).url, AGENT):
            raise UnusableError(Reason.ROBOTS_DISALLOWED, f"robots.txt disallows {url}")


class Reservations:
    """A site's /.well-known/tdmrep.json. The first rule that matches a path decides."""

    def __init__(self, body: bytes) -> None:
        try:
            rules = json.loads(body)
        except (ValueError, RecursionError):
            rules = []  # Many sites answer any path with a page.
        self._rules = [
            (_glob(rule["location"]), rule.get("tdm-reservation") in (1, "1"))
            for rule in (rules if isinstance(rules, list) else [])
            if isinstance(rule, dict) and isinstance(rule.get("location"), str)
        ]

    def check(self, url: str) -> None:
        path = split(url).request_uri
        if next((reserved for glob, reserved in self._rules if fnmatchcase(path, glob)), False):
            raise UnusableError(Reason.MINING_FORBIDDEN, "reserved in /.well-known/tdmrep.json")


def _glob(location: str) -> str:
    """Locations are prefixes with `*` and `$`, as in robots.txt."""
    glob = re.sub(r"[?\[]", r"[\g<0>]", location)
    return glob[:-1] if glob.endswith("$") else f"{glob}*"


def check_marks(marks: Mapping[str, str]) -> None:
    """Raises if a response's headers or a page's meta tags forbid mining. Names are in lower case."""
    if marks.get("tdm-reservation", "").strip().startswith("1"):
        raise UnusableError(Reason.MINING_FORBIDDEN, "tdm-reservation: 1")
    for name in ("x-robots-tag", "robots", AGENT):
        # Repeated headers arrive joined by commas, so a crawler's name binds only the rule that it precedes.
        for rule in marks.get(name, "").lower().split(","):
            crawler, _, words = rule.rpartition(":")
            if crawler.strip() in {"", "*", AGENT, *_RULES_WITH_VALUES} and _FORBIDDING & {*words.split()}:
                raise UnusableError(Reason.MINING_FORBIDDEN, f"{name}: {rule.strip()}")
