"""Writes a data set's folder: for each split, its crops and its `metadata.parquet`."""

from collections import Counter, defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from wdw_core.corrections.decisions import Decisions
from wdw_core.errors import WdwError
from wdw_core.store.cropping import MARGINS, PixelBox, crop_box, squared
from wdw_core.store.exports.batches import in_batches
from wdw_core.store.exports.dataset.crops import CropJob, save_crops
from wdw_core.store.exports.dataset.persons import ChosenPhoto, chosen_photos, minable
from wdw_core.store.exports.dataset.splits import splitter
from wdw_core.store.exports.dataset.vectors import StoredVectors, vector_fields
from wdw_core.store.exports.options import DatasetOptions
from wdw_core.store.queries.selection import Selection
from wdw_core.workspace import schemas
from wdw_core.workspace.rows import BOX, Row, box_of, overlap

# A caption or a doubt may name somebody who fails the filter or is forgotten, so neither is among these.
_LABELS = "name name_id outside_id face_group verb verb_class confidence labelled_by action action_confidence"
_ORIGIN = "credit rights outlet page_url taken published photo_id copy_group document_id person"
_CROP_BOX = tuple(f"crop_{corner}" for corner in BOX)
_COLUMNS = [
    *map(schemas.ANNOTATIONS.field, ("file_name", *_LABELS.split(), *_ORIGIN.split(), *BOX)),
    *(pa.field(name, pa.int32()) for name in _CROP_BOX),
    pa.field("photo_file", pa.string()),  # `imagefolder` would take a `photo_file_name` for another image.
]


@dataclass
class DatasetReport:
    options: DatasetOptions
    selection: Selection
    """What matches and may be mined."""
    forbidden: int
    gone: int = 0
    showing_forgotten: int = 0
    crops: Counter[str] = field(default_factory=Counter)
    """By split."""

    def left_out(self) -> list[str]:
        counts = {
            "Photos left out, as they or a copy of them forbid data mining": self.forbidden,
            "Photos left out, as they have gone or changed since the run": self.gone,
            "Crops left out, as they would show a forgotten person": self.showing_forgotten,
        }
        return [f"{title}: {count:,}." for title, count in counts.items() if count]

    def notes(self) -> list[str]:
        options = self.options
        margin = MARGINS[options.crop] if options.margin is None else options.margin
        size = f"{options.size} pixels square" if options.size else "at their own size"
        notes = [
            f"{options.crop.capitalize()} crops, with a margin of {margin:g}, {size}: {self.crops.total():,}."
        ]
        if shares := options.shares:
            sizes = (
                f"{split} {self.crops[split]:,} ({self.crops[split] / self.crops.total():.0%})"
                for split in shares
            )
            kept = "copies together and people apart" if options.people_apart else "copies together"
            notes.append(f"Splits, by seed {options.seed}, with {kept}: {', '.join(sizes)}.")
            notes += [
                f"No picture fell to {split}, so it has no folder."
                for split in shares
                if not self.crops[split]
            ]
        return notes + self.left_out()


def write_dataset(root: Path, selection: Selection, options: DatasetOptions) -> DatasetReport:
    """Raises `WdwError` if no crop is left, since `imagefolder` cannot load an empty data set."""
    report = DatasetReport(options, *minable(selection, options.named_only))
    if report.selection.size():
        with ExitStack() as files:
            writer = _DatasetWriter(root, report, files)
            for photos in chosen_photos(report.selection, with_skeletons=options.crop == "body"):
                writer.add(photos)
    if not report.crops:
        raise WdwError(
            " ".join(["There is no crop to export.", *(report.left_out() or ["No face matches."])])
        )
    return report


class _DatasetWriter:
    def __init__(self, root: Path, report: DatasetReport, files: ExitStack) -> None:
        self._root, self._report, self._files = root, report, files
        self._catalog, self._options = report.selection.catalog, report.options
        self._splits_of = splitter(report.selection, self._options)
        self._tombstones = Decisions.read(self._catalog.workspace.live).tombstones
        self._photos_of_forgotten = self._tombstones.photo_ids
        self._schema = pa.schema(_COLUMNS + (vector_fields(self._catalog) if self._options.vectors else []))
        self._tables: dict[str, pq.ParquetWriter] = {}

    def add(self, photos: list[ChosenPhoto]) -> None:
        splits = self._splits_of([photo.persons[0]["copy_group"] for photo in photos])
        jobs: list[CropJob] = []
        rows: dict[str, list[Row]] = defaultdict(list)
        for photo, split in zip(photos, splits, strict=True):
            if crops := self._crops_of(photo):
                jobs.append(
                    CropJob(photo, {self._root / split / row["file_name"]: box for row, box in crops})
                )
                rows[split] += [row for row, _ in crops]
        saved = set(save_crops(jobs, self._options.size))
        self._report.gone += len(jobs) - len(saved)
        for split, listed in rows.items():
            if kept := [row for row in listed if row["photo_id"] in saved]:
                self._write_rows(split, kept)

    def _crops_of(self, photo: ChosenPhoto) -> list[tuple[Row, PixelBox]]:
        """Each crop's row of the metadata, and its place in the photo."""
        options, size, crops = self._options, (photo.frame.width, photo.frame.height), []
        for row in photo.persons:
            box = crop_box(options.crop, box_of(row), photo.frame.skeleton_of(row), size, options.margin)
            box = squared(box, size) if options.size else box
            if any(overlap(box, face) for face in self._tombstones.faces.get(photo.photo_id, ())):
                self._report.showing_forgotten += 1
                continue
            path = f"images/{photo.photo_id[:2]}/{photo.photo_id}-{row['person']}.jpg"
            placed = {
                "file_name": path,
                "photo_file": row["file_name"],
                **dict(zip(_CROP_BOX, box, strict=True)),
            }
            if photo.photo_id in self._photos_of_forgotten:  # Files and pages are often named after people.
                placed |= {"photo_file": None, "page_url": None}
            crops.append((row | placed, box))
        return crops

    def _write_rows(self, split: str, rows: list[Row]) -> None:
        if split not in self._tables:
            table = pq.ParquetWriter(
                self._root / split / "metadata.parquet", self._schema, compression="zstd"
            )
            self._tables[split] = self._files.enter_context(table)
        vectors = StoredVectors(self._catalog, rows) if self._options.vectors else None
        for batch in in_batches(row | vectors.of(row) if vectors else row for row in rows):
            self._tables[split].write_table(pa.Table.from_pylist(batch, self._schema))
        self._report.crops[split] += len(rows)
