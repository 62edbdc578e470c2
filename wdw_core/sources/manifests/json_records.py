"""The shapes of JSON manifests: a list, an object around a list, an object by file name, and COCO."""

import json
import posixpath
import sqlite3
from collections.abc import Iterator
from typing import Any, TextIO

from wdw_core.sources.files.scratch import scratch_database
from wdw_core.sources.files.suffixes import is_photo
from wdw_core.sources.manifests.json_items import json_items
from wdw_core.text.safe import valid_utf8

_MOST_KEYS = 100
# COCO's lists come in any order, and are joined by id.
_TABLES = """
CREATE TABLE items (list, id, item);
CREATE INDEX by_id ON items (list, id);
"""


class NoRowsError(ValueError):
    """The JSON is well-formed as far as it was read, but has none of the shapes of a manifest."""


class CocoRecord(dict[str, Any]):
    """A record of a COCO file, whose file name leaves out the photo's folder."""


def coco_folders(manifest_name: str) -> list[str]:
    """Where the photos of `annotations/captions_val2017.json` may be, from the manifest's folder."""
    split = posixpath.splitext(posixpath.basename(manifest_name))[0].rpartition("_")[2]
    return ["", *(up + folder for up in ("", "../") for folder in (split, f"images/{split}", "images")), ".."]


def json_records(file: TextIO) -> Iterator[Any]:
    with scratch_database(_TABLES) as lists:
        lone: dict[str, Any] = {}
        names: dict[str, None] = {}
        for key, in_list, value in json_items(file):
            if key is None:
                yield value
            elif is_photo(key):
                yield {"file_name": key} | (value if isinstance(value, dict) else {"caption": value})
            elif in_list and isinstance(value, dict):
                names[key] = None
                if key != "annotations" or "image_id" not in value or "caption" in value:
                    link = value.get("image_id" if key == "annotations" else "id")
                    row = valid_utf8(key), valid_utf8(str(link)), json.dumps(value)
                    lists.execute("INSERT INTO items VALUES (?, ?, ?)", row)
            elif not in_list:
                lone[key] = value
            if len(lone) + len(names) > _MOST_KEYS:
                raise NoRowsError(f"an object of over {_MOST_KEYS} keys that are not photos' names")
        if {"images", "annotations"} <= names.keys():
            yield from _coco(lists)
        elif names.keys() - {"pairs"}:
            for name in names:
                yield from _items(lists, valid_utf8(name))
        elif lone:
            yield lone | ({"pairs": list(_items(lists, "pairs"))} if names else {})


def _coco(lists: sqlite3.Connection) -> Iterator[dict[str, Any]]:
    for image in _items(lists, "images"):
        if "license" in image:
            licences = _items(lists, "licenses", str(image.pop("license")))
            image["license"] = next((licence.get("name") for licence in licences), None)
        annotations = _items(lists, "annotations", str(image.get("id")))
        captions = [item["caption"] for item in annotations if "caption" in item]
        yield CocoRecord(image, caption=captions) if captions else CocoRecord(image)
    orphans = "list = 'annotations' AND id NOT IN (SELECT id FROM items WHERE list = 'images')"
    yield from (json.loads(item) for (item,) in lists.execute(f"SELECT item FROM items WHERE {orphans}"))


def _items(lists: sqlite3.Connection, name: str, link: str | None = None) -> Iterator[dict[str, Any]]:
    where = "list = ?" if link is None else "list = ? AND id = ?"
    values = [name] if link is None else [name, valid_utf8(link)]
    for (item,) in lists.execute(f"SELECT item FROM items WHERE {where} ORDER BY rowid", values):
        yield json.loads(item)
