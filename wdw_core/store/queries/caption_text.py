"""Searches the text of captions, with regular expressions that are passed to DuckDB as parameters."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import chain

from wdw_core.store.queries.catalog import Catalog
from wdw_core.store.queries.words import Word, words_in, written_out
from wdw_core.text.spellings import fold
from wdw_core.text.verb_forms import base_form
from wdw_core.workspace.sql import parquet

_SAMPLED_PERSONS = 20_000
_LEAST_SHARE_AS_A_NAME = 1 / 3
_LETTER = "0-9a-zÀ-ÖØ-ɏ"
_SILENT = "['’\u0300-\u036f]*"
_ALPHABETS = (range(0xC0, 0x250), range(0x370, 0x500), range(0x1E00, 0x1F00))
_FIRST_SCRIPT_WITHOUT_SPACES = "\u0e00"
_DIGRAPHS = {"ae": "äæ", "oe": "öøœ", "ue": "ü", "aa": "å", "ss": "ß"}
_SHORTEST_STEM = 3


def patterns_in(text: str) -> list[str]:
    """A pattern for each word of the text, and one for each run of words in double quotes."""
    parts = [words_in(part) for part in re.split('["“”„]', text)]
    phrases = [[word] for part in parts[::2] for word in part] + [part for part in parts[1::2] if part]
    return [pattern_of(phrase) for phrase in phrases] or [re.sub(r"([!-/:-@[-`{-~])", r"\\\1", text.strip())]


def pattern_of(phrase: Sequence[Word], inflected: bool = True) -> str:
    """Matches whole words in this order, whatever their case, accents and regular English endings."""
    body = f"(?:['’]s)?[^{_LETTER}]+".join(_word_pattern(word, inflected) for word in phrase)
    if any(letter >= _FIRST_SCRIPT_WITHOUT_SPACES for word in phrase for letter in word.text):
        return f"(?i){body}"
    letter = f"{_LETTER}\u0370-\u052f"
    return f"(?i)(?:^|[^{letter}]){body}(?:$|[^{letter}\u0300-\u036f])"


def is_in_a_caption(catalog: Catalog, word: Word) -> bool:
    documents = parquet(catalog.workspace.documents.files())
    query = f"SELECT 1 FROM {documents} WHERE regexp_matches(caption, $pattern) LIMIT 1"
    return bool(catalog.rows(query, pattern=pattern_of([word])))


def is_written_as_a_name(catalog: Catalog, word: Word) -> bool | None:
    """Whether captions often use the word for a person. None if a sample of them does not have it."""
    [row] = catalog.rows("SELECT count(*) AS persons FROM annotations")
    share = _SAMPLED_PERSONS / max(row["persons"], 1)
    stop = f"{int(share * 16**8):08x}" if share < 1 else "g"  # A photo_id is a hash, so this is a sample.
    sample = catalog.kept(
        "sampled_captions",
        f"""FROM (SELECT DISTINCT document_id, caption FROM annotations WHERE photo_id < '{stop}')
            LEFT JOIN (SELECT document_id, string_agg(concat_ws(', ', mention, name), ', ') AS mentions
                FROM pairs WHERE photo_id < '{stop}' GROUP BY 1) USING (document_id)""",
    )
    [row] = catalog.rows(
        f"""SELECT avg(regexp_matches(coalesce(mentions, ''), $pattern)::INT) AS share
            FROM {sample} WHERE regexp_matches(caption, $pattern)""",
        pattern=pattern_of([word], inflected=False),
    )
    return None if row["share"] is None else row["share"] >= _LEAST_SHARE_AS_A_NAME


def _word_pattern(word: Word, inflected: bool) -> str:
    spellings = {word.text, written_out(word.typed)}
    forms = {form for spelling in spellings for form in (_forms(spelling) if inflected else [spelling])}
    return f"(?:{'|'.join(_letters_pattern(form) for form in sorted(forms))})"


def _forms(word: str) -> set[str]:
    """The word with each regular ending: 'trophies' and 'trophy' give each other."""
    if len(word) < _SHORTEST_STEM or not (word.isascii() and word.isalpha()):
        return {word}
    base = fold(base_form(word)).replace(" ", "") or word
    stem = base.removesuffix("e")
    forms = {word, base, f"{base}s", f"{stem}ed", f"{stem}ing", f"{base}{base[-1]}ed", f"{base}{base[-1]}ing"}
    if base.endswith("y"):
        return forms | {f"{base[:-1]}ies", f"{base[:-1]}ied"}
    return forms | {f"{base}es"} if base.endswith(("s", "x", "z", "ch", "sh", "o")) else forms


def _letters_pattern(word: str) -> str:
    pieces = re.findall(f"{'|'.join(_DIGRAPHS)}|.", unicodedata.normalize("NFC", word))
    patterns = []
    for piece in pieces:
        # A folded word has no punctuation, so nothing in it needs escaping.
        letters = _SILENT.join(f"[{letter}{_accented()[letter]}]" for letter in piece)
        patterns.append(f"(?:{letters}|[{_DIGRAPHS[piece]}])" if piece in _DIGRAPHS else letters)
    return _SILENT.join(patterns) + "[\u0300-\u036f]*"


@cache
def _accented() -> dict[str, str]:
    """Maps a plain letter to those that fold to it."""
    letters: dict[str, str] = defaultdict(str)
    for letter in map(chr, chain(*_ALPHABETS)):
        letters[fold(letter)] += letter
    return letters
