"""Which merges hold, and what a chain of them comes to."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from wdw_core.corrections.log import Action, Correction
from wdw_core.text.spellings import mention_key

Key = TypeVar("Key", int, str)


def merges_that_hold(standing: Sequence[Correction]) -> list[Correction]:
    """The merges in force, without those that a later split has taken back."""
    splits = [entry for entry in standing if entry.action == Action.SPLIT]
    return [
        entry
        for entry in standing
        if entry.action == Action.MERGE and not any(_takes_back(split, entry) for split in splits)
    ]


def is_respelling(merge: Correction) -> bool:
    """Whether the merge gave a spelling that nobody had. A merge of format 1 has no ids, and does not say."""
    return bool(merge.name_id and not merge.into_id)


def pools_faces(merge: Correction) -> bool:
    """Whether EM is to learn the two names as one.

    A merge has `companions` if the two were pictured and captioned together. It may well be a mistake then.
    Pooled, the two would swap faces in those photos, and an undo could not swap them back.
    """
    return not merge.companions


def followed(merges: Iterable[tuple[Key, Key, str, bool]]) -> dict[Key, tuple[str, Key]]:
    """Maps each merged key to its final spelling and key.

    A merge is given as its two keys, its spelling, and whether that spelling is new. A new spelling passes
    to the first key, even from somebody who had it for a while.
    """
    merged: dict[Key, tuple[str, Key]] = {}
    for first, second, spelling, is_new in merges:
        old, new = (merged[key][1] if key in merged else key for key in (first, first if is_new else second))
        merged |= {key: (spelling, new) for key, (_, at) in merged.items() if at in (old, new)}
        merged |= dict.fromkeys((first, second), (spelling, new))
    return merged


def _takes_back(split: Correction, merge: Correction) -> bool:
    if split.time < merge.time or split.name_id in merge.namesake_ids:
        return False
    parted = mention_key(str(split.name))
    if is_respelling(merge):  # It joins only those whom later captions write in its spelling.
        return parted == mention_key(str(merge.into)) and split.name_id != merge.name_id
    return split.name_id == merge.name_id or parted == mention_key(str(merge.name))
