"""The word lists in each language's `words/`: lower-case entries, separated by commas."""

import re
from functools import cache
from pathlib import Path

from wdw_core.text.verb_forms import Verbs

FOLDERS = {"en": "english", "de": "german", "fr": "french", "es": "spanish"}
"""The folder of each language that has a reader, by its ISO 639-1 code."""


@cache
def listed(name: str, language: str = "en") -> frozenset[str]:
    return frozenset(entry for line in _lines_of(_path(name, language)) for entry in line)


@cache
def groups(name: str, language: str = "en") -> dict[str, frozenset[str]]:
    return groups_in(_path(name, language))


@cache
def groups_in(path: Path) -> dict[str, frozenset[str]]:
    """Reads a list in which each line's first entry names the group of the others."""
    found: dict[str, frozenset[str]] = {}
    for head, *entries in _lines_of(path):
        found[head] = found.get(head, frozenset()).union(entries)
    return found


@cache
def meanings(name: str, language: str = "en") -> dict[str, str]:
    """Maps each entry of a list of groups to its group."""
    return {entry: head for head, entries in groups(name, language).items() for entry in entries}


def known_verbs(classes: dict[str, str]) -> Verbs:
    return Verbs({verb: verb for verb in listed("scene-verbs")} | classes)


def _path(name: str, language: str) -> Path:
    return Path(__file__).parent / FOLDERS[language] / "words" / f"{name}.txt"


def _lines_of(path: Path) -> list[list[str]]:
    lines = re.sub(r"#.*", "", path.read_text(encoding="utf-8")).splitlines()
    return [entries for line in lines if (entries := list(filter(None, map(str.strip, line.split(",")))))]
