"""The file names and locations that the workspace lists its photos under."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from wdw_core.store.queries.catalog import Catalog
from wdw_core.workspace.sql import among, parquet


@dataclass(frozen=True)
class Listing:
    """A photo under one file name."""

    locations: list[str]
    is_name_shared: bool
    """Whether another photo has the same file name, as when a feed reuses its names."""


def listings(catalog: Catalog, photo_ids: Collection[str]) -> dict[str, dict[str, Listing]]:
    """By photo, then by file name."""
    documents = parquet([catalog.workspace.documents.path])
    shared = catalog.kept(
        "shared_file_names",
        f"SELECT file_name FROM {documents} GROUP BY 1 HAVING min(photo_id) <> max(photo_id)",
    )
    found: dict[str, dict[str, Listing]] = defaultdict(dict)
    for row in catalog.stream(
        f"""SELECT photo_id, file_name, list_sort(list_distinct(list(location))) AS locations,
                file_name IN (FROM {shared}) AS is_shared
            FROM {documents} WHERE {among("photo_id", "photos")} GROUP BY photo_id, file_name""",
        photos=list(photo_ids),
    ):
        found[row["photo_id"]][row["file_name"]] = Listing(row["locations"], row["is_shared"])
    return dict(found)


def all_files(catalog: Catalog) -> Iterator[tuple[str, str]]:
    """Each document's file name and location."""
    for row in catalog.stream(
        f"SELECT file_name, location FROM {parquet([catalog.workspace.documents.path])}"
    ):
        yield row["file_name"], row["location"] or ""
