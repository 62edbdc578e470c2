"""Prints the table of docs/results.md on crops and copy groups.

python benchmarks/recrops.py SHARED FOLDER

The news, press and wire photos are run together with generated crops of some held-out ones.
"""

import json
import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
import pyarrow.parquet as pq
from PIL import Image, ImageOps
from scoring import Bench, is_held_out, learn_here, print_table

from wdw_core.model.options import LearningOptions
from wdw_core.workspace.rows import box_of

SIDES_KEPT = {"slight": (0.9, 1), "moderate": (0.5, 1), "tight": (0.3, 0.5)}
PHOTOS_OF_A_SET = 200


def annotations(bench: Bench, name: str, photos: list[Path], faces: str) -> list[dict]:
    manifest = bench.folder / f"{name}.jsonl"
    manifest.write_text("".join(json.dumps({"file_name": str(photo)}) + "\n" for photo in photos))
    root = learn_here(bench.workspace(manifest, faces), LearningOptions())
    return pq.read_table(root / "annotations.parquet").to_pylist()


def write_crop(photo: Path, face: tuple, sides: tuple, path: Path) -> None:
    """Saves a random crop that holds the face, reduced by up to 40% and recompressed."""
    chance = np.random.default_rng(list(path.name.encode()))
    image = ImageOps.exif_transpose(Image.open(photo)).convert("RGB")
    full, (first, last) = np.array(image.size), np.reshape(face, (2, 2))
    size = np.maximum(full * chance.uniform(*sides, 2), last - first)
    earliest, latest = np.maximum(last - size, 0), np.minimum(first, full - size)
    start = earliest + chance.random(2) * (latest - earliest)
    reduced = (size * chance.uniform(0.6, 1)).astype(int).tolist()
    image.crop((*start, *(start + size))).resize(reduced, Image.LANCZOS).save(
        path, quality=int(chance.integers(60, 91))
    )


def write_crops(bench: Bench, sets: dict[str, list[Path]]) -> dict[str, dict[Path, Path]]:
    """Returns the original of each crop, by kind."""
    crops = defaultdict(dict)
    (bench.folder / "crops").mkdir(parents=True, exist_ok=True)
    for name, photos in sets.items():
        rows = annotations(
            bench, f"{name}-held-out", [*filter(is_held_out, photos)][:PHOTOS_OF_A_SET], "sface"
        )
        by_height = sorted(
            (row for row in rows if row["person"] is not None), key=lambda row: row["y1"] - row["y0"]
        )
        for photo, face in {Path(row["file_name"]): box_of(row) for row in by_height}.items():
            for kind, sides in SIDES_KEPT.items():
                write_crop(photo, face, sides, path := bench.folder / "crops" / f"{kind}-{photo.stem}.jpg")
                crops[f"{kind} crops of {name} photos"][path] = photo
    return crops


def is_one_exposure(*photos: Path) -> bool:
    """Aligns two photos by SIFT, and correlates their fine detail. One exposure gives over 0.95."""
    images = [ImageOps.exif_transpose(Image.open(photo)).convert("L") for photo in photos]
    first, second = (np.array(ImageOps.contain(image, (500, 500))) for image in images)
    (points, own), (other_points, other) = (
        cv2.SIFT.create(800).detectAndCompute(one, None) for one in (first, second)
    )
    matches = [a for a, b in cv2.BFMatcher().knnMatch(own, other, k=2) if a.distance < 0.75 * b.distance]
    if len(matches) < 8:
        return False
    places = np.array([(points[match.queryIdx].pt, other_points[match.trainIdx].pt) for match in matches])
    move = cv2.estimateAffine2D(places[:, 0].copy(), places[:, 1].copy(), ransacReprojThreshold=2)[0]
    moved = cv2.warpAffine(first, move, second.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    common = cv2.erode(cv2.warpAffine(np.ones_like(first), move, second.shape[::-1]), np.ones((9, 9))) > 0
    detail = [
        (cv2.GaussianBlur(grey, (0, 0), 1.5) - cv2.GaussianBlur(grey, (0, 0), 4))[common]
        for grey in (moved.astype(np.float32), second.astype(np.float32))
    ]
    return bool(np.corrcoef(detail)[0, 1] > 0.8)


def measure(
    bench: Bench, faces: str, photos: list[Path], crops: dict[str, dict[Path, Path]]
) -> dict[str, str]:
    original = {crop: photo for kind in crops.values() for crop, photo in kind.items()}
    rows = annotations(bench, "recrops", [*photos, *original], faces)
    group = {Path(row["file_name"]): row["copy_group"] for row in rows}
    cells = {}
    for title, kind in crops.items():
        joined = [crop in group and group[crop] == group.get(photo) for crop, photo in kind.items()]
        cells[f"{title} that join their original"] = f"{sum(joined)} of {len(joined)}"
    members = defaultdict(set)
    for photo, key in group.items():
        members[key].add(original.get(photo, photo))
    pairs = {pair for member in members.values() for pair in combinations(sorted(member), 2)}
    right = [is_one_exposure(*pair) for pair in pairs if is_held_out(pair[0])]
    return cells | {"joined pairs of real photos that are one exposure": f"{sum(right)} of {len(right)}"}


def main(bench: Bench) -> None:
    bench.folder.mkdir(parents=True, exist_ok=True)
    news = [bench.news / row["file_name"] for row in bench.scorer.read_rows(bench.news / "names.jsonl")]
    press, wire = (sorted((bench.data / name).glob("*.*g")) for name in ("press", "wire"))
    crops = write_crops(bench, {"news": news, "press": press})
    sface, dlib = (measure(bench, faces, news + press + wire, crops) for faces in ("sface", "dlib"))
    print_table(["", "`sface`", "`dlib`"], [[key, sface[key], dlib[key]] for key in sface])


if __name__ == "__main__":
    main(Bench(*(Path(argument).resolve() for argument in sys.argv[1:])))
