"""The word lists in `words/`: lower-case entries, separated by commas."""

import re
from functools import cache
from pathlib import Path

from wdw_core.text.verb_forms import Verbs

FOLDER = Path(__file__).parent / "words"


@cache
def listed(name: str) -> frozenset[str]:
    text = re.sub(r"#.*", "", (FOLDER / f"{name}.txt").read_text(encoding="utf-8"))
    return frozenset(filter(None, map(str.strip, re.split(r"[,\n]", text))))


def known_verbs(classes: dict[str, str]) -> Verbs:
    return Verbs({verb: verb for verb in listed("scene-verbs")} | classes)
