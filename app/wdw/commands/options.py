"""Options that several commands share."""

import getpass
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

from wdw_core.model.options import CUES, METHODS, SUBSETS
from wdw_core.vision.options import FACE_OPTIONS

Command = Callable[..., Any]


class _Path(click.Path):
    """Refuses an empty path, such as an unset variable gives. It would mean the working folder."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return (
            self.fail("the path is empty", param, ctx) if value == "" else super().convert(value, param, ctx)
        )


FOLDER = _Path(file_okay=False, path_type=Path)
FILE = _Path(dir_okay=False, path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)
PATH = _Path(path_type=Path)
POSITIVE = click.IntRange(min=1)
PORT = click.IntRange(0, 65535)


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


workspace_option = click.option(
    "--workspace",
    type=FOLDER,
    default="wdw-workspace",
    show_default=True,
    help="The folder that holds the tables and the model.",
)
subset_option = click.option(
    "--subset",
    type=click.Choice(SUBSETS),
    default="all",
    help="With 'multiple', only documents with several persons or several names count.",
)
faces_option = click.option(
    "--faces",
    type=click.Choice(FACE_OPTIONS),
    help="The face model.  [default: the workspace's; in a new one sface if at hand, else dlib]",
)
actions_option = click.option(
    "--actions/--no-actions",
    default=None,
    help="See what people do, with an image-text network: a download of 1.5 GB, and several times the work "
    "for each photo. The workspace remembers.  [default: off]",
)
# The encoding travels with the columns, so it is read before them.
column_option = together(
    click.option(
        "--column",
        "columns",
        metavar="OURS=THEIRS",
        multiple=True,
        callback=lambda context, option, texts: dict(
            [*(text.partition("=")[::2] for text in texts), *context.meta.get("encoding", ())]
        ),
        help="A manifest's own name for a column, as in caption=description; or dates=day-first. Repeatable.",
    ),
    click.option(
        "--encoding",
        metavar="NAME",
        is_eager=True,
        expose_value=False,
        callback=lambda context, option, name: context.meta.update(
            encoding=[("encoding", name)] * bool(name)
        ),
        help="The encoding of captions and manifests that are not UTF-8, such as cp1250 or mac-roman, "
        "or auto. The workspace remembers it for each source.",
    ),
)
no_learn_option = click.option(
    "--learn/--no-learn", default=True, help="Learn afresh, or annotate new photos with the model as it is."
)
recognition_option = click.option(
    "--recognition/--no-recognition", default=True, help="Name known people whom no caption names."
)
author_option = click.option(
    "--author", default=getpass.getuser, help="Who corrects.  [default: your login name]"
)

learning_options = together(
    click.option(
        "--method", type=click.Choice(METHODS), default=METHODS[0], show_default=True, help="The model."
    ),
    click.option(
        "--cues",
        default=",".join(CUES),
        show_default=True,
        callback=lambda context, option, text: tuple(cue.strip() for cue in text.split(",")),
        help="What to learn from: face, pose or both.",
    ),
    click.option("--min-name-count", type=POSITIVE, default=1, help="Ignore rarer names. The paper's is 3."),
    click.option("--min-verb-count", type=POSITIVE, default=1, help="Ignore rarer verbs. The paper's is 20."),
    subset_option,
    recognition_option,
)
cluster_options = together(
    click.option(
        "--workers", type=POSITIVE, help="Local Dask workers, as far as memory allows.  [default: one a core]"
    ),
    click.option(
        "--scheduler", metavar="ADDRESS", help="Use this Dask scheduler instead of a local cluster."
    ),
)
