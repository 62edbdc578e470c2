"""A tiny crawl made from four public portraits."""

import json
from pathlib import Path

from PIL import Image, ImageOps

from wdw_core.weights import DEMO_PHOTOS

_HEIGHT = 800

# No caption says who stands where, and those of the pairs name the right-hand person first.
SCENES = {
    ("obama",): "President Barack Obama smiles in the Oval Office.",
    ("obama2",): "President Barack Obama speaks to Congress.",
    ("biden",): "Vice President Joe Biden stands in the White House.",
    ("biden", "obama2"): "President Barack Obama speaks as Vice President Joe Biden listens.",
    ("obama3", "biden"): "Vice President Joe Biden poses with President Barack Obama.",
}


def build_demo_crawl(folder: Path) -> Path:
    """Writes the photos, and returns their manifest."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for portraits, caption in SCENES.items():
        file_name = "-".join(portraits) + ".jpg"
        _side_by_side(portraits).save(folder / file_name, quality=92)
        rows.append(json.dumps({"file_name": file_name, "caption": caption}) + "\n")
    manifest = folder / "captions.jsonl"
    manifest.write_text("".join(rows))
    return manifest


def _side_by_side(portraits: tuple[str, ...]) -> Image.Image:
    parts = []
    for portrait in portraits:
        with Image.open(DEMO_PHOTOS[portrait].fetch()) as image:
            parts.append(ImageOps.contain(image, (_HEIGHT, _HEIGHT)))
    scene, left = Image.new("RGB", (sum(part.width for part in parts), _HEIGHT)), 0
    for part in parts:
        scene.paste(part, (left, 0))
        left += part.width
    return scene
