"""Decodes the texts of IPTC and EXIF, which seldom say what encoding they are in."""

import codecs
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise

import chardet
import ftfy

from wdw_core.sources.files.texts import AUTO

_USUAL = "cp1252"
_LEGACY = [_USUAL, "mac-roman", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"]
_LEGACY += ["cp932", "gb18030", "cp949"]
_PRIORS = {_USUAL: 1.1, "cp1257": 0.6}  # Western names often score well as Baltic ones.
_CLOSE = 0.5  # An encoding with this share of the best score is reported as a rival.
_MISSPELT_PRIOR = 0.3
_SYMBOL_IN_WORD = re.compile(r"[^\w\x00-\x7f\s‘’“„«—¿¡][a-z]")
_MISTAKEN_FOR = "sloppy-windows-1252", "mac-roman", "sloppy-windows-1250"
_LATIN = re.compile(r"[\x00-\x7f\xc0-\u017f]*")
# The start of a Latin letter or a quotation mark in UTF-8. After capitals it is rather a capital, as in IRMÃ.
_CUT_LETTER = re.compile(rb"(?<![A-Z]{2})([\xc2-\xc5]|\xe2\x80?)\Z")
_SAMPLE_BYTES = 10_000


class TextReader:
    """Reads the texts of one photo. Those that are not UTF-8 are taken to share one encoding."""

    def __init__(self, texts: Iterable[object], encoding: str | None) -> None:
        legacy = (text for text in texts if isinstance(text, bytes) and _as_utf8(text) is None)
        self._encodings = [encoding] if encoding and encoding != AUTO else _likely(b"\n".join(legacy))

    def read(self, text: str | bytes | None) -> str:
        """Also mends UTF-8 that a program took for another encoding and encoded again."""
        if not text:
            return ""
        if isinstance(text, bytes):
            text = (
                utf8 if (utf8 := _as_utf8(text)) is not None else text.decode(self._encodings[0], "replace")
            )
        return _encoded_once(ftfy.fix_encoding(text)).replace("\0", " ").strip()

    def doubt(self, text: str | bytes | None) -> str | None:
        """Says how else the text may be read, if another encoding fits it nearly as well."""
        if isinstance(text, bytes) and _as_utf8(text) is None:
            if "\ufffd" in text.decode(self._encodings[0], "replace"):
                return f"its metadata is neither UTF-8 nor {self._encodings[0]}; --encoding names another"
            for word in text.split():
                first, *others = (word.decode(encoding, "replace") for encoding in self._encodings)
                for other, encoding in zip(others, self._encodings[1:], strict=True):
                    if other != first:
                        return (
                            f"its metadata is not UTF-8. {first!r:.80} was read as {self._encodings[0]}, and "
                            f"would be {other!r:.80} in {encoding}; --encoding settles it"
                        )
        return None


def _as_utf8(raw: bytes) -> str | None:
    """IPTC limits a field's bytes, so the last letter may be cut. It is then left out."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        text = decoder.decode(raw)
    except UnicodeDecodeError:
        return None
    is_whole = not decoder.getstate()[0]
    return text if is_whole or not text.isascii() or _CUT_LETTER.search(raw) else None


def _encoded_once(text: str) -> str:
    """ftfy leaves a lone "ÄŒech" as it is. It is mended here if that gives only Latin letters."""
    if not text.isascii() and not re.search("[A-Z]{2}[ÃÄÅĂĹ]", text):  # "UMEÅ’S" is valid UTF-8 by chance.
        for encoding in _MISTAKEN_FOR:
            with suppress(UnicodeError):
                if _LATIN.fullmatch(mended := text.encode(encoding).decode()):
                    return mended
    return text


def _likely(text: bytes) -> list[str]:
    """The encodings that fit, the best first."""
    if not text:
        return [_USUAL]
    # The English around a foreign name would outweigh it, so plain lower-case words are left out.
    sample = b" ".join(word for word in text.split() if not word.isascii() or word[:1].isupper())
    sample = sample[:_SAMPLE_BYTES]
    found = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_LEGACY)
    scores = {codecs.lookup(each["encoding"]).name: each["confidence"] for each in found if each["encoding"]}
    scores = {name: score * _prior(sample, name) for name, score in scores.items()}
    close = [name for name, score in scores.items() if score >= _CLOSE * max(scores.values())]
    return sorted(close, key=lambda name: -scores[name]) or [_USUAL]


def _prior(sample: bytes, encoding: str) -> float:
    """chardet counts only pairs of bytes, and so sees nothing wrong with "JosŽ" or "Mu–oz"."""
    text = sample.decode(encoding, "replace")
    has_inner_capital = any(a.islower() and b.isupper() and not b.isascii() for a, b in pairwise(text))
    is_misspelt = has_inner_capital or _SYMBOL_IN_WORD.search(text)
    return _PRIORS.get(encoding, 1) * (_MISSPELT_PRIOR if is_misspelt else 1)
