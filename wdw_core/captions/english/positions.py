"""Where the caption says that someone stands: "(L)", ", second from right,", "from left"."""

import re

from wdw_core.captions.english import vocabulary
from wdw_core.captions.english.sentences import Sentence
from wdw_core.captions.lexicon import listed

Position = str | int

_SIDES = {"l": "left", "r": "right", "c": "center", "centre": "center", "middle": "center"}
_SIDES |= {side: side for side in ("left", "right", "center")}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_RANKS = {word: rank for rank, word in enumerate(_ORDINALS, 1)}
_FILLER = (
    r"(?:at|on|in|to|the|far|extreme|front|back|rear|top|bottom|upper|lower|above|below|row|foreground"
    r"|background|pictured|seen|shown|seated|sitting|standing|inset|is|are)"
)
_CUE = re.compile(
    rf"(?:{_FILLER} )*(?:(?P<rank>{'|'.join(_ORDINALS)}|\d)(?:st|nd|rd|th)? ?(?:from |on |to )?(?:the )?)?"
    rf"(?P<side>{'|'.join(_SIDES)})(?: {_FILLER}| left| right| l| r)*"
    r"(?: (?:in|with|wearing|holding) .*| \w+ \w+s)?"  # "left in red", "center blue sandals"
)
_ORDER = re.compile(
    r"(?:from )?(?P<side>left|right|l|r) ?(?:to ?)?(?:left|right|l|r)\b(?<!left left)"
    r"|from (?:the |top |far )?(?P<start>left|right|l|r)\b"
)
_LONGEST_CUE = 8
OPENERS, CLOSERS = frozenset(",(["), frozenset(",)].;:(")


def position_at(sentence: Sentence, index: int) -> Position | None:
    """The position in the aside that the comma or bracket at `index` opens."""
    if sentence.at(index).key not in OPENERS:
        return None
    if lacks_its_comma(sentence, index + 1):
        return position_in(sentence, index + 1, index + 2)
    for end in range(index + 2, index + _LONGEST_CUE + 2):
        if sentence.at(end).key in CLOSERS:
            return position_in(sentence, index + 1, end)
    return None


def lacks_its_comma(sentence: Sentence, index: int) -> bool:
    """Whether the word is a side that runs into the rest of its sentence: "X, left waves"."""
    following = sentence.at(index + 1).key
    is_verb = following.endswith("s") and vocabulary.base_form(following) in listed("scene-verbs")
    return sentence.at(index).key in ("left", "right", "center", "centre") and is_verb


def position_in(sentence: Sentence, start: int, end: int) -> Position | None:
    text = " ".join(sentence.keys(start, end)).replace("-", " ")
    cue = _CUE.fullmatch(text)
    party = sentence.at(end - 1).written == "R." and sentence.at(end).key == ","  # (R., Ohio)
    if not cue or party or _ORDER.match(text):
        return None
    side = _SIDES[cue["side"]]
    if not cue["rank"] or side == "center":
        return side
    rank = _RANKS.get(cue["rank"]) or int(cue["rank"])
    return (rank if side == "left" else -rank) or None


def listing_orders(sentence: Sentence) -> list[tuple[int, int]]:
    """The index of each "from left" or "R-L", with 1 for counting from the left or -1 from the right."""
    orders: list[tuple[int, int]] = []
    for index, word in enumerate(sentence):
        if not re.match(r"(?:from|left|right|l|r|ltor|rtol)\b", word.key) or (
            orders and index < orders[-1][0] + 4
        ):
            continue
        ahead = " ".join(re.findall(r"\w+|,", " ".join(sentence.keys(index, index + 4))))
        before = sentence.at(index - 1).key
        ranked = before in _RANKS or before[0].isdigit() or before == "from"
        if not ranked and (order := _ORDER.match(ahead)):
            orders.append((index, 1 if (order["side"] or order["start"])[0] == "l" else -1))
    return orders
