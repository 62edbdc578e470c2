"""A folder of photos, captioned inside or by `.txt` files beside them."""

import os
from collections.abc import Iterator
from pathlib import Path

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources.entries import Entry, Skip
from wdw_core.sources.photos import PHOTO_SUFFIXES, stamp_of

MOST_CAPTION_BYTES = 1_000_000


def read_folder(root: Path) -> Iterator[Entry | Skip]:
    closed: list[OSError] = []
    visited = set()
    for folder, subfolders, names in os.walk(root, onerror=closed.append, followlinks=True):
        visited.add(Path(folder).resolve())
        subfolders[:] = sorted(
            name for name in subfolders if _is_visible(name) and Path(folder, name).resolve() not in visited
        )
        texts = {name[:-4]: Path(folder, name) for name in names if name.lower().endswith(".txt")}
        for path in (Path(folder, name) for name in sorted(names) if _is_visible(name)):
            if path.suffix.lower() in PHOTO_SUFFIXES:
                yield read_file(path, root, texts.get(path.name) or texts.get(path.stem))
    for error in closed:
        yield Skip(str(error.filename), Reason.UNREADABLE_PHOTO, f"the folder is closed: {error.strerror}")


def read_file(photo: Path, root: Path, text: Path | None) -> Entry | Skip:
    file_name = photo.relative_to(root).as_posix()
    if (printable := file_name.encode(errors="replace").decode()) != file_name:
        return Skip(printable, Reason.UNREADABLE_PHOTO, "the file's name is not UTF-8; rename it")
    try:
        return Entry(file_name, str(photo), stamp_of(photo), _caption_in(text) if text else None)
    except UnusableError as error:
        return Skip(file_name, error.reason, error.detail)


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name != "__MACOSX"


def _caption_in(text: Path) -> str | None:
    try:
        if text.stat().st_size > MOST_CAPTION_BYTES:
            raise UnusableError(Reason.CAPTION_TOO_LONG, f"{text.name} is over {MOST_CAPTION_BYTES:,} bytes")
        return text.read_text(encoding="utf-8-sig").strip() or None
    except UnicodeError as error:
        raise UnusableError(Reason.UNREADABLE_CAPTION, f"{text.name} is not UTF-8 text") from error
    except OSError as error:
        raise UnusableError(Reason.UNREADABLE_CAPTION, f"{text.name}: {error.strerror}") from error
