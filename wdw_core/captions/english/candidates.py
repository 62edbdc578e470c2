"""Finds the runs of capitalised words that could be names, and cuts titles and dates off them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from wdw_core.captions.english import vocabulary
from wdw_core.captions.english.sentences import MONTH_WORDS, Sentence, Word
from wdw_core.captions.lexicon import listed

_LONGEST_NAME = 7
_ENDINGS = ("s", "ed", "ing")  # an irregular form is as likely a name: Sung, Drew, Won


@dataclass(eq=False)
class Candidate:
    """The words `start` to `end` of a sentence."""

    sentence: Sentence
    start: int
    end: int
    known: bool = False  # the caller knows a person of this name
    leader: "Candidate | None" = None  # the first of the list of objects that it is in, once known

    @property
    def words(self) -> list[Word]:
        return self.sentence[self.start : self.end]

    @property
    def keys(self) -> list[str]:
        return self.sentence.keys(self.start, self.end)

    @property
    def before(self) -> Word:
        return self.sentence.at(self.start - 1)

    @property
    def after(self) -> Word:
        return self.sentence.at(self.end)

    @property
    def title(self) -> str | None:
        return self.before.key if is_title(self.before) else None

    @property
    def written(self) -> str:
        return "".join(" " * word.spaced + word.written for word in self.words).strip()


def is_title(word: Word) -> bool:
    """Also "ex-President", "President-elect", "singer-songwriter" and "Homeowners"."""
    last = word.key.removesuffix("-elect").removesuffix("-designate").rpartition("-")[2]
    titles = listed("titles")
    if word.key.endswith("-year-old"):
        return True
    if word.text in ("major", "general"):  # adjectives, in lower case
        return False
    plural = last.endswith("s") and last[:-1] in titles and not vocabulary.is_name_like(last)
    return word.key in listed("titles-or-names") or word.key in titles or last in titles or plural


def find_candidates(sentence: Sentence) -> Iterator[Candidate]:
    for start, end in _capitalised_runs(sentence):
        candidate = Candidate(sentence, _past_titles(sentence, start, end), end)
        _take_suffix(candidate)
        if spans_of(candidate):
            yield candidate


def spans_of(candidate: Candidate) -> list[Candidate]:
    """The spans that may be the name itself, as descriptions come first: "Veteran Dutch Jan Smit"."""
    starts = range(max(candidate.start, candidate.end - _LONGEST_NAME), candidate.end)
    spans = [Candidate(candidate.sentence, start, candidate.end) for start in starts]
    spans = [span for span in spans if _may_open_a_name(span) and any(map(_is_full_word, span.words))]
    if spans and candidate.before.capitalised and candidate.title in listed("titles-or-names"):
        spans.append(Candidate(candidate.sentence, candidate.start - 1, candidate.end))  # Dean Martin
    return spans


def _may_open_a_name(span: Candidate) -> bool:
    """A particle cannot, nor can an acronym before a whole name: "NBA Michael Jordan"."""
    word = span.words[0]
    is_acronym = word.written.isupper() and len(word.key) > 2 and "." not in word.text
    describes = word.key.endswith(("-born", "-based"))
    return (
        not word.text.islower()
        and not describes
        and not (is_acronym and len(span.words) > 2 and not span.words[1].written.isupper())
    )


def with_known_names(
    candidates: list[Candidate], sentence: Sentence, spans: list[tuple[int, int]]
) -> list[Candidate]:
    """Adds the known names at these offsets of the caption, in place of the candidates that they overlap."""
    for first, last in spans:
        inside = [index for index, word in enumerate(sentence) if first <= word.offset < last]
        if not inside:
            continue
        name = Candidate(sentence, inside[0], inside[-1] + 1, known=True)
        if name.after.capitalised and _names_a_thing(name):
            continue
        overlapping = [other for other in candidates if other.start < name.end and name.start < other.end]
        for other in overlapping:  # "Mary Kate Olsen" stays whole where "Kate Olsen" is known
            if other.start < name.start and all(map(_extends_a_name, sentence[other.start : name.start])):
                name.start = other.start
            if other.end > name.end and all(map(_extends_a_name, sentence[name.end : other.end])):
                name.end = other.end
        candidates = [*(other for other in candidates if other not in overlapping), name]
    return sorted(candidates, key=lambda candidate: candidate.start)


def _names_a_thing(name: Candidate) -> bool:
    """As in "George Washington Bridge"."""
    things = listed("things") | listed("things-or-names")
    rest = takewhile(lambda word: word.capitalised, name.sentence[name.end :])
    return any(word.key in things for word in rest)


def _extends_a_name(word: Word) -> bool:
    return word.key in listed("suffixes") | {","} or vocabulary.is_name_like(word.key)


def _is_full_word(word: Word) -> bool:
    """Not an initial, an acronym, a particle, an abbreviation, or a pronoun with a capital."""
    if word.text in (word.text.upper(), word.text.lower()) or word.text[-1] == ".":
        return False
    if word.key in listed("suffixes"):
        return False
    return not vocabulary.is_function_word(word.key.partition("'")[0]) or word.key in MONTH_WORDS


def _capitalised_runs(sentence: Sentence) -> Iterator[tuple[int, int]]:
    start = None
    for index in range(len(sentence) + 1):
        if _may_be_in_name(sentence, index, index - start if start is not None else 0):
            start = index if start is None else start
        elif start is not None:
            yield start, index
            start = None


def _may_be_in_name(sentence: Sentence, index: int, words_so_far: int) -> bool:
    word, after = sentence.at(index), sentence.at(index + 1)
    if not word.capitalised:
        if _is_prefixed(word):
            titled = is_title(sentence.at(index - 1))
            return (words_so_far > 0 or titled) and not word.text.rpartition("-")[2].endswith("ed")
        leads_on = after.capitalised or after.key.partition("-")[0] in listed("particles")
        return (word.key in listed("particles") and leads_on and words_so_far > 0) or (
            words_so_far > 0 and _in_nickname(sentence, index)
        )
    if word.key in listed("calendar") or any(map(str.isdigit, word.key)) or word.text[:2] in ("R-", "D-"):
        return False
    if word.text in ("I", "I'm", "I’m", "LtoR", "RtoL") or (
        words_so_far >= 2 and word.key in listed("agencies")
    ):
        return False
    if word.key in MONTH_WORDS and (after.key[0].isdigit() or sentence.at(index - 1).key.isdigit()):
        return False
    if word.key == "the":
        return words_so_far > 0 and _in_nickname(sentence, index - 1)
    if word.key in listed("prepositions") or word.key in listed("clause-words") or word.key == "and":
        return words_so_far > 0 and after.text.islower()  # Only a name gives it a capital there.
    return not (words_so_far >= 2 and _is_headline_verb(word, after))


def _is_prefixed(word: Word) -> bool:
    """As in "al-Faisal" and "d'Estaing"."""
    particle = word.key.partition("-")[0] in listed("particles") or word.key.startswith("d'")
    return particle and not word.text.islower()


def _is_headline_verb(word: Word, after: Word) -> bool:
    verb = vocabulary.base_form(word.key)
    if verb in (None, word.key) or not word.key.endswith(_ENDINGS) or vocabulary.is_name_like(word.key):
        return word.key in ("is", "has")
    return verb in listed("scene-verbs") or verb in listed("unseen-verbs") or after.capitalised


def _in_nickname(sentence: Sentence, index: int) -> bool:
    """Either quotation mark of: Edwin "Buzz" Aldrin."""
    quotes, at = ('"', "“", "”", "'", "‘"), sentence.at
    spans = [(index, index + 2), (index, index + 3), (index - 2, index), (index - 3, index)]
    return at(index).key in quotes and any(
        at(first).key in quotes
        and at(first).spaced
        and at(last).key in quotes
        and all(at(inside).capitalised for inside in (first - 1, first + 1, last - 1, last + 1))
        and not is_title(at(first - 1))
        for first, last in spans
    )


def _past_titles(sentence: Sentence, start: int, end: int) -> int:
    """The index after the run's last title. What precedes a title is its country or office."""
    for index in reversed(range(start, end)):
        if is_title(sentence[index]) and not _is_surname(sentence, index, start, end):
            return index + 1
    return start


def _is_surname(sentence: Sentence, index: int, start: int, end: int) -> bool:
    word, before = sentence[index], sentence.at(index - 1)
    if index == start or is_title(before):
        return False
    last = index == end - 1 or sentence[index + 1].key in listed("suffixes")
    if word.key in listed("titles-or-names"):
        return last or (index == start + 1 and vocabulary.is_given_name(before.key))
    # "Adam Driver", but not "Brazil President".
    return last and vocabulary.is_given_name(before.key) and vocabulary.is_given_name(sentence[start].key)


def _take_suffix(candidate: Candidate) -> None:
    suffix = candidate.sentence.at(candidate.end + 1)
    if candidate.after.key == "," and suffix.key in listed("suffixes") and suffix.capitalised:
        candidate.end += 2
