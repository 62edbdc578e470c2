"""When two spellings are the same name."""

import re
import unicodedata

_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "'": "", "’": ""})


def fold(name: str) -> str:
    """'Lula da  SILVA' -> 'lula da silva': no case, Latin accents or punctuation."""
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    kept = (
        " " if unicodedata.category(letter)[0] in "PZC" else letter
        for letter in letters.translate(_UNACCENTED)
    )
    return " ".join("".join(kept).split())
