"""Splits a caption into clauses of words. Position cues and short brackets are set aside for the tagger."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from wdw_core.captions.language import is_clearly_not_in
from wdw_core.captions.tagged.grammar import Grammar
from wdw_core.captions.tagged.positions import Cue, cue_in, symbols_of

_TOKEN = re.compile(
    r"(?:(?i:jusqu|lorsqu|qu|l)|[cdjmnst]|[CDJNS](?=['’][a-zà-ÿ]))['’](?=\w)"  # elided, unlike "N'Golo"
    r"|(?:Dr|Dra|Prof|Mag|Sr|Sra|Jr|St|MM|Nr|[^\W\d_])\.|\d\d?\.(?= [^\W\d])"
    r"|\w+(?:(?:[-‐‑'’]|(?<=\d)[.,:/](?=\d)|[:*](?=innen))\w+)*|\S|\n"
)
_SENTENCE_ENDS = frozenset(".!?\n|")
_CLAUSE_ENDS = frozenset(":;–—-/")
_LONGEST_ASIDE = 5  # words; longer brackets may name somebody


@dataclass(eq=False, slots=True)
class Word:
    text: str
    offset: int = -1
    key: str = field(init=False)
    asides: list[str] = field(default_factory=list)  # what was in brackets after it
    cue: Cue | None = None  # the position cue after it
    earlier_cue: Cue | None = None  # a cue that opens its clause
    in_brackets: bool = False
    pos: str = ""  # the universal part of speech
    morphology: str = ""
    entity: str = ""
    opens_entity: bool = False
    kind: str = ""  # see `names.kind_of`

    def __post_init__(self) -> None:
        self.key = self.text.lower().replace("’", "'")

    @property
    def capitalised(self) -> bool:
        return self.text[0].isupper()


NO_WORD = Word(".", kind="edge")


class Clause(list[Word]):
    """A sentence, or a part of one that a colon or a dash sets off."""

    sentence = 0  # its sentence's place in the caption

    def at(self, index: int) -> Word:
        return self[index] if 0 <= index < len(self) else NO_WORD


def split_clauses(text: str, grammar: Grammar) -> list[Clause]:
    words = [Word(match[0], match.start()) for match in _TOKEN.finditer(text)]
    # A full stop before a small letter is an abbreviation's.
    words = [
        word for word, after in pairwise([*words, NO_WORD]) if word.text != "." or not after.text.islower()
    ]
    clauses = [Clause()]
    for word in _without_cues(_without_asides(words, grammar), grammar):
        if word.text not in _SENTENCE_ENDS | _CLAUSE_ENDS:
            clauses[-1].append(word)
        elif clauses[-1]:
            clauses.append(Clause())
            clauses[-1].sentence = clauses[-2].sentence + (word.text in _SENTENCE_ENDS)
    return [
        clause
        for clause in clauses
        if clause and not is_clearly_not_in(grammar.code, " ".join(word.text for word in clause))
    ]


def _without_asides(words: list[Word], grammar: Grammar) -> list[Word]:
    kept: list[Word] = []
    opening = None
    for word in words:
        kept.append(word)
        if word.text in "([":
            opening = len(kept) - 1
        elif word.text in ")]" and opening is not None:
            inside = kept[opening + 1 : -1]
            parts = re.split(r" [,;/] ", " ".join(word.key for word in inside))
            cue = next(filter(None, (cue_in(part, grammar.code) for part in parts)), None)
            if cue or len(inside) <= _LONGEST_ASIDE or set(parts) & grammar.words_for("absent"):
                kept[opening:] = [Word("()", asides=parts, cue=cue)]
            for other in inside:
                other.in_brackets = True
            opening = None
    return kept


def _without_cues(words: list[Word], grammar: Grammar) -> list[Word]:
    """Moves each cue, and each bracket's text, onto the word before it or else the word after."""
    kept: list[Word] = []
    waiting, index = None, 0
    while index < len(words):
        word, last = words[index], kept[-1] if kept else NO_WORD
        opens = last.text in _SENTENCE_ENDS | _CLAUSE_ENDS
        cue, end = (word.cue, index + 1) if word.text == "()" else _bare_cue(words, index, opens, grammar)
        if end == index:
            word.earlier_cue = waiting
            waiting = waiting if word.text in _SENTENCE_ENDS | _CLAUSE_ENDS | {","} else None
            kept += [] if opens and word.text == "," else [word]
        elif opens:
            waiting = cue or waiting
        else:
            last.cue, last.asides = cue or last.cue, last.asides + word.asides
        index = max(end, index + 1)
    return kept


def _bare_cue(words: list[Word], index: int, opens: bool, grammar: Grammar) -> tuple[Cue | None, int]:
    """The cue without brackets that starts at `index`, and where it ends: ", à gauche" or "Von links:"."""
    start = end = index + (words[index].text == ",")
    while end < min(len(words), start + 8) and (
        symbols_of(words[end].key, grammar.code) is not None
        or (words[end].text == "." and end > start and len(words[end - 1].text) < 5)
    ):
        end += 1
    for stop in range(end, start, -1):
        keys = [word.key for word in words[start:stop]]
        after = words[stop] if stop < len(words) else NO_WORD
        if not (cue := cue_in(" ".join(keys), grammar.code)):
            continue
        is_closed = not after.text[0].isalnum()
        # "Mitte April" and "à droite du roi" are no cues, nor is the initial of "M. Dupont".
        is_spelt_out = len(keys[-1]) > 4 and after.key not in grammar.words_for("of")
        is_plain = is_spelt_out and (len(keys) > 1 or cue.position != "center")
        if (is_closed or is_plain or cue.direction) and (
            opens or start > index or (cue.direction and is_plain)
        ):
            return cue, stop
    return None, index
