"""Options that several commands share."""

from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import click

from wdw_core.model.options import CUES, METHODS

Command = Callable[..., Any]

workspace_option = click.option(
    "--workspace",
    type=click.Path(file_okay=False, path_type=Path),
    default="wdw-workspace",
    show_default=True,
    help="The folder that holds the tables and the model.",
)

_LEARNING_OPTIONS = (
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
)
_CLUSTER_OPTIONS = (
    click.option("--workers", type=click.IntRange(min=1), help="Local Dask workers.  [default: one a core]"),
    click.option(
        "--scheduler", metavar="ADDRESS", help="Use this Dask scheduler instead of a local cluster."
    ),
)


def _together(options: Sequence[Callable[[Command], Command]]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


learning_options = _together(_LEARNING_OPTIONS)
cluster_options = _together(_CLUSTER_OPTIONS)
