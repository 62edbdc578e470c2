"""Reads the entries that a manifest lists."""

import posixpath
from collections.abc import Iterator

from wdw_core.errors import Reason, UnusableError
from wdw_core.sources import img2dataset
from wdw_core.sources.entries import Entry, Skip, forbids_mining
from wdw_core.sources.files.locations import is_url
from wdw_core.sources.files.photos import checked_photo
from wdw_core.sources.files.trees import File
from wdw_core.sources.finder import PhotoFinder
from wdw_core.sources.manifests.columns import ColumnMap
from wdw_core.sources.manifests.json_records import CocoRecord, coco_folders
from wdw_core.sources.manifests.records import place_in
from wdw_core.sources.manifests.rows import ManifestRow, read_rows
from wdw_core.sources.metadata.fields import as_json
from wdw_core.sources.sidecars.xmp import FoundPhoto
from wdw_core.text.safe import valid_utf8


def read_manifest(
    finder: PhotoFinder,
    path: str,
    columns: ColumnMap,
    *,
    among_others: bool = False,
    is_side_table: bool = False,
) -> Iterator[Entry | Skip]:
    """File names start at the tree's root. With `among_others`, photos in cells start with `path`."""
    manifest, folder = finder.tree.file(path), posixpath.dirname(path)
    for row in read_rows(manifest, columns):
        place, failure = place_in(manifest, row.number), img2dataset.failure_of(row.record)
        if is_side_table and img2dataset.is_sample(row.record) and not failure and not row.cell:
            continue
        if row.cell or (failure and not row.file_name):
            name = posixpath.join(path if among_others else "", _name_in_table(row).lstrip("/"))
        elif row.file_name:
            name = (
                row.file_name if isinstance(row.record, CocoRecord) else posixpath.join(folder, row.file_name)
            )
        else:
            name = row.url or path
        try:
            if failure:
                raise UnusableError(Reason.FAILED_DOWNLOAD, valid_utf8(failure))
            photo = _photo_of(row, finder, folder, manifest)
        except UnusableError as error:
            yield Skip(name, error.reason, f"{place}: {error.detail}")
        else:
            yield from entry_of(name, photo, row, place)


def entry_of(file_name: str, photo: FoundPhoto, row: ManifestRow, place: str) -> Iterator[Entry | Skip]:
    """Yields any notices about a row, then its entry."""
    if notice := img2dataset.size_notice(row.record):
        yield notice
    for unread in row.unread:
        yield Skip(file_name, Reason.UNREAD_VALUE, f"{place}: {unread}")
    yield from (Skip(file_name, Reason.UNREAD_VALUE, problem) for problem in photo.unread)
    forbidden = forbids_mining(row.details.get("rights"))
    details = {"mining_forbidden": forbidden, "sidecars": as_json(photo.sidecars), **row.details}
    yield Entry(file_name, photo.file.location, photo.file.stamp, row.caption, row.pairs, **details)


def _name_in_table(row: ManifestRow) -> str:
    given = (
        row.file_name or (row.cell and row.cell.path) or row.record.get("key") or row.record.get("__key__")
    )
    return valid_utf8(str(given or f"row-{row.number}"))


def _photo_of(row: ManifestRow, finder: PhotoFinder, folder: str, manifest: File) -> FoundPhoto:
    if row.problem:
        raise UnusableError(Reason.BAD_ROW, row.problem)
    if row.cell:
        return FoundPhoto(File(manifest.name, row.cell.location, manifest.stamp, 0))
    if not row.file_name:
        if row.url:
            raise UnusableError(
                Reason.URL_ONLY, "only the photo's URL is given; `wdw harvest` downloads those"
            )
        columns = valid_utf8(", ".join(row.record))[:200]
        raise UnusableError(Reason.BAD_ROW, f"no file_name among {columns}; --column file_name=... picks one")
    path = row.file_name.strip().replace("\\", "/")
    # Windows takes two leading slashes for another machine.
    if is_url(path) or path.startswith("//"):
        raise UnusableError(Reason.UNSAFE_PATH, "a manifest names photos by path, and cannot point at a host")
    folders = coco_folders(manifest.name) if isinstance(row.record, CocoRecord) else [""]
    photo = finder.find([posixpath.join(folder, photos, path) for photos in folders], beside=folder)
    checked_photo(photo.file)
    return photo
