"""Tells by a table's first rows whether it is a manifest."""

from itertools import islice

from wdw_core.errors import UnusableError, WdwError
from wdw_core.sources.files.suffixes import is_archive, is_manifest, is_photo, suffix_of
from wdw_core.sources.files.trees import File, Tree
from wdw_core.sources.manifests.columns import ColumnMap
from wdw_core.sources.manifests.json_records import NoRowsError
from wdw_core.sources.manifests.rows import ManifestRow, read_rows
from wdw_core.sources.sidecars import takeout

NO_MANIFEST = "it has no columns of photos and captions; name yours with --column"
NO_PHOTO = "no photo that is read has its name"
_FIRST_ROWS = 100


def why_no_manifest(table: File, columns: ColumnMap) -> str | None:
    """None if the table has photos and captions."""
    for row in islice(read_rows(table, columns), _FIRST_ROWS):
        if takeout.is_sidecar_record(row.record) and not row.file_name:
            return NO_PHOTO
        has_words = columns.match(row.record).keys() & {"caption", "pairs"}
        if row.cell or ((row.file_name or row.url) and has_words):
            return None
    return NO_MANIFEST


def is_about_something_else(tree: Tree, path: str, columns: ColumnMap) -> bool:
    """Albums, data sets and downloaders also describe themselves in a `metadata.json`."""
    if suffix_of(path) != ".json":
        return False
    try:
        rows = read_rows(tree.file(path), columns, check_chosen=False)
        return not _lists_photos(list(islice(rows, _FIRST_ROWS)))
    except (WdwError, UnusableError) as error:  # A damaged file may be a manifest. It is reported as one.
        return isinstance(error.__cause__, NoRowsError)


def _lists_photos(rows: list[ManifestRow]) -> bool:
    """A data set's description may list its tables by `path`, and an album has a `url` and a cover."""
    for row in rows:
        name = row.file_name or ""
        if name and (row.caption or row.pairs) and not (is_manifest(name) or is_archive(name)):
            return True
        texts = [name, row.url, *(row.record.values() if len(rows) > 1 else ())]
        if any(isinstance(text, str) and is_photo(text.partition("?")[0]) for text in texts):
            return True
    return False
