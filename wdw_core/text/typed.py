"""Names as people type them, and the words that they type for no value."""

import re
import unicodedata

from wdw_core.errors import WdwError
from wdw_core.text.spellings import fold

# How spreadsheets, R, pandas and databases write a null.
_NULL_MARKERS = {"", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n"}
# People may also type "unknown", and Nat and N are names.
_NO_VALUE = {fold(marker) for marker in _NULL_MARKERS} - {"nat", "n"} | {"unknown"}
_NOBODY = {"nobody", "no one"}
LONGEST_TEXT = 200
_NOT_IN_A_NAME = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def is_null_marker(value: object) -> bool:
    """Whether a manifest's value is a null. Punctuation counts: "[]" and "©" are values."""
    return value is None or str(value).strip().lower() in _NULL_MARKERS


def is_no_value(text: str) -> bool:
    """Whether a typed name or verb says that there is none. Punctuation is ignored."""
    return fold(text) in _NO_VALUE


def is_nobody(text: str) -> bool:
    return fold(text) in _NOBODY


def is_short_line(text: str) -> bool:
    """Whether the text can be a name or a verb."""
    return len(text) <= LONGEST_TEXT and not _NOT_IN_A_NAME.search(text)


def as_new_name(typed: str) -> str:
    if is_no_value(typed) or is_nobody(typed):
        raise WdwError(f"{typed!r} is not a name.")
    name = re.sub("[ \t\xa0]+", " ", unicodedata.normalize("NFC", typed)).strip()
    return name.title() if name.islower() else name
