"""Measures the search by looks.

    python benchmarks/looks.py ranking WORKSPACE TRUTH RANKED
    python benchmarks/looks.py speed FOLDER

`ranking` searches a workspace that was run with --actions for each action of TRUTH, whose lines have a
`file_name` and an `action`. It writes each action's photos to RANKED, the best first.

`speed` gives random vectors to the generated workspace of benchmarks/queries.py, which it makes in FOLDER
unless one is there. It then times commands and pages, with the real text network. Each has new words.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import wdw
from queries import generate, measure
from wdw_core.vision.sizes import VECTOR_SIZE
from wdw_core.workspace import schemas
from wdw_core.workspace.opening import open_workspace
from wdw_core.workspace.rows import BOX

COMMANDS = [
    ["search", "--looks", "holding {number} umbrellas"],
    ["search", "obama trophy"],
    ["count", "--looks", "holding {number} umbrellas"],
]
PAGES = [
    "/?looks=holding+{number}+umbrellas",
    "/?looks=riding+a+horse&page={number}",
    "/?name=obama&looks=holding+{number}+flags",
]


def write_rankings(root: Path, truth: Path, ranked: Path) -> None:
    workspace = wdw.open(root)
    with ranked.open("x") as file:
        for action in sorted({json.loads(line)["action"] for line in truth.read_text().splitlines()}):
            names = workspace.search(looks=action)["file_name"].to_pylist()
            print(json.dumps({"action": action, "file_names": list(dict.fromkeys(names))}), file=file)


def add_vectors(root: Path) -> None:
    workspace, random = open_workspace(root), np.random.default_rng(0)

    def vectors(count: int) -> pa.Array:  # Bytes from -12 to 12 give about unit length.
        values = pa.py_buffer(random.integers(-12, 13, count * VECTOR_SIZE, np.int8))
        return pa.Array.from_buffers(pa.binary(VECTOR_SIZE), count, [None, values])

    for part in workspace.photos.files():
        photos = pq.read_table(part, columns=["photo_id", "persons"])
        listed = photos["persons"].combine_chunks()
        columns = [*(listed.values.field(side) for side in BOX), vectors(len(listed.values))]
        persons = pa.ListArray.from_arrays(
            listed.offsets, pa.StructArray.from_arrays(columns, [*BOX, "vector"])
        )
        table = pa.table([photos["photo_id"], vectors(len(photos)), persons], schemas.VECTORS.names)
        workspace.vectors.append(table.cast(schemas.VECTORS))
    workspace.save(replace(workspace.settings, actions=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    ranking, speed = commands.add_parser("ranking"), commands.add_parser("speed")
    for name in ("workspace", "truth", "ranked"):
        ranking.add_argument(name, type=Path)
    speed.add_argument("folder", type=Path)
    speed.add_argument("--annotations", type=int, default=1_000_000)
    speed.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    if options.command == "ranking":
        write_rankings(options.workspace, options.truth, options.ranked)
    else:
        if not (options.folder / "current").exists():
            generate(options.folder, options.annotations)
        if not open_workspace(options.folder).settings.actions:
            add_vectors(options.folder)
        measure(options.folder, options.repeats, COMMANDS, PAGES)
