"""`wdw forget` and `wdw remove`, and the questions that they ask first."""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

import wdw
from wdw.commands.options import cluster_options, workspace_option
from wdw.commands.printing import say
from wdw.wording import plural

_WHAT_REMAINS = """What remains:
  - their spellings and the boxes of their faces, in tombstones.parquet, so that no run stores them again;
  - the captions and any roster, which still hold the name, and the source photos, which are never touched;
  - whatever was exported, recognised or backed up elsewhere."""


@click.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask. An unsure face goes if it is probably theirs.")
@workspace_option
@cluster_options
def forget(name: str, yes: bool, workspace: Path, **cluster: Any) -> None:
    """Erase a person's descriptors, centres, links and pictures, for good."""
    from wdw.api import jobs

    def ask(found: "wdw.Forgetting") -> list[dict[str, Any]] | None:
        _show_found(found)
        if yes:
            return None
        theirs = _ask_which_are_theirs(workspace, found.unsure.to_pylist()) if found.unsure else None
        click.confirm(
            "The model will be learned again without them. This cannot be undone. Forget them?", abort=True
        )
        return theirs

    jobs.forget(workspace, name, ask=ask, **cluster)
    click.echo(f"Forgotten. {_WHAT_REMAINS}")
    if changed := [row["name"] for row in wdw.open(workspace).snapshots().to_pylist() if row["forgotten"]]:
        say(f"Forgetting has changed these snapshots, which now say so: {', '.join(changed)}.")


def _show_found(found: "wdw.Forgetting") -> None:
    sure = found.erased["unsure"].to_pylist().count(False)
    say(f"{found.name} goes by {'; '.join(found.spellings)}.")
    say(f"Faces: {sure:,} that are plainly theirs, {len(found.unsure):,} unsure.")
    for number, face in enumerate(found.unsure.to_pylist(), 1):
        place = f"{face['file_name'] or face['photo_id']}, the face at {face['x0']:.0f},{face['y0']:.0f}"
        say(f"{number:>4}  {place}: probably {'theirs' if face['erased'] else 'not'}")
    for name in found.doubles:
        say(f"{name} has this face in far more photos, and stays. If that is them, forget it too.")


def _ask_which_are_theirs(workspace: Path, faces: list[dict[str, Any]]) -> list[dict[str, Any]]:
    from wdw_core.store.drawing import face_sheets
    from wdw_core.workspace.rows import box_of

    unsure = dict(enumerate(faces, 1))
    likely = [str(number) for number, face in unsure.items() if face["erased"]]

    def numbers(answer: str) -> list[int]:
        if (word := answer.strip().lower()) in ("all", "y", "yes", "none", "n", "no"):
            return [] if word.startswith("n") else list(unsure)
        chosen = re.split(r"[\s,]+", word.strip(","))
        if not set(chosen) <= set(map(str, unsure)):
            raise click.BadParameter(f"Type numbers from 1 to {len(unsure)}, all or none.")
        return list(map(int, chosen))

    # The folder is closed to other users, and goes when the question is answered.
    with TemporaryDirectory(prefix="wdw-unsure-") as folder:
        places = [(face["photo_id"], box_of(face)) for face in faces]
        for page, sheet in enumerate(face_sheets(wdw.open(workspace).storage, places), 1):
            sheet.save(path := Path(folder, f"faces-{page}.jpg"), quality=88)
            click.echo(f"Look at {path}")
        chosen = click.prompt(
            "Which are theirs? (numbers, all or none)", " ".join(likely) or "none", value_proc=numbers
        )
    return [unsure[number] for number in chosen]


@click.command()
@click.argument("targets", metavar="SOURCE_OR_FILE...", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Do not ask first. Only a terminal is asked.")
@workspace_option
@cluster_options
def remove(targets: tuple[str, ...], yes: bool, workspace: Path, **cluster: Any) -> None:
    """Take the documents of a source, a folder or a file out of the workspace, with their descriptors.

    A file may be given by its path, its file name or its photo_id. The files themselves are not touched.
    """
    from wdw.api import jobs

    def size(removed: "wdw.Removed") -> str:
        return f"{plural(removed.documents, 'document')} of {plural(removed.photos, 'photo')}"

    def ask(removed: "wdw.Removed") -> None:
        if not yes and sys.stdin.isatty():
            click.confirm(f"Remove {size(removed)}, and learn the model again?", abort=True)

    removed = jobs.remove(workspace, targets, ask=ask, **cluster)
    click.echo(f"Removed {size(removed)}. A run on a source that still lists them adds them again.")
    if kept := wdw.open(workspace).snapshots()["name"].to_pylist():
        say(
            f"Snapshots keep what they held, descriptors too: {', '.join(kept)}. See `wdw snapshot --delete`."
        )
