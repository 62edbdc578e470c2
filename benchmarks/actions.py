"""Prints the table of docs/results.md on actions.

python benchmarks/actions.py SHARED FOLDER
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scoring import Bench, is_held_out, learn_here, print_table

from wdw_core.model.metrics import share
from wdw_core.model.options import LearningOptions


def written(path: Path, rows: list[dict]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def truths(bench: Bench, stem: str) -> list[Path]:
    """The truth of the half that nothing was tuned on, and that of the whole set."""
    rows = bench.scorer.read_rows(whole := bench.news / f"{stem}.truth.jsonl")
    held_out = [row for row in rows if is_held_out(row["file_name"])]
    return [written(bench.folder / f"{stem}.held-out.jsonl", held_out), whole]


def recognized(bench: Bench) -> Iterator[list[str]]:
    later = bench.news / "recognize.jsonl"
    uncaptioned = {row["file_name"] for row in bench.scorer.read_rows(later)}
    rows = [
        row
        for row in bench.scorer.read_rows(bench.news / "actions.jsonl")
        if row["file_name"] not in uncaptioned
    ]
    rows = [row | {"file_name": str(bench.news / row["file_name"])} for row in rows]
    others = written(bench.folder / "other-actions.jsonl", rows)
    for title, root in {
        "beside captioned photos, from poses": bench.workspace(others, "sface", later),
        "beside captioned photos, `--actions`": bench.workspace(others, "sface", later, actions=True),
        "no captions at all, `--actions`": bench.workspace(later, "sface", actions=True),
    }.items():
        table = learn_here(root, LearningOptions()) / "annotations.parquet"
        figures = [bench.figures("recognition", table, truth) for truth in truths(bench, "recognize")]
        for name in ("verb_recall", "verb_precision"):
            yield [f"recognize, {title}", name, *(each[name] for each in figures)]


def gains(bench: Bench, stem: str, actions: bool) -> list[str]:
    """Paired: each person's outcome with all cues, less that with faces alone."""
    root, right = bench.workspace(bench.news / f"{stem}.jsonl", "sface", actions=actions), []
    whole = bench.news / "actions.truth.jsonl"
    for cues in (("face",), ("face", "pose")):
        table = learn_here(root, LearningOptions(cues=cues)) / "annotations.parquet"
        right.append([bench.scorer.same(*both, "mention") for both in bench.scorer.match(table, whole)[0]])
    files = np.array([row["file_name"] for row in bench.scorer.read_rows(whole) for _ in row["people"]])
    gain, photo = np.subtract(right[1], right[0], dtype=int), np.unique(files, return_inverse=True)[1]
    parts = (share(gain[part], photo[part]) for part in (np.vectorize(is_held_out)(files), slice(None)))
    figures = [f"{part.value:.3f} ({part.low:.3f}–{part.high:.3f})" for part in parts]
    return [f"{stem}, {'`--actions`' if actions else 'from poses'}", "name_accuracy, gain", *figures]


if __name__ == "__main__":
    bench = Bench(*(Path(argument).resolve() for argument in sys.argv[1:]))
    rows = [*recognized(bench)]
    rows += [gains(bench, stem, actions) for stem in ("actions", "actions-text") for actions in (False, True)]
    print_table(["set", "measure", "held-out half", "whole set"], rows)
