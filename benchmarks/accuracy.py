"""Prints the accuracy table of docs/results.md.

python benchmarks/accuracy.py SHARED FOLDER
"""

import json
import sys
from pathlib import Path

import numpy as np
from scoring import Bench, learn_here, print_table, with_interval

from wdw_core.model.metrics import share
from wdw_core.model.options import LearningOptions

PEOPLE = {
    "faces": ["found", "other_detections"],
    "names": [
        *("found", "name_accuracy", "sure_precision", "sure_recall"),
        *("calibration_error", "calibration_error_unnamed", "identity_f1"),
    ],
    "actions": ["name_and_verb_accuracy"],
    "actions-text": ["name_and_verb_accuracy"],
}
RECOGNIZED = ["known_recall", "name_precision", "strangers_named"]


def measure(bench: Bench, faces: str) -> dict[tuple[str, str], str]:
    table = {}
    for stem, wanted in PEOPLE.items():
        root = relearned(bench, bench.news / f"{stem}.jsonl", faces)
        truth = bench.news / f"{stem.removesuffix('-text')}.truth.jsonl"
        figures = bench.figures("people", root / "annotations.parquet", truth)
        table |= {(stem, name): figures[name] for name in wanted}
    table["actions", "name_accuracy, gain from pose"] = gain_from_pose(bench, faces)

    root = relearned(bench, bench.news / "names.jsonl", faces, LearningOptions("paper"))
    figures = bench.figures("people", root / "annotations.parquet", bench.news / "names.truth.jsonl")
    table["names", "name_accuracy of `--method paper`"] = figures["name_accuracy"]

    root, output = (
        relearned(bench, bench.news / "recognize-learn.jsonl", faces),
        bench.folder / "recognized.parquet",
    )
    bench.wdw("recognize", bench.news / "recognize.jsonl", "--workspace", root, "--output", output)
    figures = bench.figures("recognition", output, bench.news / "recognize.truth.jsonl")
    table |= {("recognize", name): figure for name, figure in figures.items() if name != "people"}

    table |= without_captions(bench, faces)

    root, truth = relearned(bench, bench.data / "wire", faces), bench.data / "wire.truth.jsonl"
    named = bench.scorer.wire(root / "annotations.parquet", truth)["subject_named"]
    photos = len(bench.scorer.read_rows(truth))
    draws = np.random.default_rng(0).binomial(photos, named, 1000) / photos
    return table | {("wire", "subject_named"): with_interval(named, draws)}


def without_captions(bench: Bench, faces: str) -> dict[tuple[str, str], str]:
    """Recognition within a run, and the face groups of a crawl that names nobody."""
    root = bench.workspace(bench.news / "recognize-learn.jsonl", faces, bench.news / "recognize.jsonl")
    annotations = learn_here(root, LearningOptions()) / "annotations.parquet"
    figures = bench.figures("recognition", annotations, bench.news / "recognize.truth.jsonl")
    table = {("recognize, in one run", name): figures[name] for name in RECOGNIZED}

    photos = (bench.news / row["file_name"] for row in bench.scorer.read_rows(bench.news / "names.jsonl"))
    manifest = bench.folder / "uncaptioned.jsonl"
    manifest.write_text("".join(json.dumps({"file_name": str(photo)}) + "\n" for photo in photos))
    annotations = relearned(bench, manifest, faces) / "annotations.parquet"
    # A resample repeats photos, which makes groups of its own, so these figures have no interval.
    figures = bench.scorer.groups(annotations, bench.news / "names.truth.jsonl")
    return table | {("names, without captions", name): f"{value:.3f}" for name, value in figures.items()}


def relearned(bench: Bench, source: Path, faces: str, options: LearningOptions | None = None) -> Path:
    return learn_here(bench.workspace(source, faces), options or LearningOptions())


def gain_from_pose(bench: Bench, faces: str) -> str:
    """Paired: each person's outcome with both cues, less that with faces alone."""
    right, truth = [], bench.news / "actions.truth.jsonl"
    for cues in (("face",), ("face", "pose")):
        root = relearned(bench, bench.news / "actions.jsonl", faces, LearningOptions(cues=cues))
        people, _ = bench.scorer.match(root / "annotations.parquet", truth)
        right.append(np.array([bench.scorer.same(true, row, "mention") for true, row in people], int))
    photo = [number for number, row in enumerate(bench.scorer.read_rows(truth)) for _ in row["people"]]
    gain = share(right[1] - right[0], np.array(photo))
    return f"{gain.value:.3f} ({gain.low:.3f}–{gain.high:.3f})"


if __name__ == "__main__":
    bench = Bench(*(Path(argument).resolve() for argument in sys.argv[1:]))
    sface, dlib = (measure(bench, faces) for faces in ("sface", "dlib"))
    print_table(["set", "measure", "`sface`", "`dlib`"], [[*key, sface[key], dlib[key]] for key in sface])
