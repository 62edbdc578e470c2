"""Decodes the texts of IPTC and EXIF, which seldom say what encoding they are in."""

import codecs
import re
from collections.abc import Iterable

import chardet
import ftfy

_USUAL = "cp1252"
_LEGACY = [_USUAL, "mac-roman", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"]
_LEGACY += ["cp932", "gb18030", "cp949"]
# Shares of the best encoding's score. The usual one wins a near tie, and any close rival is reported.
_TIE, _CLOSE = 0.97, 0.8
# The start of a Latin letter or a quotation mark in UTF-8. After capitals it is rather a capital, as in IRMÃ.
_CUT_LETTER = re.compile(rb"(?<![A-Z]{2})([\xc2-\xc5]|\xe2\x80?)\Z")
_SAMPLE_BYTES = 10_000


class TextReader:
    """Reads the texts of one photo. Those that are not UTF-8 are taken to share one encoding."""

    def __init__(self, texts: Iterable[object], encoding: str | None) -> None:
        legacy = (text for text in texts if isinstance(text, bytes) and _as_utf8(text) is None)
        self._encodings = [encoding] if encoding else _likely(b"\n".join(legacy)[:_SAMPLE_BYTES])

    def read(self, text: str | bytes | None) -> str:
        """Also mends UTF-8 that a program took for another encoding and encoded again."""
        if isinstance(text, bytes):
            text = (
                utf8 if (utf8 := _as_utf8(text)) is not None else text.decode(self._encodings[0], "replace")
            )
        return ftfy.fix_encoding(text or "").replace("\0", " ").strip()

    def doubt(self, text: str | bytes | None) -> str | None:
        """Says how else the text may be read, if another encoding fits it nearly as well."""
        if isinstance(text, bytes) and _as_utf8(text) is None:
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


def _likely(sample: bytes) -> list[str]:
    """The encodings that fit, the best first."""
    if not sample:
        return [_USUAL]
    found = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_LEGACY)
    scores = {codecs.lookup(each["encoding"]).name: each["confidence"] for each in found if each["encoding"]}
    close = [name for name, score in scores.items() if score >= _CLOSE * max(scores.values())]
    if _USUAL in close and scores[_USUAL] >= _TIE * max(scores.values()):
        close.sort(key=lambda name: name != _USUAL)
    return close or [_USUAL]
