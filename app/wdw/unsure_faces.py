"""Shows the faces that `wdw forget` is unsure of, and asks which are the person's."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from wdw.terminal import printable
from wdw_core.corrections.forgetting.search import Finding, FoundPerson
from wdw_core.store.drawing import face_sheets
from wdw_core.workspace.layout import Workspace


def list_unsure(workspace: Workspace, person: FoundPerson) -> None:
    documents = workspace.documents.rows("photo_id", [face.photo_id for face in person.unsure])
    names = {row["photo_id"]: row["file_name"] for row in documents}
    for number, face in enumerate(person.unsure, 1):
        guess = "probably theirs" if person.faces[face] == Finding.PROBABLY else "probably not"
        place = f"{names.get(face.photo_id, face.photo_id)}, the face at {face.box[0]:.0f},{face.box[1]:.0f}"
        click.echo(printable(f"{number:>4}  {place}: {guess}"))


def ask_about_unsure(workspace: Workspace, person: FoundPerson) -> FoundPerson:
    unsure = dict(enumerate(person.unsure, 1))
    likely = [str(number) for number, face in unsure.items() if person.faces[face] == Finding.PROBABLY]

    def numbers(answer: str) -> list[int]:
        if (word := answer.strip().lower()) in ("all", "y", "yes", "none", "n", "no"):
            return [] if word.startswith("n") else list(unsure)
        chosen = re.split(r"[\s,]+", word.strip(","))
        if not set(chosen) <= set(map(str, unsure)):
            raise click.BadParameter(f"Type numbers from 1 to {len(unsure)}, all or none.")
        return list(map(int, chosen))

    # The folder is closed to other users, and goes when the question is answered.
    with TemporaryDirectory(prefix="wdw-unsure-") as folder:
        places = [(face.photo_id, face.box) for face in unsure.values()]
        for page, sheet in enumerate(face_sheets(workspace, places), 1):
            sheet.save(path := Path(folder, f"faces-{page}.jpg"), quality=88)
            click.echo(f"Look at {path}")
        chosen = click.prompt(
            "Which are theirs? (numbers, all or none)", " ".join(likely) or "none", value_proc=numbers
        )
    return person.with_answer([unsure[number] for number in chosen])
