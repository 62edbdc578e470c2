"""Cuts tables anew into parts of separate key ranges, so that a shard opens few files.

Photos are stored in the crawl's order, so each new part spans all keys.
"""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import pyarrow.parquet as pq

from wdw_core.pool import Pool
from wdw_core.workspace import document_table
from wdw_core.workspace.document_table import DocumentTable
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.links import new_name
from wdw_core.workspace.spans import ANY_KEY, KeyRange, group_spans, share_of, span_of
from wdw_core.workspace.tables import FULL_PART_BYTES, Parts, StoredTable, dataset, weight_of

_TOO_MANY, _FEW_ENOUGH = 12, 2
"""How many parts may hold a key, on average, before a table is sorted and after it."""
_PARTS_A_MERGE = 32


def sort_stages(pool: Pool, workspace: Workspace) -> None:
    """An external merge sort of each table whose parts overlap too much. The caller holds the workspace."""
    for table in (workspace.documents, workspace.photos, workspace.readings, workspace.vectors):
        most = _TOO_MANY
        while (overlap := _overlap(table)) > most:
            parts = sorted(table.files(), key=lambda part: span_of(part).start)
            _merge(pool, workspace, table, parts)
            most = _FEW_ENOUGH
            if _overlap(table) >= overlap:
                break


def _overlap(table: StoredTable) -> float:
    return sum(map(share_of, table.files()))


def _merge(pool: Pool, workspace: Workspace, table: DocumentTable | Parts, parts: list[Path]) -> None:
    """One pass. Each task reads one key range of a few parts, and writes one part into scratch."""
    folder = workspace.scratch / f"sorted-{new_name()}"
    groups = [parts[start : start + _PARTS_A_MERGE] for start in range(0, len(parts), _PARTS_A_MERGE)]
    ranges = pool.gather([pool.submit(_equal_ranges, table, group) for group in groups])
    work = ((group, keys) for group, cuts in zip(groups, ranges, strict=True) for keys in cuts)
    pool.gather([pool.submit(_write_range, table, *its, folder, number) for number, its in enumerate(work)])
    merged = StoredTable(folder, table.schema).files()
    if isinstance(table, DocumentTable):
        table.replace_parts(merged)
        for part in merged:
            part.unlink()
        return
    with workspace.publishing:  # A correction reads the photos' parts.
        for part in merged:
            part.rename(table.path / part.name)
        for part in parts:
            part.unlink()


def _equal_ranges(table: StoredTable, parts: list[Path]) -> list[KeyRange]:
    full = document_table.FULL_PART_BYTES if isinstance(table, DocumentTable) else FULL_PART_BYTES
    count = sum(map(weight_of, parts)) // full + 1
    starts = sorted(_starts(table, parts))
    edges = {"", ANY_KEY.stop, *(starts[len(starts) * number // count] for number in range(1, count))}
    return [KeyRange(*pair) for pair in pairwise(sorted(edges))]


def _starts(table: StoredTable, parts: list[Path]) -> Iterator[str]:
    """A sample of the keys: the start of the first in each row group."""
    for part in parts:
        yield from (span.start for span in group_spans(pq.read_metadata(part), table.key, digits=8))


def _write_range(table: StoredTable, parts: list[Path], keys: KeyRange, folder: Path, number: int) -> None:
    """A pool may run a task twice, so the part's name must not be random."""
    unique = f"{folder.name}-{number}"
    near = [part for part in parts if span_of(part).meets(keys)]
    rows = dataset(near, table.schema).to_table(filter=keys.holds(table.key))
    if not isinstance(table, DocumentTable):
        Parts(folder, table.schema).append(rows, unique)
    elif len(rows):
        document_table.write_part(rows, folder, unique)
