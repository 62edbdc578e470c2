"""Splits a caption into clauses of words. Position cues and short brackets are set aside for the tagger."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from wdw_core.captions.language import is_clearly_not_in, is_scene_verb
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
    text: str  # in ordinary case, where the caption is in capitals
    offset: int = -1
    written: str = field(init=False)
    key: str = field(init=False)
    asides: list[str] = field(default_factory=list)  # what was in brackets after it
    cue: Cue | None = None  # the position cue after it
    earlier_cue: Cue | None = None  # a cue that stands before it: "Links: ..."
    in_brackets: bool = False
    pos: str = ""  # the universal part of speech
    morphology: str = ""
    entity: str = ""
    opens_entity: bool = False
    kind: str = ""  # see `names.kind_of`

    def __post_init__(self) -> None:
        self.written = self.text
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

    def reads(self, start: int, phrase: str) -> bool:
        """Whether the phrase's words stand here."""
        keys = phrase.split()
        return [word.key for word in self[start : start + len(keys)]] == keys


def as_written(words: list[Word]) -> str:
    return " ".join(word.written for word in words).replace("' ", "'").replace("’ ", "’")


def split_clauses(text: str, grammar: Grammar) -> list[Clause]:
    words = [Word(match[0], match.start()) for match in _TOKEN.finditer(text)]
    if text.isupper():
        for word, before in zip(words, [NO_WORD, *words], strict=False):
            opens = before.text in _SENTENCE_ENDS
            word.text = word.key if not opens and _is_prose(word.key, grammar) else word.text.title()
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


def _is_prose(key: str, grammar: Grammar) -> bool:
    """Whether a word of a caption in capitals would otherwise have no capital."""
    if key in grammar.listed("common") | grammar.listed("grammar") or is_scene_verb(key, grammar.code):
        return not grammar.is_title(key) or not grammar.capitalises_nouns
    return not grammar.capitalises_nouns and (grammar.is_title(key) or key in grammar.listed("things"))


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
            cue = next(filter(None, (_opening_cue(part, grammar) for part in parts)), None)
            if cue or len(inside) <= _LONGEST_ASIDE or set(parts) & grammar.words_for("absent"):
                kept[opening:] = [Word("()", asides=parts, cue=cue)]
            for other in inside:
                other.in_brackets = True
            opening = None
    return kept


def _opening_cue(aside: str, grammar: Grammar) -> Cue | None:
    """A cue in brackets may go on with a description: "(l. mit Hut)", "(à droite en 2019)"."""
    links = grammar.words_for("with") | grammar.words_for("place")
    keys = aside.split()
    ends = (end for end in range(len(keys), 0, -1) if end == len(keys) or keys[end] in links)
    return next(filter(None, (cue_in(" ".join(keys[:end]), grammar.code) for end in ends)), None)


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
        elif word.text != "()" and (
            last.key in grammar.words_for("and") or (end < len(words) and words[end].capitalised)
        ):  # "A y, a la derecha, B" and "A, rechts B"
            waiting = cue
            kept += [word] if word.text == "," and last.key not in grammar.words_for("and") else []
            end += end < len(words) and words[end].text == ","
        else:
            last.cue, last.asides = cue or last.cue, last.asides + word.asides
        index = max(end, index + 1)
    return kept


def _bare_cue(words: list[Word], index: int, opens: bool, grammar: Grammar) -> tuple[Cue | None, int]:
    """The cue without brackets that starts at `index`, and where it ends: ", à gauche" or "Von links:"."""
    start = end = index + (words[index].text == ",")
    while end < min(len(words), start + 8) and (
        symbols_of(words[end].key, grammar.code) is not None
        or (words[end].text == "." and end > start and _is_abbreviated(words[end - 1], grammar))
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
        if opens or start > index:
            is_cue = is_closed or is_plain or cue.direction
        else:  # in mid-sentence: "bei der Ehrung v.l. A, B und C"
            is_cue = cue.direction and (is_plain or all(word.text.islower() for word in words[start:stop]))
        if is_cue:
            return cue, stop
    return None, index


def _is_abbreviated(word: Word, grammar: Grammar) -> bool:
    """True of the "li" in "v. li.", but not of the "Foto" in "ein Foto. Von links"."""
    return len(word.key) < 3 or (len(word.key) < 5 and symbols_of(word.key, grammar.code) != "")
