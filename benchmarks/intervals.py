"""Prints how often the intervals of `wdw count --by name` hold the true count.

python benchmarks/intervals.py SHARED FOLDER
"""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from scoring import Bench, is_held_out, learn_here, print_table

import wdw
from wdw_core.model.options import LearningOptions
from wdw_core.store.queries.counts import counted

SIZES = {
    "everybody": range(10**9),
    "counted once": [1],
    "2 to 9 times": range(2, 10),
    "more": range(10, 10**9),
}


def counts_with_truth(bench: Bench, root: Path, only_boxed: bool) -> list[dict]:
    """The truth says which of a caption's names are pictured, and nothing of other people.

    So recognised faces are left out. It also has several identities for one person, so the run's own people
    stand in for those.
    """
    truth = bench.scorer.read_rows(bench.news / "names.truth.jsonl")
    pictured = {(row["file_name"], person["mention"]) for row in truth for person in row["people"]}
    workspace, photos = wdw.open(root), defaultdict(set)
    for pair in workspace.sql("SELECT file_name, mention, name_id FROM pairs").to_pylist():
        if (pair["file_name"], pair["mention"]) in pictured:
            photos[pair["name_id"]].add(pair["file_name"])
    selection = workspace.select(labelled_by="model")
    if only_boxed:
        _, others = bench.scorer.match(root / "annotations.parquet", bench.news / "names.truth.jsonl")
        unboxed = {"unboxed": pa.Table.from_pylist(others).select(["document_id", "person"])}
        condition = f"{selection.condition} AND (document_id, person) NOT IN (FROM unboxed)"
        selection = replace(selection, condition=condition, values=selection.values | unboxed)
    rows = counted(selection, ["name", "name_id"]).to_pylist()
    return [row | {"true": len(photos[row["name_id"]])} for row in rows]


def coverage(rows: list[dict]) -> str:
    held = np.mean([row["low"] <= row["true"] <= row["high"] for row in rows])
    return f"{held:.3f} of {len(rows):,}; {np.mean([row['high'] - row['low'] for row in rows]):.1f}"


if __name__ == "__main__":
    bench, table = Bench(*(Path(argument).resolve() for argument in sys.argv[1:])), []
    for faces in ("sface", "dlib"):
        root = learn_here(bench.workspace(bench.news / "names.jsonl", faces), LearningOptions())
        for title, only_boxed in (("boxed", True), ("all", False)):
            rows = [row for row in counts_with_truth(bench, root, only_boxed) if is_held_out(row["name"])]
            parts = ([row for row in rows if row["publications"] in size] for size in SIZES.values())
            table.append([f"`{faces}`", title, *map(coverage, parts)])
    print_table(["model", "faces", *SIZES], table)
