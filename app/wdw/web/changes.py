"""What the last run changed, or what has changed since a snapshot."""

from dataclasses import dataclass
from typing import Any

import pyarrow.compute as pc
from starlette.requests import Request
from starlette.responses import Response

from wdw.web import figures
from wdw.web.figures import Figure
from wdw.web.rendering import Paged, Paging, page
from wdw.web.state import catalog_of, state_of
from wdw_core.learning.changes import tally
from wdw_core.store.queries import Catalog
from wdw_core.store.queries.hits import portraits
from wdw_core.workspace import schemas
from wdw_core.workspace.rows import BOX, Row

_OF_EACH_KIND, _A_PAGE = 12, 60


@dataclass(frozen=True)
class Section:
    change: str
    size: int
    rows: Paged[tuple[Row, Figure | None]]


def changes(request: Request) -> Response:
    opened, catalog = state_of(request).opened, catalog_of(request)
    since, only = request.query_params.get("from") or None, request.query_params.get("change")
    is_recorded = bool(since) or catalog.result.changes.path.exists()
    table = opened.changes(since, None) if is_recorded else schemas.CHANGES.empty_table()
    counts, paging, sections = tally(table), Paging(request, _A_PAGE if only else _OF_EACH_KIND), []
    for change in (change for change in counts if only in (None, change)):
        rows = table.filter(pc.field("change") == change).slice(paging.skip, paging.limit).to_pylist()
        sections.append(Section(change, counts[change], paging.of(_illustrated(catalog, rows))))
    context: dict[str, Any] = {"since": since, "only": only, "notice": opened.at(since).notice}
    context |= {"counts": counts, "is_recorded": is_recorded}
    snapshots, result_id = opened.snapshots()["name"].to_pylist(), catalog.result.summary.result_id
    return page(request, "changes", sections=sections, snapshots=snapshots, result_id=result_id, **context)


def _illustrated(catalog: Catalog, rows: list[Row]) -> list[tuple[Row, Figure | None]]:
    """A person gets their portrait. What has left the workspace gets no picture."""
    faces = portraits(catalog, [row["name_id"] for row in rows if not row["photo_id"] and row["name_id"]])
    places = [row if row["photo_id"] else faces.get(row["name_id"]) for row in rows]
    places = [None if place and place.get("change") == "removed_photo" else place for place in places]
    frames = catalog.photos.frames({place["photo_id"] for place in places if place})

    def figure_of(place: Row | None) -> Figure | None:
        if not place or not (frame := frames.get(place["photo_id"])):
            return None
        return (figures.tile if place[BOX[0]] is None else figures.face)(frame, place)

    return list(zip(rows, map(figure_of, places), strict=True))
