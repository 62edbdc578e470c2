"""What a site allows: robots.txt, and the marks that forbid data mining."""

import json
import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote

from protego import Protego

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.harvest.addresses import split
from wdw_core.text.safe import valid_utf8

AGENT = "whos-doing-what"
_FORBIDDING = {"noai", "noimageai"}
# In "otherbot: noai" the word before the colon is a crawler, unless it is one of these.
_RULES_WITH_VALUES = {"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}
# A run feeds photos to networks and trains a model, so a refusal of any of these uses covers it.
# `bots`, `all` and `ai` are the wider categories of earlier drafts of Content-Usage.
_USES = {"content-signal": {"ai-train", "ai-input"}, "content-usage": {"train-ai", "bots", "all", "ai"}}
_PREFERENCE = re.compile(r"(?:^|[,\s])([a-z-]+) ?= ?(yes|no|y|n)\b")

MARKING_HEADERS = {"tdm-reservation", "x-robots-tag", *_USES}


class _PathPattern:
    """A path prefix with `*` and `$`, which is compared as in RFC 9309, whatever its percent-encoding."""

    def __init__(self, pattern: str) -> None:
        escaped = re.sub(r"[\s#]", lambda found: quote(found[0]), valid_utf8(pattern))
        self.length = len(escaped.encode())
        self._rule = Protego.parse(f"User-agent: *\nDisallow: {escaped or '/'}")

    def matches(self, url: str) -> bool:
        return not self._rule.can_fetch(split(url).url, AGENT)


class Robots:
    def __init__(self, body: bytes) -> None:
        text = body.decode("utf-8-sig", errors="replace")
        self._rules = Protego.parse(text)
        self.delay = self._rules.crawl_delay(AGENT) or 0.0
        self._preferences: dict[str, list[tuple[_PathPattern, bool]]] = {}
        for name, value in _lines_for_us(text):
            path, stated = [*value.split(maxsplit=1), ""][:2] if value.startswith("/") else ("", value)
            for use, refused in _preferences_in(name, stated).items():
                self._preferences.setdefault(use, []).append((_PathPattern(path), refused))

    def check(self, url: str) -> None:
        if not self._rules.can_fetch(split(url).url, AGENT):
            raise UnusableError(Reason.ROBOTS_DISALLOWED, f"robots.txt disallows {url}")
        for use, rules in self._preferences.items():
            # The longest path decides, and a refusal wins a tie.
            matching = ((path.length, refused) for path, refused in rules if path.matches(url))
            if max(matching, default=(0, False))[1]:
                raise UnusableError(Reason.MINING_FORBIDDEN, f"robots.txt refuses {use}")


def _lines_for_us(robots: str) -> Iterator[tuple[str, str]]:
    """Yields the fields of the groups that name us, or else of those for `*` and of the lines before any."""
    lines: dict[str, list[tuple[str, str]]] = {"*": []}
    agents, has_rules = {"*"}, True
    for line in robots.splitlines():
        name, colon, value = (part.strip() for part in line.partition("#")[0].partition(":"))
        if name.lower() == "user-agent":
            agent = value.lower().partition("/")[0]
            agents, has_rules = (set() if has_rules else agents) | ({agent} & {"*", AGENT}), False
            lines.setdefault(agent, [])
        elif colon and name.lower() != "sitemap":
            has_rules = True
            for agent in agents:
                lines[agent].append((name.lower(), value))
    yield from lines.get(AGENT, lines["*"])


def _preferences_in(name: str, value: str) -> dict[str, bool]:
    """Returns whether each of our uses is refused, of those that a Content-Signal or Content-Usage names."""
    stated = _PREFERENCE.findall(value.lower()) if name in _USES else []
    return {use: answer.startswith("n") for use, answer in stated if use in _USES[name]}


class Reservations:
    """A site's /.well-known/tdmrep.json. The first rule that matches a path decides."""

    def __init__(self, body: bytes) -> None:
        try:
            rules = json.loads(body)
        except (ValueError, RecursionError):
            rules = []  # Many sites answer any path with a page.
        self._rules = [
            (_PathPattern(rule["location"]), rule.get("tdm-reservation") in (1, "1"))
            for rule in (rules if isinstance(rules, list) else [])
            if isinstance(rule, dict) and isinstance(rule.get("location"), str)
        ]

    def check(self, url: str) -> None:
        if next((reserved for path, reserved in self._rules if path.matches(url)), False):
            raise UnusableError(Reason.MINING_FORBIDDEN, "reserved in /.well-known/tdmrep.json")


def check_marks(marks: Mapping[str, str]) -> None:
    """Raises if a response's headers or a page's meta tags forbid mining. Names are in lower case."""
    if marks.get("tdm-reservation", "").strip().startswith("1"):
        raise UnusableError(Reason.MINING_FORBIDDEN, "tdm-reservation: 1")
    for name in _USES:
        if any(_preferences_in(name, marks.get(name, "")).values()):
            raise UnusableError(Reason.MINING_FORBIDDEN, f"{name}: {marks[name]}")
    for name in ("x-robots-tag", "robots", AGENT):
        # Repeated headers arrive joined by commas, so a crawler's name binds only the rule that it precedes.
        for rule in marks.get(name, "").lower().split(","):
            crawler, _, words = rule.rpartition(":")
            if crawler.strip() in {"", "*", AGENT, *_RULES_WITH_VALUES} and _FORBIDDING & {*words.split()}:
                raise UnusableError(Reason.MINING_FORBIDDEN, f"{name}: {rule.strip()}")
