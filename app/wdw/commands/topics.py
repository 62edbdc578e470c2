"""`wdw topics`, and what it shares with `wdw classify`."""

from pathlib import Path
from typing import Any

import click

from wdw.options import cluster_options, workspace_option
from wdw.orchestration import orchestrated
from wdw_core.bags.options import DEFAULT_TOPICS, MOST_TOPICS
from wdw_core.workspace.opening import writing

_SKIPPED_SHOWN = 5

output_option = click.option(
    "--output",
    metavar="FILE.parquet",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the table here.",
)
vocabulary_option = click.option(
    "--new-vocabulary", is_flag=True, help="Learn the visual words again, even if the stored ones still fit."
)


@click.command()
@click.argument("folder", required=False)
@click.option(
    "--topics",
    "topic_count",
    type=click.IntRange(1, MOST_TOPICS),
    default=DEFAULT_TOPICS,
    show_default=True,
    help="How many topics to find.",
)
@click.option("--doublets", is_flag=True, help="Learn a second time, with pairs of neighbouring words.")
@output_option
@click.option(
    "--pictures",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the contact sheets.  [default: under the workspace's bags/pictures]",
)
@vocabulary_option
@workspace_option
@cluster_options
def topics(folder: str | None, workspace: Path, **options: Any) -> None:
    """Find the kinds of scene in a FOLDER of photos, or in the workspace's own, with no labels."""
    from wdw_core.bags.storage.checks import check_topics

    source, *_ = check_topics(
        workspace, folder, options["topic_count"], options["output"], options["pictures"]
    )
    with (
        writing(workspace, create=source is not None) as store,
        orchestrated(store, options["workers"], options["scheduler"]),
    ):
        from wdw_flows import bags

        found = bags.topics(str(store.root), source, **options)
    for topic, photos in enumerate(found.photos):
        show(f"Topic {topic}", f"{photos:,} photos")
    show_skipped(found.skipped)
    show("Pictures", found.pictures)
    show("Result", found.table)


def show(title: str, line: object) -> None:
    from wdw.terminal import printable

    click.echo(f"{click.style(title.ljust(9), bold=True)} {printable(str(line))}")


def show_skipped(path: Path) -> None:
    import pyarrow.parquet as pq

    if len(skipped := pq.read_table(path)):
        show("Skipped", f"{len(skipped):,}; see {path}")
    for row in skipped.slice(0, _SKIPPED_SHOWN).to_pylist():
        show("", f"{row['file_name']}: {row['detail']} ({row['reason']})")
