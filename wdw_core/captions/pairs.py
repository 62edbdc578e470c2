"""What a caption says: its people, and the facts that its agency wrote around them."""

import datetime
from dataclasses import dataclass, field, replace

from wdw_core.errors import Reason

# Stored parses are keyed by this: raise it whenever a rule, a word list or a weight changes.
VERSION = 7


@dataclass(frozen=True)
class Action:
    """What a reader finds that somebody does. The fields are those of `Pair`."""

    verb: str
    phrase: str
    sense: str | None = None


@dataclass(frozen=True)
class Pair:
    """One person of a caption."""

    name: str  # the mention: the fullest form written, without titles
    verb: str | None = None  # the base form, in the caption's language
    # "left", "center", "right", or a rank: 2 is the second from the left, -2 the second from the right.
    position: str | int | None = None
    pictured: bool = True  # false where the caption says so
    background: bool = False  # a mere mention
    phrase: str | None = field(default=None, compare=False)  # the verb and its object, as written
    # The English verb that gives the class, where the verb alone would mislead: "hit" for "returns the ball".
    sense: str | None = field(default=None, compare=False)

    def doing(self, action: Action | None) -> "Pair":
        return replace(self, **vars(action)) if action else self


@dataclass(frozen=True)
class Reading:
    """One caption, parsed. A caption with a problem has no pairs."""

    pairs: tuple[Pair, ...] = ()
    taken: datetime.date | None = None
    credit: str | None = None
    rights: str | None = None
    problem: Reason | None = None
    language: str | None = field(default=None, compare=False)  # ISO 639-1; None if it has no reader
    detail: str | None = field(default=None, compare=False)  # why the language's model is missing
