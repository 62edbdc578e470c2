"""Parses the texts and ready-made pairs of manifests. A bad value raises `ValueError`."""

import json
import re
import unicodedata
from typing import Any

from wdw_core.captions.pairs import Pair
from wdw_core.sources.files.limits import MOST_PAIRS
from wdw_core.sources.manifests.columns import column_key
from wdw_core.text.safe import valid_utf8
from wdw_core.text.typed import is_null_marker

_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_SIDES = {"left": "left", "center": "center", "centre": "center", "right": "right"}
_CUES: dict[str, dict[str, Any]] = {"position": _SIDES, "pictured": _FLAGS, "background": _FLAGS}


def text_of(value: Any, column: str) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str):
        raise ValueError(f"{column} must be text, not {type(value).__name__}")
    if valid_utf8(value) != value:
        raise ValueError(f"{column} is not UTF-8 text; save the file as UTF-8, or run with --encoding")
    return value


def pairs_of(value: Any) -> tuple[tuple[Pair, ...] | None, list[str]]:
    """The pairs, and why any of their optional values were left out."""
    if is_null_marker(value):
        return None, []
    items = json.loads(value) if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise ValueError('pairs must be a list such as [{"name": "...", "verb": "..."}]')
    if len(items) > MOST_PAIRS:
        raise ValueError(f"{len(items):,} pairs; the limit is {MOST_PAIRS}")
    unread: list[str] = []
    return tuple(_pair({column_key(key): item[key] for key in item}, unread) for item in items), unread


def _pair(item: dict[str, Any], unread: list[str]) -> Pair:
    name = " ".join((text_of(item.get("name"), "a pair's name") or "").split())
    if not name:
        raise ValueError("a pair has no name")
    verb = None if is_null_marker(item.get("verb")) else _word(text_of(item["verb"], "a pair's verb"))
    cues: dict[str, Any] = {}
    for cue, meanings in _CUES.items():
        if is_null_marker(item.get(cue)):
            continue
        word = _word(item[cue]).removesuffix(".0")
        if cue == "position" and re.fullmatch(r"-?[1-9]\d{0,2}", word):
            cues[cue] = int(word)
        elif word in meanings:
            cues[cue] = meanings[word]
        else:
            choices = "left, center, right or a rank from 1" if cue == "position" else "true or false"
            unread.append(f"a pair's {cue} is {item[cue]!r:.80}, not {choices}")
    return Pair(name, verb or None, **cues)


def _word(value: Any) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(value)).lower().split()).rstrip(".")
