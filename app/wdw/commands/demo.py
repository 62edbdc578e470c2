"""`wdw demo`"""

from pathlib import Path

import click

from wdw.commands.run import run
from wdw_core.workspace.opening import open_workspace

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.option("--output", type=_FOLDER, default="wdw-demo", show_default=True, help="Where everything goes.")
@click.option("--workspace", type=_FOLDER, help="[default: OUTPUT/workspace]")
def demo(output: Path, workspace: Path | None) -> None:
    """Build a tiny crawl, run on it and draw the result."""
    import pyarrow.parquet as pq

    from wdw.demo_crawl import build_demo_crawl
    from wdw_core.store.drawing import draw_documents, label_of

    workspace = workspace or output / "workspace"
    manifest = build_demo_crawl(output / "crawl")
    click.echo(
        f"Made a crawl in {manifest.parent} from four public portraits. Some are set side by side, so that\n"
        "there is something to resolve, and the captions were written for this demo.\n"
    )
    run([str(manifest.resolve()), f"--workspace={workspace}", "--workers=2"], standalone_mode=False)

    annotations = pq.read_table(workspace / "annotations.parquet").sort_by("file_name").to_pylist()
    annotations = [row for row in annotations if Path(row["source"]) == manifest.resolve()]
    pictures = output / "pictures"
    pictures.mkdir(exist_ok=True)
    for rows, picture in draw_documents(open_workspace(workspace), annotations):
        picture.save(pictures / rows[0]["file_name"], quality=90)
        click.echo(f"\n{pictures / rows[0]['file_name']}\n  {rows[0]['caption']}")
        labels = (f"{label_of(row) or 'unnamed'} ({row['confidence']:.2f})" for row in rows)
        click.secho(f"  -> {' | '.join(labels)}", bold=True)
