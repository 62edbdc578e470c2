"""Runs on the benchmark data, and the figures of its own scorer with bootstrap intervals."""

import hashlib
import importlib.util
import os
import shutil
import subprocess
from collections import defaultdict
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from measuring import WDW

from wdw_core.learning.loop import learn
from wdw_core.model.options import LearningOptions
from wdw_core.workspace.opening import writing

RESAMPLES = 200


class Bench:
    def __init__(self, shared: Path, folder: Path) -> None:
        self.data, self.news, self.folder = shared / "data", shared / "data" / "news", folder
        os.environ["WDW_MODELS"] = str(shared / "models")
        spec = importlib.util.spec_from_file_location("score", shared / "tools" / "score.py")
        self.scorer = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(self.scorer)

    def workspace(self, source: Path, faces: str, *others: Path, actions: bool = False) -> Path:
        """After a `wdw run` on these sources alone. The sets overlap, so they share what vision has found."""
        name = "-".join([source.stem, *(other.stem for other in others), faces, *["actions"] * actions])
        root, seen = self.folder / name, self.folder / "seen"
        if not (root / "current").exists():
            root.mkdir(parents=True, exist_ok=True)
            (root / "workspace.json").write_text('{"format": 1}')
            share_photos(seen, root / "stages", faces)
            self.wdw("run", source, *others, "--workspace", root, "--faces", faces, *["--actions"] * actions)
            share_photos(root / "stages", seen, faces)
        return root

    def wdw(self, *arguments: object) -> None:
        subprocess.run([WDW, *map(str, arguments)], check=True, capture_output=True)

    def figures(self, task: str, table: Path, truth: Path) -> dict[str, str]:
        """Each with its 95% interval over resampled photos."""
        score, (pairs, others) = getattr(self.scorer, task), self.scorer.match(table, truth)
        extra, people, photos = defaultdict(list), iter(pairs), []
        for row in others:
            extra[Path(row["file_name"]).name].append(row)
        for photo in self.scorer.read_rows(truth):
            photos.append(([next(people) for _ in photo["people"]], extra[Path(photo["file_name"]).name]))

        def scored(drawn: list[int]) -> dict[str, float]:
            matched = [[row for number in drawn for row in photos[number][side]] for side in (0, 1)]
            with patch.object(self.scorer, "match", lambda *_: matched):
                return score(table, truth)

        chance = np.random.default_rng(0)
        with patch.object(self.scorer, "fold", cache(self.scorer.fold)):
            draws = [
                scored(chance.integers(len(photos), size=len(photos)).tolist()) for _ in range(RESAMPLES)
            ]
        return {
            name: with_interval(value, [draw[name] for draw in draws if draw[name] is not None])
            for name, value in score(table, truth).items()
            if value is not None
        }


def with_interval(value: float, draws: list[float]) -> str:
    low, high = np.percentile(draws, [2.5, 97.5])
    return str(value) if isinstance(value, int) else f"{value:.3f} ({low:.3f}–{high:.3f})"


def share_photos(source: Path, target: Path, faces: str) -> None:
    stages = (f"photos-{faces}", "vectors", "texts")
    for part in (part for stage in stages for part in source.glob(f"{stage}-*[0-9]/*.parquet")):
        (target / part.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(part, target / part.parent.name)


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |", flush=True)


def learn_here(root: Path, options: LearningOptions) -> Path:
    """Learns in this process, with no server or cluster."""
    with writing(root) as workspace:
        learn(workspace, options)
    return root


def is_held_out(file_name: str | Path) -> bool:
    """True for half of all photos, by a hash of the base name."""
    return hashlib.sha256(Path(file_name).name.encode()).digest()[0] % 2 == 1
