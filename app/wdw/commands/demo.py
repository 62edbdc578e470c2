"""`wdw demo`, and the tiny crawl that it makes from four public portraits."""

import json
from pathlib import Path

import click

import wdw
from wdw.commands.options import FOLDER
from wdw.commands.running import run

_HEIGHT = 800

# No caption says who stands where, and those of the pairs name the right-hand person first.
SCENES = {
    ("obama",): "President Barack Obama smiles in the Oval Office.",
    ("obama2",): "President Barack Obama speaks to Congress.",
    ("biden",): "Vice President Joe Biden stands in the White House.",
    ("biden", "obama2"): "President Barack Obama speaks as Vice President Joe Biden listens.",
    ("obama3", "biden"): "Vice President Joe Biden poses with President Barack Obama.",
}


@click.command()
@click.option("--output", type=FOLDER, default="wdw-demo", show_default=True, help="Where everything goes.")
@click.option("--workspace", type=FOLDER, help="[default: OUTPUT/workspace]")
def demo(output: Path, workspace: Path | None) -> None:
    """Build a tiny crawl, run on it and draw the result."""
    from wdw_core.store.drawing import draw_documents, label_of

    workspace = workspace or output / "workspace"
    manifest = build_demo_crawl(output / "crawl")
    click.echo(
        f"Made a crawl in {manifest.parent} from four public portraits. Some are set side by side, so that\n"
        "there is something to resolve, and the captions were written for this demo.\n"
    )
    run([str(manifest.resolve()), f"--workspace={workspace}", "--workers=2"], standalone_mode=False)

    opened = wdw.open(workspace)
    ours = "FROM annotations WHERE source = $source ORDER BY file_name, person"
    annotations = opened.sql(ours, source=str(manifest.resolve())).to_pylist()
    pictures = output / "pictures"
    pictures.mkdir(exist_ok=True)
    for rows, picture in draw_documents(opened.storage, annotations):
        picture.save(pictures / rows[0]["file_name"], quality=90)
        click.echo(f"\n{pictures / rows[0]['file_name']}\n  {rows[0]['caption']}")
        labels = (f"{label_of(row) or 'unnamed'} ({row['confidence']:.2f})" for row in rows)
        click.secho(f"  -> {' | '.join(labels)}", bold=True)


def build_demo_crawl(folder: Path) -> Path:
    """Writes the photos, and returns their manifest."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for portraits, caption in SCENES.items():
        file_name = "-".join(portraits) + ".jpg"
        _save_side_by_side(portraits, folder / file_name)
        rows.append(json.dumps({"file_name": file_name, "caption": caption}) + "\n")
    manifest = folder / "captions.jsonl"
    manifest.write_text("".join(rows))
    return manifest


def _save_side_by_side(portraits: tuple[str, ...], path: Path) -> None:
    from PIL import Image, ImageOps

    from wdw_core.weights import DEMO_PHOTOS

    parts = []
    for portrait in portraits:
        with Image.open(DEMO_PHOTOS[portrait].fetch()) as image:
            parts.append(ImageOps.contain(image, (_HEIGHT, _HEIGHT)))
    scene, left = Image.new("RGB", (sum(part.width for part in parts), _HEIGHT)), 0
    for part in parts:
        scene.paste(part, (left, 0))
        left += part.width
    scene.save(path, quality=92)
