"""Faces with a checkbox each: what a page needs to show them, and what its form sends back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from wdw.web import figures
from wdw.web.figures import Figure
from wdw.web.staleness import DAMAGED, FaceAsShown
from wdw_core.corrections.log import Correction
from wdw_core.errors import WdwError
from wdw_core.store.queries import Catalog
from wdw_core.workspace.rows import Row, box_of

MOST_FACES = 1000
"""No page shows more, so no form sends more."""


@dataclass(frozen=True)
class Tick:
    """The value of a face's checkbox. It has the box, because a run may number the persons anew."""

    photo_id: str
    box: tuple[float, ...]
    shown: FaceAsShown

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            photo_id, box, shown = json.loads(text)
            return cls(photo_id.encode().decode(), tuple(map(float, box)), FaceAsShown.parse(shown))
        except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
            raise WdwError(DAMAGED) from None

    def __str__(self) -> str:
        return json.dumps([self.photo_id, self.box, str(self.shown)], separators=(",", ":"))


def tickable(catalog: Catalog, log: Sequence[Correction], rows: Sequence[Row]) -> list[tuple[Row, Figure]]:
    """Returns each face with its figure, and with its `Tick` under "tick"."""
    rows = [row | {"tick": Tick(row["photo_id"], box_of(row), FaceAsShown.of(row, log))} for row in rows]
    return figures.with_figures(catalog, rows, figures.face)
