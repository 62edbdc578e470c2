"""Reads a photo's XMP sidecars."""

from typing import NamedTuple

from wdw_core.errors import UnusableError
from wdw_core.sources.files.limits import MOST_XMP_BYTES
from wdw_core.sources.files.streams import cause_of
from wdw_core.sources.files.trees import File, Tree
from wdw_core.sources.metadata.fields import Fields
from wdw_core.sources.metadata.xmp import sidecar_fields
from wdw_core.sources.sidecars.names import Sidecars
from wdw_core.text.safe import valid_utf8


class FoundPhoto(NamedTuple):
    file: File
    sidecars: tuple[Fields, ...] = ()
    unread: tuple[str, ...] = ()
    """Why sidecars could not be read."""


def with_xmp_sidecars(tree: Tree, photo: File, sidecars: Sidecars) -> FoundPhoto:
    blocks, problems = [], []
    for path in sidecars.xmp:
        try:
            fields = _fields_in(tree.file(path))
        except (OSError, ValueError, UnusableError) as error:
            problems.append(valid_utf8(f"{path} was not read: {cause_of(error)}"))
            continue
        if path == sidecars.shared_xmp:  # The other picture may have been rotated or cropped.
            fields = fields._replace(orientation=None, tags=[tag._replace(area=None) for tag in fields.tags])
        blocks.append(fields)
    return FoundPhoto(photo, tuple(blocks), tuple(problems))


def _fields_in(file: File) -> Fields:
    if file.size > MOST_XMP_BYTES:
        raise ValueError(f"it is over {MOST_XMP_BYTES:,} bytes")
    with file.open(seekable=False) as stream:
        data = stream.read()
    return sidecar_fields(data) if data.strip() else Fields()
