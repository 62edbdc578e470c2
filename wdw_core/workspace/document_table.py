"""The table of documents: a link to a folder of immutable parts, each sorted by photo.

A change makes a new folder, with hard links to the parts that it leaves alone, and then switches the link.
So a part's name always means the same rows, and a reader sees the whole change or none of it.
"""

import shutil
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from wdw_core.atomic import replacing
from wdw_core.workspace.links import finish_pointing, link_file, new_name, point
from wdw_core.workspace.spans import KeyRange, part_name, span_of
from wdw_core.workspace.tables import (
    LEAST_ROW_BYTES,
    StoredTable,
    dataset,
    is_among,
    worth_merging,
    write_table,
)

if TYPE_CHECKING:
    import pyarrow.dataset as ds

ROWS_A_PART = 32_768
ROW_GROUP = 4096
FULL_PART_BYTES = ROWS_A_PART * LEAST_ROW_BYTES
_ORDER = ["photo_id", "document_id"]


class DocumentTable(StoredTable):
    """Format 1 kept it in a single file. That can be read, and the first change cuts it into parts."""

    @property
    def _versions(self) -> Path:
        return self.path.with_suffix("")

    @property
    def _record(self) -> Path:
        """Names the folder that the link points to."""
        return self._versions / "current.txt"

    def files(self) -> list[Path]:
        """They stay readable through one more change."""
        return StoredTable(self.path.resolve(), self.schema).files()

    def dataset(self) -> "ds.Dataset":
        return dataset(self.files(), self.schema)

    def read(self, keys: KeyRange | pa.Array | None = None, columns: list[str] | None = None) -> pa.Table:
        """Sorted by photo and document, however the rows are spread over parts."""
        if not any(span_of(first).meets(span_of(second)) for first, second in pairwise(self.files())):
            return super().read(keys, columns)
        rows = super().read(keys, columns and list(dict.fromkeys([*columns, *_ORDER])))
        return _sorted(rows).select(columns or self.schema.names)

    def write(self, batches: Iterable[pa.RecordBatch]) -> None:
        """Replaces all rows by these, which are sorted by photo."""
        self.replace_parts([], self._cut(batches))

    def delete(self, is_deleted: "ds.Expression") -> None:
        self.change([], self.dataset().to_table(_ORDER, filter=is_deleted))

    def change(self, added: Iterable[pa.RecordBatch], deleted: pa.Table) -> None:
        """`added` is sorted by photo. `deleted` has the photo_id and document_id of stored rows."""
        if self.path.is_file():
            self.write(self.dataset().to_batches())
        kept, losing = [], {}
        for part in self.files():
            ids = deleted.filter(span_of(part).holds("photo_id"))["document_id"].combine_chunks()
            if StoredTable(part, self.schema).parts_with(ids, "document_id"):
                losing[part] = ids
            else:
                kept.append(part)

        def new_parts() -> Iterator[pa.Table]:
            for part, ids in losing.items():
                yield dataset(part, self.schema).to_table(filter=~is_among("document_id", ids))
            yield from self._cut(added)

        self.replace_parts(kept, new_parts())

    def replace_parts(self, kept: list[Path], new: Iterable[pa.Table] = ()) -> None:
        """Makes the table consist of these files and rows. If it does already, nothing is written."""
        folder = self._versions / new_name()
        is_changed = kept != self.files() or not kept
        for rows in filter(len, new):
            is_changed = True
            write_part(rows, folder)
        if not is_changed:
            return
        for part in kept:
            link_file(part, folder / part.name)
        if not folder.exists():  # Readers take the columns from a part.
            write_part(self.schema.empty_table(), folder)
        while merged := worth_merging(StoredTable(folder, self.schema).files(), FULL_PART_BYTES):
            write_part(dataset(merged, self.schema).to_table(), folder)
            for part in merged:
                part.unlink()
        previous = self.path.resolve()
        point(self.path, folder.relative_to(self.path.parent), self._versions)
        with replacing(self._record) as draft:
            draft.write_text(folder.name)
        self.drop_earlier_versions(but=previous)

    def mend_link(self) -> None:
        """Puts the link back if a run was killed while it switched, or a copy has left all links out."""
        finish_pointing(self.path)
        if not self.path.exists() and self._record.exists():
            point(self.path, Path(self._versions.name, self._record.read_text()), self._versions)

    def drop_earlier_versions(self, but: Path | None = None) -> None:
        for folder in set(filter(Path.is_dir, self._versions.resolve().glob("*"))) - {
            self.path.resolve(),
            but,
        }:
            shutil.rmtree(folder)

    def _cut(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
        """Gathers sorted rows into parts. The documents of one photo stay together."""
        rows = self.schema.empty_table()
        for batch in batches:
            new = pa.table(batch.select(self.schema.names).cast(self.schema))
            rows = pa.concat_tables([rows, new])
            if len(rows) > ROWS_A_PART:
                end = rows["photo_id"].index(rows["photo_id"][-1]).as_py()
                yield rows[:end]
                rows = rows[end:]
        yield rows


def write_part(rows: pa.Table, folder: Path, unique: str = "") -> None:
    rows = _sorted(rows)
    write_table(rows, folder / part_name(rows["photo_id"], unique), ROW_GROUP)


def _sorted(rows: pa.Table) -> pa.Table:
    return rows.sort_by([(column, "ascending") for column in _ORDER])
