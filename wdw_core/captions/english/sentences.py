"""Splits text into sentences of words. Unlike spaCy, it keeps "al-Faisal" and "Sen." whole."""

import re
from dataclasses import dataclass, field

from wdw_core.captions.english import vocabulary
from wdw_core.captions.lexicon import listed, meanings

_TOKEN = re.compile(
    r"(?:[RD]-)?(?:[^\W\d_]\.){2,}|Ph\.D\.|['’][sS]\b|\w+(?:(?:[-‐‑]|['’](?![sS]\b)|(?<=\d)[.,:](?=\d))\w+)*|--|\n+|\S"
)
MONTH_WORDS = frozenset(meanings("months"))
POSSESSIVES = frozenset({"'s", "'"})
OPENING_QUOTES = frozenset({'"', "“", "‘", "'"})
ARTICLES = frozenset({"a", "an", "the", "this", "these", "those"})
DETERMINERS = ARTICLES | {"his", "her", "their", "its", "my", "our", "your"}


@dataclass(slots=True)
class Word:
    written: str
    spaced: bool = True  # a space comes before it
    offset: int = -1  # where it starts in the caption
    text: str = field(init=False)  # in ordinary case, where the caption is in capitals
    key: str = field(init=False)  # for looking up: lower case, with no final full stop
    ends_name: bool = False  # known once the people are
    entity: str = ""  # the label of spaCy's entity recogniser
    tag: str = ""  # the part of speech, in sentences that name someone

    def __post_init__(self) -> None:
        self.text = self.written
        self.key = self.written.lower().replace("’", "'").removesuffix(".") or "."

    @property
    def capitalised(self) -> bool:
        return self.text[0].isupper()


NO_WORD = Word(".")


class Sentence(list[Word]):
    number = 0  # its place in the caption
    previous: "Sentence | None" = None
    sets_scene = True  # as a caption's first sentence does; later ones tell the story

    def at(self, index: int) -> Word:
        """The word, or a full stop beyond either end, so that rules can look around freely."""
        return self[index] if 0 <= index < len(self) else NO_WORD

    def keys(self, start: int, end: int) -> list[str]:
        return [word.key for word in self[max(start, 0) : max(end, 0)]]


def split_sentences(text: str) -> list[Sentence]:
    words = _words(text)
    sentences = [Sentence()]
    for index, word in enumerate(words):
        if _ends_sentence(words, index):
            sentences.append(Sentence())
        elif not word.written.isspace():
            sentences[-1].append(word)
            if _is_final_abbreviation(word, words.at(index + 1)):
                sentences.append(Sentence())
    sentences = [sentence for sentence in sentences if any(word.key[0].isalpha() for word in sentence)]
    for number, sentence in enumerate(sentences):
        sentence.number = number
        sentence.previous = sentences[number - 1] if number else None
        sentence.sets_scene = not number or _is_lead_in(sentences[number - 1])
        _lower_capitals(sentence)
    return sentences


def _is_lead_in(sentence: Sentence) -> bool:
    """Whether the sentence is a label or a quotation that comes before the scene is described."""
    label = sum(word.written.islower() for word in sentence) < 3
    return sentence.sets_scene and (label or sentence[0].key in ('"', "“"))


def _words(text: str) -> Sentence:
    words = Sentence()
    for match in _TOKEN.finditer(text):
        word = Word(match[0], spaced=text[match.start() - 1].isspace(), offset=match.start())
        last = words.at(-1 + len(words))
        if word.key == "." and not word.spaced and _is_abbreviation(last):
            words[-1] = Word(last.written + ".", last.spaced, last.offset)
        else:
            words.append(word)
    return words


def _is_abbreviation(word: Word) -> bool:
    short = len(word.written) == 1 or word.key.rpartition("-")[2] in listed("abbreviations")  # R-Ill.
    return short and word.written[-1] != "." and (word.capitalised or word.key in ("vs", "v"))


def _is_final_abbreviation(word: Word, after: Word) -> bool:
    """The full stop of "in Tampa, Fla. He ..." does double duty; that of "Fla. Gov. ..." does not."""
    if word.written[-1] != "." or len(word.key) < 2 or not after.capitalised or after.key in MONTH_WORDS:
        return False
    if word.key in listed("places") and word.key not in ("u.s", "u.k", "miss"):
        return after.key not in listed("titles") and after.key not in listed("calendar")
    return word.key not in listed("titles") and vocabulary.is_function_word(after.key) and len(after.key) > 1


def _ends_sentence(words: Sentence, index: int) -> bool:
    word, before, after = words[index], words.at(index - 1), words.at(index + 1)
    if word.written == "\n":  # a line may also be wrapped in mid-sentence
        return not (after.text[0].islower() or before.key == "," or vocabulary.is_function_word(before.key))
    return word.written.isspace() or (word.key in (".", "!", "?", "|") and not after.text[0].islower())


def _lower_capitals(sentence: Sentence) -> None:
    """Gives ordinary case to a sentence in capitals, and to names in capitals. Acronyms stay."""
    lettered = [word for word in sentence if word.written[0].isalpha()]
    all_capitals = len(lettered) > 2 and all(word.written.isupper() for word in lettered)
    for index, word in enumerate(sentence):
        if not word.written.isupper() or len(word.key) < 2 or word.key in listed("suffixes"):
            continue
        before, after = sentence.at(index - 1), sentence.at(index + 1)
        if all_capitals and _reads_as_prose(sentence, index):
            word.text = word.written.lower()
        elif "." not in word.key and (
            all_capitals
            or (before.key in listed("titles") and len(word.key) > 4)
            or (vocabulary.is_name_like(word.key) and len(word.key) > 3)
            or (after.written[1:] == "." and sentence.at(index + 2).written.isupper())
            or any(len(other.key) > 3 and other.written.isupper() for other in (before, after))
        ):
            word.text = word.written.title()
    if all_capitals:
        for word in sentence:
            word.text = "a" if word.written == "A" else word.text


def _reads_as_prose(sentence: Sentence, index: int) -> bool:
    """In capitals, only the dictionary tells "BUSH WAVES" from "GEORGE BUSH"."""
    key, before = sentence[index].key, sentence.at(index - 1)
    verb = vocabulary.base_form(key)
    if key in listed("things") or key in listed("places"):
        return False
    if key in listed("prepositions") or (verb != key and verb in listed("scene-verbs")):
        return True
    titled = before.key in listed("titles") or before.key in listed("titles-or-names")
    first_word = not sentence.at(index - 2).capitalised or sentence.at(index - 2).key in listed("titles")
    opens_name = before.capitalised and (first_word or before.written[1:] == ".")
    if (titled or opens_name) and key not in listed("titles"):
        return vocabulary.is_function_word(key) and key != "may"
    return vocabulary.is_common_word(key)
