"""Prints the tables of docs/results.md on small and lopsided crawls.

python benchmarks/lopsided.py SHARED FOLDER

Each crawl is a part of the names set. It is learned alone, and compared with itself in the whole set.
"""

import json
import shutil
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image
from scoring import Bench, learn_here, print_table

from wdw_core.ingest.networks import vision_for
from wdw_core.model.options import LearningOptions
from wdw_core.store.recognizer import Recognizer
from wdw_core.workspace import schemas
from wdw_core.workspace.opening import open_workspace

PEOPLE = {
    "George_W_Bush": {"George W. Bush", "Bush"},
    "Colin_Powell": {"Colin Powell"},
    "Gerhard_Schroeder": {"Gerhard Schroeder"},
    "Tony_Blair": {"Tony Blair"},
    "Donald_Rumsfeld": {"Donald Rumsfeld", "Donald H. Rumsfeld"},
}
TEAM = {"Serena Williams", "Venus Williams", "Jennifer Capriati", "Lindsay Davenport", "Kim Clijsters"}
STORY = {"Hans Blix", "Mohamed ElBaradei", "Mohammed ElBaradei", "Naji Sabri", "Tariq Aziz"}
STOCK_KINDS = ("identical", "re-encoded", "cropped")


class Crawls:
    """Learns any part of the names set and of the stock photos. Photos are known by their base names."""

    def __init__(self, bench: Bench, faces: str) -> None:
        self.bench, self.root = bench, bench.folder / "part"
        self.captions, self.truth, self.later = (
            {Path(row["file_name"]).name: row for row in bench.scorer.read_rows(bench.news / f"{stem}.jsonl")}
            for stem in ("names", "names.truth", "recognize.truth")
        )
        self.source = bench.workspace(self.write_manifest(), faces)
        vision = vision_for(Recognizer(self.source).settings)
        self.sights = {name: vision.look((bench.news / "photos" / name).read_bytes()) for name in self.later}
        self.whole = bench.folder / "whole.parquet"
        pq.write_table(pq.read_table(self.learn(self.captions)), self.whole)

    def write_manifest(self) -> Path:
        """The names set, and copies of a stranger's portrait under the 100 commonest names."""
        folder = self.bench.folder
        names = Counter(pair["name"] for row in self.captions.values() for pair in row["pairs"])
        stock = next(
            row for row in self.later.values() if [person["times_seen"] for person in row["people"]] == [0]
        )
        photo = Image.open(self.bench.news / stock["file_name"])
        rows = [
            row | {"file_name": str(self.bench.news / row["file_name"])} for row in self.captions.values()
        ]
        (folder / "stock").mkdir(parents=True, exist_ok=True)
        for number, (name, _) in enumerate(names.most_common(100)):
            margins = np.random.default_rng(number).uniform(0, 0.1, 4) * [1, 1, -1, -1] + [0, 0, 1, 1]
            cropped = photo.crop(tuple(margins * np.tile(photo.size, 2)))
            for kind, copy, quality in zip(
                STOCK_KINDS, (photo, photo, cropped), (90, 40 + number // 2, 90), strict=True
            ):
                copy.save(path := folder / "stock" / f"{kind}-{number}.jpg", quality=quality)
                rows.append({"file_name": str(path), "pairs": [{"name": name}]})
        return write_rows(folder / "lopsided.jsonl", rows)

    def naming(self, names: set[str]) -> list[str]:
        return [
            photo for photo, row in self.captions.items() if names & {pair["name"] for pair in row["pairs"]}
        ]

    def showing(self, identity: str) -> list[str]:
        return [
            photo
            for photo, row in self.truth.items()
            if identity in [person["identity"] for person in row["people"]]
        ]

    def learn(self, photos: Iterable[str]) -> Path:
        shutil.rmtree(self.root, ignore_errors=True)
        shutil.copytree(
            self.source,
            self.root,
            ignore=shutil.ignore_patterns(
                "prefect", "results", "current", "annotations.*", "pairs.*", "skipped.*"
            ),
        )
        documents, wanted = pq.read_table(self.source / "documents.parquet"), set(photos)
        kept = [Path(name).name in wanted for name in documents["file_name"].to_pylist()]
        open_workspace(self.root).documents.write(documents.filter(kept).sort_by("photo_id").to_batches())
        learn_here(self.root, LearningOptions())
        return self.root / "annotations.parquet"

    def accuracy(self, photos: list[str], added: Iterable[str] = ()) -> list[float]:
        """Of these photos: learned with `added` only, and in the whole set."""
        self.learn([*photos, *added])
        return self.compared([self.truth[photo] for photo in photos])

    def own_accuracy(self, photos: list[str], identity: str) -> list[float]:
        """Of one person's faces in these photos: by the last model, and in the whole set."""
        truth = [self.truth[photo] for photo in photos]
        return self.compared(
            [row | {"people": [one for one in row["people"] if one["identity"] == identity]} for row in truth]
        )

    def compared(self, truth: list[dict]) -> list[float]:
        path = write_rows(self.bench.folder / "truth.jsonl", truth)
        tables = self.root / "annotations.parquet", self.whole
        return [self.bench.scorer.people(table, path)["name_accuracy"] for table in tables]

    def recognized(self, identity: str) -> np.ndarray:
        """Counts later faces: this person's named by the last model, and all; then strangers' likewise."""
        recognizer, scorer = Recognizer(self.root), self.bench.scorer
        rows = [
            row | {"file_name": name}
            for name, seen in self.sights.items()
            for row in recognizer.label(name, seen)
        ]
        pq.write_table(
            pa.Table.from_pylist(rows, schemas.ANNOTATIONS), path := self.bench.folder / "scored.parquet"
        )
        people, _ = scorer.match(path, self.bench.news / "recognize.truth.jsonl")
        known = [
            scorer.is_person(identity, row.get("name"))
            for true, row in people
            if true["identity"] == identity
        ]
        strangers = [
            bool(row.get("name")) and not scorer.is_person(true["identity"], row["name"])
            for true, row in people
            if true["identity"] and true["times_seen"] == 0
        ]
        return np.array([sum(known), len(known), sum(strangers), len(strangers)])


def write_rows(path: Path, rows: Iterable[dict]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def some(photos: list[str], count: int | None) -> list[str]:
    return np.random.default_rng(0).permutation(photos)[:count].tolist()


def one_person(crawls: Crawls) -> dict[str, str]:
    cells = {}
    for identity, names in PEOPLE.items():
        for how, photos in (("named", crawls.naming(names)), ("pictured", crawls.showing(identity))):
            for count in sorted({min(100, len(photos)), len(photos)}):
                chosen = some(photos, count)
                figures = *crawls.accuracy(chosen), *crawls.own_accuracy(chosen, identity)
                label = f"{identity.replace('_', ' ')} {how}, {count}"
                cells[label] = "{:.3f} / {:.3f} ({:.3f} / {:.3f})".format(*figures)
    return cells


def measure(crawls: Crawls) -> tuple[dict[str, str], ...]:
    """The cells of three tables: crawls about one person, other crawls, and recognition."""
    accuracy, counts = {}, {}
    for count in (3, 10, 30, 100):
        label, figures = f"each of the five pictured, {'up to ' * (count == 100)}{count}", []
        for identity in PEOPLE:
            figures.append(crawls.accuracy(some(crawls.showing(identity), count)))
            counts[label] = counts.get(label, 0) + crawls.recognized(identity)
        accuracy[f"{label}: mean"] = np.mean(figures, axis=0)
    day = Counter(photo[:10] for photo in crawls.captions).most_common(1)[0][0]
    for label, photos in (
        ("five tennis players", crawls.naming(TEAM)),
        ("the weapons inspections", crawls.naming(STORY)),
        ("the busiest day", [photo for photo in crawls.captions if photo.startswith(day)]),
    ):
        accuracy[f"{label}, {len(photos)}"] = crawls.accuracy(photos)
    for count in (100, len(crawls.captions)):
        for kind in ("no", *STOCK_KINDS):
            label, stock = (
                f"any {count:,}, and {kind} stock photos",
                [f"{kind}-{number}.jpg" for number in range(100)],
            )
            accuracy[label] = crawls.accuracy(some(list(crawls.captions), count), stock)
            counts[label] = crawls.recognized("George_W_Bush")
    return (
        one_person(crawls),
        {label: "{:.3f} / {:.3f}".format(*figures) for label, figures in accuracy.items()},
        {label: "{} of {}; {} of {}".format(*numbers) for label, numbers in counts.items()},
    )


if __name__ == "__main__":
    bench = Bench(*(Path(argument).resolve() for argument in sys.argv[1:]))
    for sface, dlib in zip(*(measure(Crawls(bench, faces)) for faces in ("sface", "dlib")), strict=True):
        print_table(["crawl, photos", "`sface`", "`dlib`"], [[key, sface[key], dlib[key]] for key in sface])
        print()
