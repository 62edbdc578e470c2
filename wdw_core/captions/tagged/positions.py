"""Reads a cue such as "2.v.l.", "à gauche" or "de izquierda a derecha".

A language's `positions.txt` turns each word into symbols: L, R and C for the sides, F for "from", a digit
for a rank, and a dash for a word that does not matter.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from wdw_core.captions.lexicon import meanings

_SIDES = {"L": "left", "R": "right", "C": "center"}


@dataclass(frozen=True)
class Cue:
    position: str | int | None = None
    direction: int = 0  # of a list of names: 1 from the left, -1 from the right


@lru_cache(10_000)
def symbols_of(text: str, language: str) -> str | None:
    """None if the text has a word that is no part of any cue."""
    known = meanings("positions", language)
    pieces = re.findall(r"[0-9]+|[^\W\d_]+", text)
    if not pieces or not all(piece in known or (piece.isdigit() and len(piece) == 1) for piece in pieces):
        return None
    return "".join(known.get(piece, piece) for piece in pieces).replace("-", "")


def cue_in(text: str, language: str) -> Cue | None:
    symbols = symbols_of(text, language) or ""
    if side := re.fullmatch(r"([LRC])[12]?", symbols):  # "à gauche au premier plan"
        return Cue(_SIDES[side[1]])
    if rank := re.fullmatch(r"([1-9])F?([LR])", symbols):
        return Cue(int(rank[1]) * (1 if rank[2] == "L" else -1))
    if order := re.fullmatch(r"\d?F?(LR|RL)|F([LR])", symbols):
        return Cue(direction=1 if (order[1] or order[2])[0] == "L" else -1)
    return None
