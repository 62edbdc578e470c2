"""The JSON files that Google Takeout writes beside photos."""

import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from wdw_core.sources.metadata.fields import Fields
from wdw_core.sources.xmp.tags import Tag, usable_tags

_ENDING = ".supplemental-metadata"
_LONGEST_STEM = 46  # Takeout cuts the name here, and then adds any number and ".json".
_CUT_ENDING = re.compile(r"(\.\w{3,4})(\.[a-z-]*)((?:\(\d+\))?\.json)$", re.I)
_EDITED = "edited|bearbeitet|modifié|editado|editat|modificato|bewerkt|edytowane|redigert|redigerad|編集済み"
_EDIT_MARK = re.compile(rf"-(?:{_EDITED})(?=(\(\d+\))?$)")
_NUMBER = re.compile(r"\(\d+\)$")


def sidecar_names(photo: str) -> list[str]:
    """The sidecar of `a(1).jpg` is `a.jpg(1).json`, and `a-edited.jpg` shares that of `a.jpg`."""
    stem, suffix = posixpath.splitext(photo)
    unedited = _EDIT_MARK.sub("", stem)
    originals = [(stem, ""), (unedited, "")]
    if numbered := _NUMBER.search(unedited):
        originals.append((unedited[: numbered.start()], numbered[0]))
    whole = [f"{name}{suffix}{end}{number}" for name, number in originals for end in (_ENDING, "")]
    whole.append(unedited + _ENDING)  # The photo's title had no suffix.
    # A cut name has lost the photo's number, so the sidecar that has one is asked for first.
    cut = [(name + suffix + _ENDING)[:_LONGEST_STEM] + number for name, number in reversed(originals)]
    return [f"{name}.json" for name in dict.fromkeys(whole + cut)]


def with_whole_ending(name: str) -> str:
    """Turns `a.jpg.supplemental-met.json` into `a.jpg.supplemental-metadata.json`. Other names stay."""
    cut = _CUT_ENDING.search(name) if name.endswith(".json") else None
    if not cut or not _ENDING.startswith(cut[2]):
        return name
    return name[: cut.start()] + cut[1].lower() + _ENDING + cut[3]


def is_sidecar_name(name: str) -> bool:
    return name.endswith(".json") and _ENDING in with_whole_ending(name)


def is_sidecar_record(record: Mapping[str, Any]) -> bool:
    return "photoTakenTime" in record


def takeout_fields(record: Mapping[str, Any]) -> Fields | None:
    """The date and the people. None if the record is not Takeout's."""
    if not is_sidecar_record(record):
        return None
    taken = None
    with suppress(TypeError, KeyError, ValueError, OverflowError, OSError):
        if seconds := int(record["photoTakenTime"]["timestamp"]):
            taken = datetime.fromtimestamp(seconds, UTC).isoformat()
    people = record["people"] if isinstance(record.get("people"), list) else []
    names = (person.get("name") for person in people if isinstance(person, dict))
    return Fields(taken=taken, tags=usable_tags(Tag(name) for name in names if isinstance(name, str)))
