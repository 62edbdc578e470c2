"""Parses captions into name-verb pairs: finds each one's language and gives it to that language's reader."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from wdw_core.captions.dates import date_taken
from wdw_core.captions.furniture import strip_furniture, tidy
from wdw_core.captions.known_names import KnownNames
from wdw_core.captions.language import language_of
from wdw_core.captions.pairs import Pair, Reading
from wdw_core.captions.reader import reader_of
from wdw_core.errors import Reason, WdwError

# The IPTC caption field holds 2,000 bytes. Far longer text is an article, whose names are not in the photo.
LONGEST_CAPTION = 5000
_BATCH = 256


def parse_captions(captions: Iterable[str], *, known_names: Collection[str] = ()) -> Iterator[Reading]:
    """One reading for each caption, in order. A caption that cannot be read gets a `problem`.

    Each full name in `known_names` is taken for a person, even in a language that has no reader.
    """
    parser, remaining = _Parser(KnownNames(known_names)), iter(captions)
    while batch := list(islice(remaining, _BATCH)):
        texts = [tidy(caption) if len(caption) <= LONGEST_CAPTION else None for caption in batch]
        readings = parser.read({text for text in texts if text is not None})
        yield from (
            Reading(problem=Reason.CAPTION_TOO_LONG) if text is None else readings[text] for text in texts
        )


@dataclass
class _Parser:
    known: KnownNames
    unfetched: dict[str, str] = field(default_factory=dict)
    """Why a language's model is missing. A download that failed is not tried again for each batch."""

    def read(self, captions: set[str]) -> dict[str, Reading]:
        languages = {
            caption: language_of(strip_furniture(caption, "en").text) for caption in sorted(captions)
        }
        readings: dict[str, Reading | None] = {}
        for language in sorted(set(filter(None, languages.values()))):
            own = [caption for caption in languages if languages[caption] == language]
            readings |= zip(own, self._read_all(own, language), strict=True)
        return {
            caption: readings.get(caption) or with_known_names(caption, self.known) for caption in captions
        }

    def _read_all(self, captions: list[str], language: str) -> list[Reading | None]:
        texts, readings = zip(*(_without_pairs(caption, language) for caption in captions), strict=True)
        if language not in self.unfetched:
            try:
                found = zip(readings, reader_of(language).read(texts, self.known), strict=True)
                return [None if pairs is None else replace(reading, pairs=pairs) for reading, pairs in found]
            except WdwError as error:
                if language == "en":
                    raise
                self.unfetched[language] = str(error)
        detail = self.unfetched[language]
        return [replace(reading, problem=Reason.MISSING_MODEL, detail=detail) for reading in readings]


def with_known_names(caption: str, known: KnownNames) -> Reading:
    """Reads a caption in a language that has no reader."""
    text, reading = _without_pairs(tidy(caption), None)
    pairs = tuple(map(Pair, known.found_in(text)))
    return replace(reading, pairs=pairs, problem=None if pairs else Reason.NOT_ENGLISH)


def _without_pairs(caption: str, language: str | None) -> tuple[str, Reading]:
    """The text that describes the photo, and a reading of what is written around it."""
    stripped = strip_furniture(caption, language or "en")
    taken = date_taken(caption, language or "en")
    return stripped.text, Reading((), taken, stripped.credit, stripped.rights, language=language)
