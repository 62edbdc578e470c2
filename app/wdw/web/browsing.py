"""The pages that list photos, people, verbs, topics and skipped files."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from wdw.web import figures
from wdw.web.figures import Figure, with_figures
from wdw.web.rendering import Paging, page
from wdw.web.state import catalog_of, state_of
from wdw.web.ticking import tickable
from wdw_core.errors import WdwError
from wdw_core.store.queries import Catalog, Filter, Selection, select
from wdw_core.store.queries import topics as topic_queries
from wdw_core.store.queries.counts import commonest, companions, skip_reasons, timeline
from wdw_core.store.queries.faces import least_sure_faces
from wdw_core.store.queries.hits import ORDERS, best_photos, portraits, skipped_files
from wdw_core.store.queries.poses import typical_poses
from wdw_core.workspace.rows import Row

_TILES, _FEW_TILES, _LISTED, _CARDS, _ROWS, _MOST_BARS = 36, 12, 8, 60, 100, 72


def _selection_of(request: Request) -> Selection:
    return select(catalog_of(request), Filter.parse(request.query_params))


def search(request: Request) -> Response:
    selection, paging = _selection_of(request), Paging(request, _TILES)
    if (order := request.query_params.get("order") or "confidence") not in ORDERS:
        raise WdwError(f"order: expected one of {', '.join(ORDERS)}")
    photos = paging.of(best_photos(selection, order, paging.limit, paging.skip))
    tiles = _tiles(selection.catalog, photos.items)
    return page(
        request, "search", selection=selection, size=selection.size(), photos=photos, tiles=tiles, order=order
    )


def people(request: Request) -> Response:
    selection, paging = _selection_of(request), Paging(request, _CARDS)
    names = paging.of(commonest(selection, "name", paging.limit, paging.skip))
    best = portraits(selection.catalog, [name for name, _ in names.items])
    drawn = with_figures(selection.catalog, list(best.values()), figures.face)
    faces = {row["name"]: face for row, face in drawn}
    return page(request, "people", selection=selection, names=names, faces=faces)


def person(request: Request) -> Response:
    catalog, log = state_of(request).catalog_and_log()
    name, paging = request.query_params.get("name", ""), Paging(request, _TILES)
    selection = select(catalog, Filter(exact_name=name))
    if not (size := selection.size()):
        raise HTTPException(404, f"Nobody in these photos is named “{name}”.")
    tiles = _tiles(selection.catalog, best_photos(selection, "confidence", _FEW_TILES))
    least_sure = paging.of(least_sure_faces(catalog, name, paging.limit, paging.skip))
    return page(
        request,
        "person",
        name=name,
        size=size,
        faces=[(row, figures.face(tile.frame, row)) for row, tile in tiles],
        verbs=commonest(selection, "verb", _LISTED),
        pictured_with=companions(selection.catalog, name, "with", _LISTED),
        captioned_with=companions(selection.catalog, name, "captioned_with", _LISTED),
        periods=periods(timeline(selection)),
        tiles=tiles,
        least_sure=least_sure,
        to_check=tickable(catalog, log, least_sure.items),
    )


def verbs(request: Request) -> Response:
    paging = Paging(request, _ROWS)
    found = commonest(select(catalog_of(request), Filter()), "verb", paging.limit, paging.skip)
    return page(request, "verbs", verbs=paging.of(found))


def verb(request: Request) -> Response:
    typed, catalog = request.query_params.get("verb", ""), catalog_of(request)
    selection = select(catalog, Filter(verb=typed))
    if not (size := selection.size()):
        raise HTTPException(404, f"Nobody in these photos is said to “{typed}”.")
    classes = selection.meaning.terms[0].values
    return page(
        request,
        "verb",
        verb=typed,
        size=size,
        synonyms=sorted(word for word, kind in catalog.verbs.items() if kind in classes and word != typed),
        poses=[(pose, figures.upper_body(pose.frame, pose.example)) for pose in typical_poses(selection)],
        names=commonest(selection, "name", _LISTED),
        tiles=_tiles(catalog, best_photos(selection, "confidence", _FEW_TILES)),
    )


def topics(request: Request) -> Response:
    catalog = catalog_of(request)
    found = topic_queries.topics(catalog) if catalog.has_topics else None
    return page(request, "topics", topics=found, workspace=catalog.workspace.root, size=figures.SMALL)


def skipped(request: Request) -> Response:
    catalog, paging = catalog_of(request), Paging(request, _ROWS)
    reason = request.query_params.get("reason")
    files = paging.of(skipped_files(catalog, reason, paging.limit, paging.skip))
    return page(request, "skipped", reasons=skip_reasons(catalog), reason=reason, files=files)


def _tiles(catalog: Catalog, photos: Sequence[list[Row]]) -> list[tuple[Row, Figure]]:
    firsts = [persons[0] | {"persons": persons} for persons in photos]
    return with_figures(catalog, firsts, figures.tile)


def periods(by_month: dict[str, int]) -> list[tuple[str, int]]:
    """Returns a timeline's bars: one for every month, empty ones too, or every year if those are too many."""
    if not by_month:
        return []
    months = np.array(list(by_month), "datetime64[M]")
    steps = np.arange(months.min(), months.max() + 1)
    if len(steps) > _MOST_BARS:
        steps = np.unique(steps.astype("datetime64[Y]"))
    counts: Counter[str] = Counter()
    for month, persons in by_month.items():
        counts[month[: len(str(steps[0]))]] += persons
    return [(str(step), counts[str(step)]) for step in steps]
