"""Detects sentences that are not in English, in which the English rules would find false names."""

from wdw_core.captions.english import vocabulary
from wdw_core.captions.english.sentences import Sentence
from wdw_core.captions.lexicon import listed

_LAST_LATIN_LETTER = "\u024f"
_LONGEST_TITLE = 6  # words in quotation marks
_VIETNAMESE = range(0x1E00, 0x1F00)


def english_sentences(sentences: list[Sentence]) -> list[Sentence] | None:
    """The sentences to parse, or None for a caption in another language. Some captions come in two."""
    leanings = [_english_lean(sentence) for sentence in sentences]
    if min(leanings, default=0) < 0 and max(leanings) < 2:
        return None
    return [sentence for sentence, lean in zip(sentences, leanings, strict=True) if lean >= 0]


def _english_lean(sentence: Sentence) -> float:
    """Returns a score that English words raise and foreign words lower. Names and titles do not count."""
    lean = 0.0
    marks = [index for index, word in enumerate(sentence) if word.key in '"“”']
    spans = (range(start, end) for start, end in zip(marks[::2], marks[1::2], strict=False))
    quoted = {index for span in spans if len(span) <= _LONGEST_TITLE for index in span}
    for index, word in enumerate(sentence):
        first = word.key[0]
        neighbours = sentence.at(index - 1), sentence.at(index + 1)
        inside_name = all(other.capitalised or other.key in listed("particles") for other in neighbours)
        if (
            index in quoted
            or not first.isalpha()
            or (word.key in listed("particles") and (inside_name or word.capitalised))
        ):
            continue
        if first > _LAST_LATIN_LETTER and ord(first) not in _VIETNAMESE:
            lean -= len(word.key) / 3  # some scripts have no spaces
        elif word.key in listed("foreign") and (not word.capitalised or len(word.key) > 3):
            lean -= 1.5
        elif word.text.islower() and word.key.isalpha() and len(word.key) > 1:
            lean += 1 if vocabulary.in_dictionary(word.key) else -1
    # One unknown word is more often slang or a slip than another language.
    return 0 if -1 <= lean < 0 else lean
