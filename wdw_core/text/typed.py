"""Names as people type them, and the words that they type for no value."""

import re
import unicodedata

from wdw_core.errors import WdwError
from wdw_core.text.spellings import fold

# What people and spreadsheets write in a cell that has no value.
_NO_VALUE = {"", "n a", "na", "nan", "none", "null", "unknown"}
_NOBODY = {"nobody", "no one"}


def is_no_value(text: str) -> bool:
    return fold(text) in _NO_VALUE


def is_nobody(text: str) -> bool:
    return fold(text) in _NOBODY


def as_new_name(typed: str) -> str:
    if is_no_value(typed) or is_nobody(typed):
        raise WdwError(f"{typed!r} is not a name.")
    name = re.sub("[ \t\xa0]+", " ", unicodedata.normalize("NFC", typed)).strip()
    return name.title() if name.islower() else name
