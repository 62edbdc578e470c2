"""What the workspace knows of given photos besides their annotations: places, sizes and skeletons."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np
import pyarrow.parquet as pq
from numpy.typing import NDArray

from wdw_core.errors import Reason, UnusableError
from wdw_core.store.queries.catalog import Catalog, Row, among, parquet
from wdw_core.store.rows import BOX, box_of, skeleton_in_pixels
from wdw_core.store.stages import read_known_photo

# Reading these leaves alone spares the descriptors, which are nine tenths of the table.
_LEAVES = [f"persons.list.element.{leaf}" for leaf in (*BOX, "skeleton")]


@dataclass(frozen=True)
class Frame:
    """A photo's upright size, and the skeletons of its faces if they were asked for."""

    width: int
    height: int
    skeletons: dict[tuple[float, ...], NDArray[np.float32] | None] = field(default_factory=dict)

    def skeleton_of(self, annotation: Row) -> NDArray[np.float32] | None:
        return self.skeletons.get(box_of(annotation))


def frames(catalog: Catalog, photo_ids: Collection[str], with_skeletons: bool = False) -> dict[str, Frame]:
    """A photo is missing while a run with another face model has not come to it."""
    parts = sorted(catalog.workspace.photos.folder.glob("*.parquet"))
    if not photo_ids or not parts:
        return {}
    rows = catalog.rows(
        f"""SELECT photo_id, width, height, filename, file_row_number FROM {parquet(parts)}
            WHERE {among("photo_id", "photos")}""",
        photos=list(photo_ids),
    )
    found = {row["photo_id"]: Frame(row["width"], row["height"]) for row in rows}
    if with_skeletons:
        by_part: dict[str, dict[int, Frame]] = defaultdict(dict)
        for row in rows:
            by_part[row["filename"]][row["file_row_number"]] = found[row["photo_id"]]
        for part, wanted in by_part.items():
            _add_skeletons(part, wanted)
    return found


def _add_skeletons(part: str, wanted: dict[int, Frame]) -> None:
    with pq.ParquetFile(part) as file:
        sizes = (file.metadata.row_group(group).num_rows for group in range(file.num_row_groups))
        starts, loaded = [0, *accumulate(sizes)], None
        for number, frame in sorted(wanted.items()):
            if (group := bisect_right(starts, number) - 1) != loaded:
                persons, loaded = file.read_row_group(group, _LEAVES, use_threads=False)["persons"], group
            for person in persons[number - starts[group]].as_py():
                frame.skeletons[box_of(person)] = skeleton_in_pixels(person)


def locations(catalog: Catalog, photo_ids: Collection[str]) -> dict[str, list[str]]:
    rows = catalog.rows(
        f"""SELECT photo_id, list_sort(list(DISTINCT location)) AS places
            FROM {parquet([catalog.workspace.documents])} WHERE {among("photo_id", "photos")} GROUP BY 1""",
        photos=list(photo_ids),
    )
    return {row["photo_id"]: row["places"] for row in rows}


def photo_bytes(photo_id: str, places: dict[str, list[str]]) -> bytes:
    if photo_id not in places:
        raise UnusableError(Reason.MISSING_PHOTO, "the workspace lists no such photo")
    return read_known_photo(photo_id, places[photo_id])


def documents_of(catalog: Catalog, photo_id: str) -> dict[str, list[Row]]:
    """The annotations of each document of the photo, from the left."""
    documents = defaultdict(list)
    query = "FROM annotations WHERE photo_id = $photo ORDER BY document_id, person"
    for row in catalog.stream(query, photo=photo_id):
        documents[row["document_id"]].append(row)
    return dict(documents)


def pairs_of(catalog: Catalog, photo_id: str, document_id: str) -> list[Row]:
    query = "FROM pairs WHERE photo_id = $photo AND document_id = $document ORDER BY pair"
    return catalog.rows(query, photo=photo_id, document=document_id)
