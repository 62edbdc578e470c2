"""`wdw forget`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from wdw.options import cluster_options, workspace_option
from wdw_core.store.review.forget import bury
from wdw_core.workspace.opening import writing

if TYPE_CHECKING:
    from wdw_core.corrections.forgetting.search import FoundPerson
    from wdw_core.workspace.layout import Workspace

_WHAT_REMAINS = """What remains:
  - their spellings and the boxes of their faces, in tombstones.parquet, so that no run stores them again;
  - the captions, which still hold the name, and the source photos, which are never touched;
  - whatever was exported, recognised or backed up elsewhere."""


@click.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask. An unsure face goes if it is probably theirs.")
@workspace_option
@cluster_options
def forget(name: str, yes: bool, workspace: Path, workers: int | None, scheduler: str | None) -> None:
    """Erase a person's descriptors, centres, links and pictures, for good."""
    from wdw.relearning import erasing_and_learning
    from wdw_core.store.review.forget import find_to_forget

    with writing(workspace) as store:
        # If an earlier command was cut short, nobody is left to find, and learning again finishes the job.
        if person := find_to_forget(store, name):
            person = _agreed_on(store, person, yes)
        with erasing_and_learning(store, workers, scheduler):
            if person:
                bury(store, person)
    click.echo(f"Forgotten. {_WHAT_REMAINS}")


def _agreed_on(workspace: "Workspace", person: "FoundPerson", yes: bool) -> "FoundPerson":
    from wdw.terminal import printable
    from wdw.unsure_faces import ask_about_unsure, list_unsure
    from wdw_core.corrections.forgetting.search import Finding

    sure = sum(found == Finding.THEIRS for found in person.faces.values())
    click.echo(printable(f"{person.name} goes by {'; '.join(person.spellings)}."))
    click.echo(f"Faces: {sure:,} that are plainly theirs, {len(person.unsure):,} unsure.")
    list_unsure(workspace, person)
    for name in person.doubles:
        click.echo(
            printable(f"{name} has this face in far more photos, and stays. If that is them, forget it too.")
        )
    if not yes:
        person = ask_about_unsure(workspace, person) if person.unsure else person
        click.confirm(
            "The model will be learned again without them. This cannot be undone. Forget them?", abort=True
        )
    return person
