"""The log of corrections, as the history and the review show it."""

from collections.abc import Sequence
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import Response

from wdw.web import figures
from wdw.web.figures import Figure, with_figures
from wdw.web.rendering import Paging, page
from wdw.web.state import catalog_of
from wdw_core.corrections import log as corrections
from wdw_core.corrections.log import Correction
from wdw_core.store.queries import Catalog
from wdw_core.store.queries.hits import portraits
from wdw_core.workspace.rows import BOX, Row

_A_PAGE = 50


@dataclass(frozen=True)
class LogLine:
    correction: Correction
    subject: Correction | None
    """The correction itself, or the one that it undoes. `wdw forget` may have erased that one."""
    face: tuple[Row, Figure] | None
    """The corrected face or, for a merge or a split, a portrait of the person."""
    is_in_force: bool
    batch_size: int
    """How many corrections of its batch are in force."""


def history(request: Request) -> Response:
    catalog, paging = catalog_of(request), Paging(request, _A_PAGE)
    log = corrections.history(catalog.workspace)
    listed = log[::-1][paging.skip : paging.skip + paging.limit]
    return page(request, "history", entries=paging.of(log_lines(catalog, listed, log)))


def log_lines(catalog: Catalog, listed: Sequence[Correction], log: Sequence[Correction]) -> list[LogLine]:
    by_id = {entry.correction_id: entry for entry in log}
    subjects = [by_id.get(entry.undoes or entry.correction_id) for entry in listed]
    faces = _faces(catalog, list(filter(None, subjects)))
    batches, lines = corrections.batches_in_force(log), []
    for entry, subject in zip(listed, subjects, strict=True):
        batch, face = batches[entry.correction_id], faces.get(entry.undoes or entry.correction_id)
        lines.append(LogLine(entry, subject, face, entry in batch, len(batch)))
    return lines


def _faces(catalog: Catalog, said: Sequence[Correction]) -> dict[str, tuple[Row, Figure]]:
    ids = [name_id for entry in said if entry.into for name_id in (entry.name_id, entry.into_id) if name_id]
    best, places = portraits(catalog, ids) if ids else {}, []
    for entry in said:
        if entry.box:
            places.append(vars(entry) | dict(zip(BOX, entry.box, strict=True)))
        elif portrait := best.get(entry.name_id or "") or best.get(entry.into_id or ""):
            places.append(vars(entry) | portrait)
    return {row["correction_id"]: (row, face) for row, face in with_figures(catalog, places, figures.face)}
