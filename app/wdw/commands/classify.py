"""`wdw classify`"""

from pathlib import Path
from typing import Any

import click

from wdw.commands.topics import output_option, show, show_skipped, vocabulary_option
from wdw.options import cluster_options, workspace_option
from wdw.orchestration import orchestrated
from wdw_core.workspace.opening import writing


@click.command()
@click.argument("folder", required=False)
@click.option(
    "--train",
    metavar="FOLDER",
    type=click.Path(exists=True, file_okay=False),
    help="Photos to learn from, in one subfolder for each class.  [default: the workspace's, by verb]",
)
@output_option
@vocabulary_option
@workspace_option
@cluster_options
def classify(folder: str | None, train: str | None, workspace: Path, **options: Any) -> None:
    """Label a FOLDER of photos, or the workspace's own, by naive Bayes over visual words."""
    from wdw.terminal import printable
    from wdw_core.bags.naive_bayes import FOLDS
    from wdw_core.bags.storage.checks import check_classify

    source, _, train, classes = check_classify(workspace, folder, train, options["output"])
    with (
        writing(workspace, create=source is not None) as store,
        orchestrated(store, options["workers"], options["scheduler"]),
    ):
        from wdw_flows import bags

        done = bags.classify(str(store.root), source, train, **options)
    confusion = done.classifier.confusion
    _show_confusion([printable(name) for name in classes], confusion.tolist())
    show(
        "Accuracy",
        f"{done.classifier.accuracy:.3f} in {FOLDS}-fold cross-validation on {confusion.sum():,} photos; "
        f"always choosing the largest class gives {confusion.sum(axis=1).max() / confusion.sum():.3f}",
    )
    show(
        "Labelled",
        ", ".join(f"{n:,} {name}" for name, n in zip(classes, done.photos, strict=True) if n) or "nothing",
    )
    for path in done.skipped:
        show_skipped(path)
    show("Result", done.table)


def _show_confusion(classes: list[str], confusion: list[list[int]]) -> None:
    """Columns go by number, so that many classes still fit."""
    rows: list[list[object]] = [["true \\ predicted", *range(len(classes))]]
    rows += [[f"{number:>2} {name}", *confusion[number]] for number, name in enumerate(classes)]
    first = max(len(str(row[0])) for row in rows)
    others = max(len(str(cell)) for row in rows for cell in row[1:])
    for title, *cells in rows:
        click.echo(" ".join([str(title).ljust(first), *(str(cell).rjust(others) for cell in cells)]))
