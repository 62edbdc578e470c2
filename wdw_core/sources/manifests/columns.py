"""Matches a manifest's columns to the fields of an entry."""

import functools
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from wdw_core.errors import WdwError
from wdw_core.sources.files.texts import AUTO

# If a manifest has two of a field's names, the earlier one wins.
_USUAL_NAMES = {
    "file_name": "file_name image_path img_path photo_path image_file image_file_name image_name file_path "
    "local_path image img photo picture file path",
    "caption": "caption captions image_caption photo_caption text txt description alt_text alt",
    "pairs": "pairs",
    "url": "image_url img_url photo_url coco_url flickr_url src url",
    "taken": "taken date_taken taken_at date_created date_time_original",
    "published": "published published_at date_published published_date publish_date publication_date "
    "pub_date date",
    "outlet": "outlet publisher publication source site",
    # Beside an image_url, a plain url is the page's.
    "page_url": "page_url article_url story_url url",
    "credit": "credit photo_credit photographer",
    "rights": "rights license licence copyright usage_terms",
}
_PHOTO_BYTES = "image jpg jpeg png webp img photo picture image_bytes image_data bytes"
DATE_ORDERS = ("day-first", "month-first")


class MissingColumnError(WdwError):
    """A column that the user chose is not in the manifest."""


@functools.lru_cache(maxsize=1024)
def column_key(column: str) -> str:
    """'File Name', 'file_name' and 'fileName' are one column."""
    return re.sub(r"[\W_]+", "", column).casefold()


@dataclass(frozen=True)
class ColumnMap:
    """The columns chosen with --column. Other fields are found by their usual names."""

    chosen: tuple[tuple[str, str], ...] = ()
    date_order: str | None = None
    encoding: str | None = None
    """That of the texts that are not UTF-8, from --encoding."""

    @classmethod
    def of(cls, options: Mapping[str, str] | None) -> "ColumnMap":
        chosen = dict(options or {})
        date_order = chosen.pop("dates", None)
        encoding = _checked_encoding(chosen.pop("encoding", AUTO))
        if date_order not in (None, *DATE_ORDERS):
            raise WdwError(f"--column dates={date_order}: choose {' or '.join(DATE_ORDERS)}")
        for ours in chosen.keys() - _USUAL_NAMES.keys():
            raise WdwError(f"--column {ours}: choose among {', '.join(_USUAL_NAMES)} and dates")
        return cls(tuple(chosen.items()), date_order, encoding)

    @property
    def header_keys(self) -> set[str]:
        """The columns by which a table's header is told from a title above it."""
        usual = " ".join(_USUAL_NAMES[ours] for ours in ("file_name", "caption", "url")).split()
        return {column_key(name) for name in [*usual, *dict(self.chosen).values()]}

    def match(self, names: Iterable[str]) -> Mapping[str, str]:
        """Maps each field to the record's column for it."""
        return _match(tuple(names), self.chosen)

    def photo_bytes(self, cells: Iterable[str]) -> str | None:
        """Which of the columns of bytes holds the photos."""
        by_key = {column_key(name): name for name in cells}
        wanted = [dict(self.chosen).get("file_name", ""), *_PHOTO_BYTES.split()]
        return next((by_key[key] for key in map(column_key, wanted) if key in by_key), None)


def _checked_encoding(name: str) -> str | None:
    if name == AUTO:
        return None
    try:
        b"text".decode(name, "replace")
    except (LookupError, ValueError):
        raise WdwError(f"--encoding {name}: give one such as cp1252, cp1250 or mac-roman, or auto") from None
    return name


@functools.lru_cache(maxsize=64)
def _match(names: tuple[str, ...], chosen: tuple[tuple[str, str], ...]) -> Mapping[str, str]:
    free = {column_key(name): name for name in reversed(names)}
    matched = {
        ours: theirs if theirs in names else free[column_key(theirs)]
        for ours, theirs in chosen
        if column_key(theirs) in free
    }
    for theirs in matched.values():
        free.pop(column_key(theirs), None)
    for ours, usual in _USUAL_NAMES.items():
        key = next((key for key in map(column_key, usual.split()) if key in free), None)
        if key and ours not in dict(chosen):
            matched[ours] = free.pop(key)
    return matched
