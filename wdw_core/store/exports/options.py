"""The formats, and the options that only one of them takes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from wdw_core.errors import WdwError

FORMATS = ("csv", "jsonl", "coco", "xmp", "dataset")
CROPS = ("face", "body")
LONG_NAME, SHORT_NAME = SIDECAR_NAMES = ("photo.jpg.xmp", "photo.xmp")
_SPLIT_NAMES = {2: ("train", "test"), 3: ("train", "validation", "test")}
_LARGEST_SIZE, _LARGEST_MARGIN = 4096, 10


@dataclass(frozen=True)
class DatasetOptions:
    crop: str = "face"
    size: int | None = None
    """The side of square crops. Without it, a crop keeps its shape and its pixels."""
    margin: float | None = None
    named_only: bool = False
    vectors: bool = False
    splits: str | Sequence[float] | None = None
    people_apart: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if self.crop not in CROPS:
            raise WdwError(f"The crop is 'face' or 'body', not {self.crop!r}.")
        if self.size is not None and not (isinstance(self.size, Integral) and 0 < self.size <= _LARGEST_SIZE):
            raise WdwError(
                f"The size is a whole number of pixels from 1 to {_LARGEST_SIZE}, not {self.size!r}."
            )
        if self.margin is not None and not (
            isinstance(self.margin, Real) and 0 <= self.margin <= _LARGEST_MARGIN
        ):
            raise WdwError(
                f"The margin is a share of the face's size from 0 to {_LARGEST_MARGIN}, such as 0.3, "
                f"not {self.margin!r}."
            )
        if not isinstance(self.seed, Integral):
            raise WdwError(f"The seed is a whole number, not {self.seed!r}.")
        if not self.shares and (self.people_apart or self.seed):
            raise WdwError("A seed, and keeping people apart, need splits, such as 80,10,10.")

    @property
    def shares(self) -> dict[str, float]:
        """Each split's share of the whole. It is empty if there are no splits."""
        if self.splits is None:
            return {}
        try:
            parts = [
                float(part)
                for part in (self.splits.split(",") if isinstance(self.splits, str) else self.splits)
            ]
        except (TypeError, ValueError):
            parts = []
        if len(parts) not in _SPLIT_NAMES or min(parts) < 0 or not 0 < sum(parts) < math.inf:
            raise WdwError(
                "The splits are the shares of train and test, such as 80,20, or of train, validation and "
                f"test, such as 80,10,10; not {self.splits!r}."
            )
        named = zip(_SPLIT_NAMES[len(parts)], parts, strict=True)
        return {name: part / sum(parts) for name, part in named if part}


@dataclass(frozen=True)
class XmpOptions:
    sidecar_name: str = LONG_NAME
    list_changed: Path | None = None

    def __post_init__(self) -> None:
        if self.sidecar_name not in SIDECAR_NAMES:
            raise WdwError(f"The sidecar name is {LONG_NAME!r} or {SHORT_NAME!r}, not {self.sidecar_name!r}.")


FORMAT_OF_OPTION = {field.name: "dataset" for field in fields(DatasetOptions)}
FORMAT_OF_OPTION |= {field.name: "xmp" for field in fields(XmpOptions)}


def given_options(format: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are set. Refuses an unknown format, and the options of another."""
    if format not in FORMATS:
        raise WdwError(f"The format is one of {', '.join(FORMATS)}, not {format!r}.")
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    for name in given:
        if FORMAT_OF_OPTION[name] != format:
            typed = name.replace("_", "-")
            raise WdwError(f"The option {typed} is for the format {FORMAT_OF_OPTION[name]}, not {format}.")
    return given
