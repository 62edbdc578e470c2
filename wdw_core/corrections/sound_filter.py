"""Rules out, a column at a time, the names in which no word can have a given sound.

Comparing each of a million names with the forgotten ones in Python would take half a minute.
"""

from collections.abc import Collection
from string import ascii_lowercase, digits

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.text.spellings import sound

_SPACE, _SILENT = ord(" "), 0
_CODES = np.full(256, _SPACE, np.uint8)
for _letter in ascii_lowercase + digits:
    _CODES[ord(_letter)] = ord(sound(f"aaa{_letter}")[1:] or chr(_SILENT))
_CODES[ord("p")] = ord("f")  # as in "ph"
_CODES[ord("'")] = _SILENT


def with_a_sound(names: pa.Array, sounds: Collection[str]) -> pa.Array:
    """Keeps every name that has a word with one of these sounds, and some that have not."""
    plain = pc.utf8_lower(names)
    if not pc.all(pc.string_is_ascii(plain), min_count=0).as_py():
        plain = pc.replace_substring_regex(pc.utf8_normalize(plain, "NFKD"), "[\u0300-\u036f]", "")
    words = _consonants(plain)
    wanted = pc.list_flatten(_consonants(pa.array(sounds, pa.string())))
    is_kept = ~pc.string_is_ascii(plain).to_numpy(zero_copy_only=False)
    is_kept[pc.list_parent_indices(words).filter(pc.is_in(pc.list_flatten(words), wanted))] = True
    return names.filter(is_kept)


def _consonants(texts: pa.Array) -> pa.Array:
    """For each text, a list with the consonants of each word. Words with one sound have the same."""
    if not len(texts):
        return pa.array([], pa.list_(pa.string()))
    _, offsets, letters = pc.binary_join_element_wise(texts, "", " ").buffers()
    ends = np.frombuffer(offsets, np.int32, len(texts) + 1)
    codes = _CODES[np.frombuffer(letters, np.uint8, ends[-1])]
    heard = np.flatnonzero(codes != _SILENT)
    heard = heard[(codes[heard] == _SPACE) | (np.diff(codes[heard], prepend=np.uint8(_SPACE)) != 0)]
    starts = np.searchsorted(heard, ends).astype(np.int32)
    short = pa.StringArray.from_buffers(len(texts), pa.py_buffer(starts), pa.py_buffer(codes[heard]))
    return pc.split_pattern(pc.utf8_slice_codeunits(short, 0, -1), " ")
