"""Finds the stored photos that show a picture which a correction or a tombstone is about."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from wdw_core.vision.persons import Box
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import numbers
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.pictures import HASH_BYTES, HASH_COLUMNS, picture_of, shows_picture
from wdw_core.workspace.progress import recall, remember
from wdw_core.workspace.rows import Row
from wdw_core.workspace.tables import StoredTable, stamp_of

# Two hashes that differ in three bits agree in one of four quarters.
_QUARTERS = [slice(start, start + 8) for start in range(0, HASH_BYTES, 8)]
_FEW = 32  # NumPy finds so few values sooner than a hash table does.


class PictureIndex:
    """The pictures that corrections or tombstones are about. Each record has a photo_id, picture and box."""

    def __init__(self, records: Iterable[Row]) -> None:
        self._boxes: dict[str, list[Box]] = defaultdict(list)
        self._by_quarter: dict[bytes, set[tuple[str, str]]] = defaultdict(set)
        for record in records:
            if record["box"]:
                self._boxes[record["photo_id"]].append(record["box"])
            if record["picture"]:
                fingerprint = bytes.fromhex(record["picture"].partition(":")[2])
                for quarter in _QUARTERS:
                    self._by_quarter[fingerprint[quarter]].add((record["photo_id"], record["picture"]))

    def versions_of(self, photo: Row) -> set[str]:
        """The recorded photos, other than itself, that show the picture of this row of the photos table."""
        near = self._near(photo)
        return {other for other, picture in near if shows_picture(photo, picture, self._boxes.get(other, []))}

    def versions_in(self, workspace: Workspace, cache: str) -> dict[str, set[str]]:
        """`versions_of` for each stored photo that has any. `cache` names what is kept for the next call."""
        if not self._by_quarter:
            return {}
        with workspace.publishing:  # A run must not compact the parts meanwhile.
            near = self._near_in(workspace, cache)
        found: dict[str, set[str]] = defaultdict(set)
        for photo in near:
            found[photo["photo_id"]] |= self.versions_of(photo)
        return found

    def _near_in(self, workspace: Workspace, cache: str) -> list[Row]:
        """The stored photos that are `_near` any. Only new parts and pictures cost a search."""
        stored = recall(workspace, cache)
        searched, cached = set(stored.get("photos", ())), stored.get("parts", {})
        recorded = {"".join(record) for records in self._by_quarter.values() for record in records}
        new = [one for one, records in self._by_quarter.items() if {*map("".join, records)} - searched]
        parts = {}
        for part in (part for table in workspace.photos_by_model().values() for part in table.files()):
            known = cached.get(stamp := stamp_of(part))
            near = {photo["photo_id"]: _from_text(photo) for photo in known or ()}
            near |= self._search(part, list(self._by_quarter) if known is None else new)
            parts[stamp] = [photo for photo in near.values() if self._near(photo)]
        texts = {stamp: list(map(_as_text, photos)) for stamp, photos in parts.items()}
        if (record := {"photos": sorted(recorded), "parts": texts}) != stored:
            remember(workspace, cache, record)
        return list(chain(*parts.values()))

    def _search(self, part: Path, quarters: list[bytes]) -> dict[str, Row]:
        if not quarters:
            return {}
        with pq.ParquetFile(part) as file:
            if not len(rows := _rows_with(file.read(["fingerprint"], use_threads=False).column(0), quarters)):
                return {}
            hashes = file.read(HASH_COLUMNS, use_threads=False).take(rows).to_pylist()
        # Nearly always a recorded photo finds only itself, and no boxes need to be read.
        near = [photo["photo_id"] for photo in hashes if self._near(photo)]
        return {row["photo_id"]: row for row in StoredTable(part, schemas.PICTURES).rows("photo_id", near)}

    def _near(self, photo: Row) -> set[tuple[str, str]]:
        """The other recorded photos, each with its picture, whose hash shares a quarter with this one's."""
        quarters = [photo["fingerprint"][part] for part in _QUARTERS] if picture_of(photo) else []
        near = (record for quarter in quarters for record in self._by_quarter.get(quarter, ()))
        return {record for record in near if record[0] != photo["photo_id"]}


def _rows_with(fingerprints: pa.ChunkedArray, quarters: list[bytes]) -> NDArray[np.int64]:
    """The numbers of the rows whose hash has one of the quarters."""
    is_whole = pc.equal(pc.binary_length(fingerprints), HASH_BYTES).fill_null(False)
    rows, whole = np.flatnonzero(numbers(is_whole)), fingerprints.filter(is_whole).combine_chunks()
    words = np.frombuffer(
        whole.cast(pa.binary(HASH_BYTES)).buffers()[1], np.uint64, len(rows) * len(_QUARTERS)
    )
    wanted = np.frombuffer(b"".join(quarters), np.uint64)
    is_found = np.isin(words, wanted) if len(wanted) < _FEW else numbers(pc.is_in(words, pa.array(wanted)))
    return np.unique(rows[np.flatnonzero(is_found) // len(_QUARTERS)])


def _as_text(photo: Row) -> Row:
    return photo | {"fingerprint": photo["fingerprint"].hex()}


def _from_text(photo: Row) -> Row:
    return photo | {"fingerprint": bytes.fromhex(photo["fingerprint"])}
