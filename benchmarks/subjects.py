"""Prints the table of docs/results.md on names that land on spectators, posters and things.

python benchmarks/subjects.py SHARED FOLDER

press-links.jsonl says, for the held-out half of the press photos, what each named box really shows.
"""

import shutil
import sys
from collections import Counter, defaultdict
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow.parquet as pq
from PIL import Image, ImageDraw, ImageOps
from scoring import Bench, is_held_out, learn_here, print_table

from wdw_core.model import prior
from wdw_core.model.options import LearningOptions
from wdw_core.workspace.rows import box_of

LABELS = (
    "right",
    "bystander",
    "poster",
    "no face",
    "another named person",
    "no name",
    "unclear",
    "unlabelled",
)
FEATURES = ("small_and_blurred", "doubtful_without_body")


def is_same_box(a: list[float], b: list[float]) -> bool:
    corners = np.reshape([a, b], (2, 2, 2))
    common = (corners[:, 1].min(axis=0) - corners[:, 0].max(axis=0)).clip(0).prod()
    return common > 0.3 * (np.ptp(corners, axis=1).prod(axis=1).sum() - common)


def with_subjects_hidden(bench: Bench, links: dict[str, list[dict]]) -> Path:
    """Copies the press photos, and paints over each rightly named face of the held-out half."""
    folder = bench.folder / "hidden"
    folder.mkdir(parents=True, exist_ok=True)
    for path in (bench.data / "press").iterdir():
        shutil.copyfile(path, folder / path.name)
        if boxes := [np.array(link["box"]) for link in links[path.name] if link["label"] == "right"]:
            photo = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
            for box in boxes:
                margin = 0.15 * (box[2:] - box[:2])
                ImageDraw.Draw(photo).rectangle([*(box[:2] - margin), *(box[2:] + margin)], fill="grey")
            photo.save(folder / path.name, quality=95)
    return folder


def named_rows(root: Path) -> list[dict]:
    rows = pq.read_table(learn_here(root, LearningOptions()) / "annotations.parquet").to_pylist()
    return [row for row in rows if row["mention"] and is_held_out(row["file_name"])]


def measure(bench: Bench, faces: str, links: dict[str, list[dict]], hidden: Path) -> dict[str, object]:
    root, counts = bench.workspace(bench.data / "press", faces), Counter()
    for row in named_rows(root):
        labels = (
            link["label"]
            for link in links[row["file_name"]]
            if link["mention"] == row["mention"] and is_same_box(link["box"], box_of(row))
        )
        counts[next(labels, "unlabelled")] += 1
    strays = 0
    for row in named_rows(bench.workspace(hidden, faces)):
        subjects = [link for link in links[row["file_name"]] if link["label"] == "right"]
        is_elsewhere = not any(is_same_box(link["box"], box_of(row)) for link in subjects)
        strays += is_elsewhere and row["mention"] in [link["mention"] for link in subjects]
    named = bench.scorer.wire(root / "annotations.parquet", bench.data / "press.truth.jsonl")["subject_named"]
    return {label: counts[label] for label in LABELS} | {
        "hidden subjects whose name goes elsewhere": strays,
        "`subject_named`, both halves": f"{named:.3f}",
    }


def without_the_features():
    features = prior._person_features

    def others(shard):
        return features(shard) | dict.fromkeys(FEATURES, np.zeros(len(shard.persons.box)))

    return patch.object(prior, "_person_features", others)


def main(bench: Bench) -> None:
    links = defaultdict(list)
    for link in bench.scorer.read_rows(Path(__file__).with_name("press-links.jsonl")):
        links[link["file_name"]].append(link)
    hidden, columns = with_subjects_hidden(bench, links), {}
    for faces in ("sface", "dlib"):
        for title, setting in ((", without", without_the_features()), ("", nullcontext())):
            with setting:
                columns[f"`{faces}`{title}"] = measure(bench, faces, links, hidden)
    rows = [[key, *(str(column[key]) for column in columns.values())] for key in columns["`sface`"]]
    print_table(["names", *columns], rows)


if __name__ == "__main__":
    main(Bench(*(Path(argument).resolve() for argument in sys.argv[1:])))
