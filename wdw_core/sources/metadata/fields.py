"""The record that each standard of metadata is read into."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from wdw_core.sources.xmp.tags import Tag


class Fields(NamedTuple):
    """What one block of metadata says. A text is bytes where the standard leaves its encoding open."""

    caption: str | bytes | None = None
    taken: str | bytes | None = None
    credit: str | bytes | None = None
    rights: str | bytes | None = None
    terms: str | None = None
    title: str | bytes | None = None
    """It serves as the caption if no block has one."""
    tags: Sequence[Tag] = ()
    """Their areas lie on the pixels as stored."""
    orientation: int | None = None
    """Only a sidecar's is given."""


def as_json(blocks: Sequence[Fields]) -> str | None:
    """Packs sidecars' fields for an `Entry`. None if they say nothing."""
    filled = [block for block in blocks if any(block)]
    return json.dumps(filled) if filled else None


def from_json(text: str | None) -> list[Fields]:
    blocks = []
    for *texts, listed, orientation in json.loads(text or "[]"):
        tags = [Tag(name, area and tuple(area)) for name, area in listed]
        blocks.append(Fields(*texts)._replace(tags=tags, orientation=orientation))
    return blocks
