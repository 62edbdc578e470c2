"""Any source that a user names -> its entries."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from wdw_core.errors import UnusableError, WdwError
from wdw_core.sources.entries import Entry, Skip
from wdw_core.sources.folders import read_file, read_folder
from wdw_core.sources.manifests import read_manifest
from wdw_core.sources.photos import PHOTO_SUFFIXES, read_photo


def locate(source: str) -> str:
    """The one spelling of a source, which any worker can open from any working folder."""
    path = Path(source).expanduser()
    if not path.exists():
        raise WdwError(f"{source}: no such file or folder")
    # A linked manifest still counts its paths from where the link is.
    return str(path.resolve() if path.is_dir() else path.parent.resolve() / path.name)


def read_crawl(source: str) -> Iterator[Entry | Skip]:
    path = Path(source)
    if path.is_dir():
        yield from read_folder(path)
    elif path.suffix.lower() in PHOTO_SUFFIXES:
        text = path.with_suffix(".txt")
        yield read_file(path, path.parent, text if text.exists() else None)
    else:
        yield from read_manifest(path)


def check_usable(source: str) -> None:
    """Reads only as far as the first photo that decodes."""
    from wdw_core.vision.decode import decode

    reasons: Counter[str] = Counter()
    first = None
    for entry in read_crawl(source):
        if isinstance(entry, Entry):
            try:
                decode(read_photo(entry.location), longest=64)
                return
            except UnusableError as error:
                entry = Skip(entry.file_name, error.reason, error.detail)
        reasons[entry.reason] += 1
        first = first or entry
    if first is None:
        raise WdwError(f"{source} holds no photos")
    counts = ", ".join(f"{count} {reason}" for reason, count in reasons.items())
    raise WdwError(
        f"{source} holds nothing usable ({counts}). The first is {first.file_name}: {first.detail}"
    )
