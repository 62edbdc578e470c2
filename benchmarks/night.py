"""Times a night's `wdw run --no-learn`, and a correction, in learned workspaces of scale.py.

python benchmarks/night.py FIRST_CRAWL SECOND_CRAWL WORKSPACE [WORKSPACE ...]

The workspaces are left as they are. A copy of each gets the tables that real crawls would have left, and an
untimed night with the first crawl, which may be small. The second crawl's night is timed.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from measuring import WDW

from wdw_core.captions.pairs import VERSION
from wdw_core.workspace import schemas
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.links import link_tree
from wdw_core.workspace.opening import open_workspace

ROUNDS = 3


def linked_copy(source: Path, target: Path) -> Workspace:
    """Stored files never change in place. Locks and Prefect's database do, so they are left out."""
    left_out = shutil.ignore_patterns(".lock", ".publishing", "prefect")
    shutil.copytree(source, target, symlinks=True, ignore=left_out, copy_function=os.link)
    return open_workspace(target)


def fill(workspace: Workspace) -> Workspace:
    """Gives each generated document a place, a row among the files, and a reading of its caption."""
    workspace = workspace.save(replace(workspace.settings, parser_version=VERSION))

    def documents() -> Iterator[pa.RecordBatch]:
        for part in workspace.documents.files():
            table = pq.read_table(part)
            for rows in map(pa.table, table.to_batches(100_000)):
                ids, others = rows["photo_id"], pc.utf8_reverse(rows["photo_id"])
                keys = pc.binary_join_element_wise(ids, others, "")
                readings = {"reading_id": keys, "pairs": rows["pairs"], "language": pa.repeat("en", len(ids))}
                workspace.readings.append(conformed(readings, schemas.READINGS))
                files = {"file_id": others, "photo_id": ids, "caption": rows["caption"]}
                workspace.files.append(conformed(files, schemas.FILES))
                places = pc.binary_join_element_wise("/archive/photos", rows["file_name"], "/")
                new = {"reading_id": keys, "location": places, "source": pa.repeat("/archive", len(ids))}
                old = dict(zip(rows.column_names, rows.columns, strict=True))
                yield from conformed(old | new, schemas.DOCUMENTS).to_batches(4096)

    workspace.documents.write(documents())
    # The result is made to agree, or else the first night would label every document again.
    result = workspace.result
    result.documents.path.rename(
        Path(mkdtemp(dir=workspace.results), "documents")
    )  # The next switch drops it.
    link_tree(workspace.documents.path, result.documents.path)
    result.write_summary(replace(result.summary, settings=asdict(workspace.settings)))
    return workspace


def conformed(columns: dict[str, pa.Array], schema: pa.Schema) -> pa.Table:
    count = len(next(iter(columns.values())))
    return pa.table({name: columns.get(name, pa.nulls(count)) for name in schema.names}).cast(schema)


def seconds(workspace: Workspace, *arguments: object) -> float:
    began = time.perf_counter()
    command = list(map(str, (WDW, *arguments, "--workspace", workspace.root)))
    if (done := subprocess.run(command, capture_output=True, text=True, check=False)).returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - began


def timed_round(workspace: Workspace, crawl: str) -> dict[str, float]:
    named = workspace.result.annotations.dataset().head(100, filter=pc.field("name").is_valid()).to_pylist()
    face = "correct", named[0]["file_name"], "--person", named[0]["person"]
    return {
        "night": seconds(workspace, "run", crawl, "--no-learn", "--workers", 2),
        "a known name": seconds(workspace, *face, "--name", named[-1]["name"]),
        "undo": seconds(workspace, "correct", "--undo", "last"),
        "a new name": seconds(workspace, *face, "--name", "Ada Newcomer"),
    }


def main(first: str, second: str, roots: list[Path]) -> None:
    for root in roots:
        with TemporaryDirectory(dir=root.parent) as folder:
            ready = fill(linked_copy(root, Path(folder, "ready")))
            stored = ready.result.summary.documents
            seconds(ready, "run", first, "--no-learn", "--workers", 2)
            copies = (linked_copy(ready.root, Path(folder, str(number))) for number in range(ROUNDS))
            rounds = [timed_round(copy, second) for copy in copies]
        medians = (f"{name} {statistics.median(one[name] for one in rounds):.2f} s" for name in rounds[0])
        print(f"{stored:,} documents: {', '.join(medians)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], list(map(Path, sys.argv[3:])))
