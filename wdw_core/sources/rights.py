"""The marks by which an owner forbids data mining."""

import re

_FORBIDDING = re.compile(r"\b(DMI-PROHIBITED|noai|noimageai)\b", re.I)


def forbids_mining(rights: str | None) -> bool:
    return bool(_FORBIDDING.search(rights or ""))
