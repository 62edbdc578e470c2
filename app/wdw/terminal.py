"""Strangers' text on the terminal."""

from wdw_core.text.safe import harmless


def printable(text: str) -> str:
    """Without the characters that a terminal would obey. Line ends and tabs stay."""
    return harmless(text).replace("\r", "")
