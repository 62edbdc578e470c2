"""Corrections on the terminal."""

import click

from wdw.terminal import printable
from wdw_core.corrections.log import Action, Correction

_WORDS = {
    Action.NAME: "is {name}",
    Action.NOBODY: "is nobody",
    Action.NOT_NAME: "is not {name}",
    Action.VERB: "does: {verb}",
    Action.MERGE: "{name} is {into}",
    Action.UNDO: "undoes {undoes}",
}


def show_corrections(corrections: list[Correction]) -> None:
    for entry in corrections:
        face = f"the face at {entry.box[0]:.0f},{entry.box[1]:.0f} in {entry.photo_id} " if entry.box else ""
        words = _WORDS[entry.action].format(**vars(entry) | {"verb": entry.verb or "nothing"})
        click.echo(
            printable(
                f"{entry.correction_id}  {entry.time:%Y-%m-%d %H:%M} UTC  {entry.author}  {face}{words}"
            )
        )
