"""What a caption says: its people, and the facts that its agency wrote around them."""

import datetime
from dataclasses import dataclass

from wdw_core.errors import Reason

# Stored parses are keyed by this: raise it whenever a rule or a word list changes.
VERSION = 5


@dataclass(frozen=True)
class Pair:
    """One person of a caption."""

    name: str  # the mention: the fullest form written, without titles
    verb: str | None = None  # the base form of the caption's own word
    # "left", "center", "right", or a rank: 2 is the second from the left, -2 the second from the right.
    position: str | int | None = None
    pictured: bool = True  # false where the caption says so
    background: bool = False  # a mere mention


@dataclass(frozen=True)
class Reading:
    """One caption, parsed. A caption with a problem has no pairs."""

    pairs: tuple[Pair, ...] = ()
    taken: datetime.date | None = None
    credit: str | None = None
    rights: str | None = None
    problem: Reason | None = None
