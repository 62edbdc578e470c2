"""`wdw topics` and `wdw classify`, which work on bags of visual words."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click

from wdw.commands.options import FILE, FOLDER, cluster_options, together, workspace_option
from wdw.commands.printing import printable, show_line
from wdw_core.bags.options import DEFAULT_TOPICS, MOST_TOPICS

_SKIPPED_SHOWN = 5
_show = partial(show_line, width=9)
_shared_options = together(
    click.option("--output", metavar="FILE.parquet", type=FILE, help="Write the table here."),
    click.option(
        "--new-vocabulary", is_flag=True, help="Learn the visual words again, even if they still fit."
    ),
    workspace_option,
    cluster_options,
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
@click.option(
    "--pictures",
    type=FOLDER,
    help="The folder for the contact sheets.  [default: under the workspace's bags/pictures]",
)
@_shared_options
def topics(folder: str | None, workspace: Path, **options: Any) -> None:
    """Find the kinds of scene in a FOLDER of photos, or in the workspace's own, with no labels."""
    from wdw_core.bags.storage.checks import check_topics

    source, *_ = check_topics(
        workspace, folder, options["topic_count"], options["output"], options["pictures"]
    )
    with _running(workspace, source, options) as root:
        from wdw_flows import bags

        found = bags.topics(root, source, **options)
    for topic, photos in enumerate(found.photos):
        _show(f"Topic {topic}", f"{photos:,} photos")
    _show_skipped(found.skipped)
    _show("Pictures", found.pictures)
    _show("Result", found.table)


@click.command()
@click.argument("folder", required=False)
@click.option(
    "--train",
    metavar="FOLDER",
    type=click.Path(exists=True, file_okay=False),
    help="Photos to learn from, in one subfolder for each class.  [default: the workspace's, by verb]",
)
@_shared_options
def classify(folder: str | None, train: str | None, workspace: Path, **options: Any) -> None:
    """Label a FOLDER of photos, or the workspace's own, by naive Bayes over visual words."""
    from wdw_core.bags.naive_bayes import FOLDS
    from wdw_core.bags.storage.checks import check_classify

    source, _, train, classes = check_classify(workspace, folder, train, options["output"])
    with _running(workspace, source, options) as root:
        from wdw_flows import bags

        done = bags.classify(root, source, train, **options)
    confusion = done.classifier.confusion
    _show_confusion([printable(name) for name in classes], confusion.tolist())
    folds = f"in {FOLDS}-fold cross-validation on {confusion.sum():,} photos"
    baseline = f"always choosing the largest class gives {confusion.sum(axis=1).max() / confusion.sum():.3f}"
    _show("Accuracy", f"{done.classifier.accuracy:.3f} {folds}; {baseline}")
    labelled = (f"{count:,} {name}" for name, count in zip(classes, done.photos, strict=True) if count)
    _show("Labelled", ", ".join(labelled) or "nothing")
    for path in done.skipped:
        _show_skipped(path)
    _show("Result", done.table)


@contextmanager
def _running(workspace: Path, source: str | None, options: dict[str, Any]) -> Iterator[str]:
    """Holds the workspace, starts a server and a cluster, and yields the workspace's full path."""
    from wdw.api.jobs import orchestrated
    from wdw_core.workspace.opening import writing

    with (
        writing(workspace, create=source is not None) as held,
        orchestrated(held, options["workers"], options["scheduler"]),
    ):
        yield str(held.root)


def _show_skipped(path: Path) -> None:
    import pyarrow.parquet as pq

    if len(skipped := pq.read_table(path)):
        _show("Skipped", f"{len(skipped):,}; see {path}")
    for row in skipped.slice(0, _SKIPPED_SHOWN).to_pylist():
        _show("", f"{row['file_name']}: {row['detail']} ({row['reason']})")


def _show_confusion(classes: list[str], confusion: list[list[int]]) -> None:
    """Prints the confusion matrix. Its columns are numbered, so that many classes still fit."""
    rows: list[list[object]] = [["true \\ predicted", *range(len(classes))]]
    rows += [[f"{number:>2} {name}", *confusion[number]] for number, name in enumerate(classes)]
    first = max(len(str(row[0])) for row in rows)
    others = max(len(str(cell)) for row in rows for cell in row[1:])
    for title, *cells in rows:
        click.echo(" ".join([str(title).ljust(first), *(str(cell).rjust(others) for cell in cells)]))
