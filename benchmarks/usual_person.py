"""Prints wdw_core/model/usual-person.txt: the mean SigLIP vector of the persons in news and press photos.

    python benchmarks/usual_person.py SHARED

No photo of the set on which actions are measured takes part.
"""

import json
import os
import sys
import textwrap
from pathlib import Path

import numpy as np

from wdw_core.keys import key_of
from wdw_core.vision.look import Vision
from wdw_core.vision.siglip.images import ImageTower

PHOTOS_OF_A_SET = 150


def listed(manifest: Path) -> set[Path]:
    return {manifest.parent / json.loads(line)["file_name"] for line in manifest.read_text().splitlines()}


if __name__ == "__main__":
    data, os.environ["WDW_MODELS"] = Path(sys.argv[1], "data"), str(Path(sys.argv[1], "models"))
    news = listed(data / "news" / "names.jsonl") - listed(data / "news" / "actions.jsonl")
    vision, tower, means = Vision("sface", "bf16"), ImageTower("bf16"), []
    for photos in (news, listed(data / "press" / "metadata.jsonl")):
        for path in sorted(photos, key=lambda path: key_of(path.name))[:PHOTOS_OF_A_SET]:
            if boxes := [person.box for person in vision.look(path.read_bytes()).persons]:
                means.append(tower.see(path.read_bytes(), boxes)[1:].mean(axis=0))
    print(
        "# The mean vector of persons in news photos, in thousandths. benchmarks/usual_person.py prints it."
    )
    print(textwrap.fill(" ".join(map(str, np.rint(1000 * np.mean(means, axis=0)).astype(int))), 110))
