"""`wdw correct`, `wdw merge` and `wdw split`"""

from pathlib import Path
from typing import Any

import click

import wdw
from wdw.commands.options import EXISTING, author_option, workspace_option
from wdw.commands.printing import say
from wdw.wording import names_in

_WORDS = {
    "name": "is {name}",
    "nobody": "is nobody",
    "not_name": "is not {name}",
    "verb": "does: {verb}",
    "action": "is seen to do: {verb}",
    "merge": "{name} is {into}",
    "split": "{name} is not {into}",
    "undo": "undoes {undoes}",
}


@click.command()
@click.argument("file_name", required=False)
@click.option("--person", type=click.IntRange(min=0), help="0 is the leftmost.")
@click.option("--name", help="Who this is.")
@click.option("--nobody", is_flag=True, help="This face is to have no name.")
@click.option("--confirm", is_flag=True, help="The present name is right.")
@click.option("--not-this-person", is_flag=True, help="The present name is wrong; the model may try another.")
@click.option("--verb", help="What they do; '' for nothing.")
@click.option("--action", help="What they are seen doing; '' for nothing plain.")
@click.option("--csv", type=EXISTING, help="Many corrections from a file.")
@click.option("--undo", metavar="ID", help="Take back a correction, or with 'last' the last.")
@click.option("--history", is_flag=True, help="List the corrections.")
@author_option
@workspace_option
def correct(workspace: Path, undo: str | None, history: bool, **request: Any) -> None:
    """Correct a name, a verb or an action. It shows at once, and binds the next learning."""
    file_name, person = request["file_name"], request["person"]
    jobs = sum(map(bool, (file_name, request["csv"], undo, history)))
    if jobs != 1 or (file_name is None) != (person is None):
        raise click.UsageError("Give FILE_NAME with --person, or one of --csv, --undo and --history.")
    opened = wdw.open(workspace)
    if undo:
        corrections = opened.undo(undo, author=request["author"])
    else:
        corrections = opened.history() if history else opened.correct(**request)
    _show(corrections.to_pylist())


@click.command()
@click.argument("name")
@click.argument("into")
@author_option
@workspace_option
def merge(name: str, into: str, author: str, workspace: Path) -> None:
    """Make NAME one person with INTO, or give it that spelling."""
    _show(wdw.open(workspace).merge(name, into, author=author).to_pylist())


@click.command()
@click.argument("name")
@click.argument("other", required=False)
@click.option(
    "--photo", "photos", metavar="FILE_NAME", multiple=True, help="A photo of a namesake. Repeatable."
)
@author_option
@workspace_option
def split(name: str, other: str | None, photos: tuple[str, ...], author: str, workspace: Path) -> None:
    """Part two people who are taken for one.

    The spelling OTHER, or else NAME, becomes a person of its own. If captions write the two alike, give some
    photos of one of them with --photo; the next learning finds the rest.
    """
    _show(wdw.open(workspace).split(name, other, photos=photos, author=author).to_pylist())


def _show(corrections: list[dict[str, Any]]) -> None:
    for row in corrections:
        face = "the face at {box[0]:.0f},{box[1]:.0f} in {photo_id} " if row["box"] else ""
        line = "{correction_id}  {time:%Y-%m-%d %H:%M} UTC  {author}  " + face + _WORDS[row["action"]]
        names = dict(zip(("name", "into"), names_in(row), strict=True))
        say(line.format_map(row | names | {"verb": row["verb"] or "nothing"}))
