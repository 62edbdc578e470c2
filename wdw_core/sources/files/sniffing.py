"""Tells by its first bytes whether a file with an unusual name is a photo."""

import mimetypes
import re

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.files.streams import cause_of
from wdw_core.sources.files.suffixes import RAW_SUFFIXES, suffix_of
from wdw_core.sources.files.trees import Tree
from wdw_core.text.safe import valid_utf8

# Backups such as ExifTool's, unfinished downloads, and the thumbnails of videos.
_NO_ORIGINAL = re.compile(r"(_original|~|\.(bak|old|orig|part|crdownload|thm))$", re.I)
_NO_PHOTO = "not a photo, a manifest or an archive that is read"


def check_is_photo(tree: Tree, path: str) -> None:
    """Raises `UnusableError`, with what the file is instead."""
    from wdw_core.vision import formats

    suffix = suffix_of(path)
    if _NO_ORIGINAL.search(path):
        raise UnusableError(Reason.UNUSED_FILE, "a backup, a thumbnail or an unfinished download")
    if (mimetypes.types_map.get(suffix) or "").startswith(("video/", "audio/")):
        raise UnusableError(Reason.UNUSED_FILE, _NO_PHOTO)
    try:
        head = tree.head(path, formats.HEAD_BYTES)
    except (OSError, UnusableError) as error:
        raise UnusableError(Reason.UNUSED_FILE, valid_utf8(cause_of(error))) from error
    formats.check_supported(head)
    kind = formats.format_of(head)
    if suffix in RAW_SUFFIXES and kind in (None, "TIFF"):
        raise UnusableError(Reason.CAMERA_RAW, formats.CAMERA_RAW)
    if not kind:
        raise UnusableError(Reason.UNUSED_FILE, _NO_PHOTO)


def holds_photo(tree: Tree, path: str) -> bool:
    try:
        check_is_photo(tree, path)
    except UnusableError:
        return False
    return True
