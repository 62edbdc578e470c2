"""The pages that list photos, verbs, topics and skipped files."""

from collections.abc import Sequence

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from wdw.web import figures
from wdw.web.figures import Figure, with_figures
from wdw.web.filters import mistakes_in
from wdw.web.rendering import Paging, list_length, page
from wdw.web.state import catalog_of
from wdw_core.errors import WdwError
from wdw_core.store.queries import Catalog, Filter, Selection, overviews, select
from wdw_core.store.queries.hits import ORDERS, best_photos
from wdw_core.store.queries.overviews import commonest_people, commonest_verbs, extent
from wdw_core.store.queries.poses import typical_poses
from wdw_core.store.queries.skips import skip_reasons, skipped_files
from wdw_core.workspace.rows import Row

TILES, FEW_TILES = 36, 12
_ROWS, _MOSAIC = 100, 6


def selection_of(request: Request) -> Selection:
    return select(catalog_of(request), Filter.parse(request.query_params))


def search(request: Request) -> Response:
    if (order := request.query_params.get("order") or "confidence") not in ORDERS:
        raise WdwError(f"order: expected one of {', '.join(ORDERS)}")
    try:
        selection = selection_of(request)
    except WdwError:
        if mistakes := mistakes_in(catalog_of(request), request.query_params):
            return page(request, "search_form", 400, mistakes=mistakes, selection=None, order=order)
        raise
    paging = Paging(request, TILES)
    photos = paging.of(best_photos(selection, order, paging.limit, paging.skip))
    tiles = tiles_of(selection.catalog, photos.items)
    return page(
        request,
        "search",
        selection=selection,
        mistakes={},
        size=extent(selection.listed(order)),
        photos=photos,
        tiles=tiles,
        order=order,
    )


def verbs(request: Request) -> Response:
    paging = Paging(request, _ROWS)
    everybody = select(catalog_of(request), Filter())
    said = commonest_verbs(everybody, paging.limit, paging.skip)
    seen, has_vectors = commonest_verbs(everybody, key="action"), everybody.catalog.has_vectors
    return page(request, "verbs", verbs=paging.of(said), actions=seen, has_vectors=has_vectors)


def verb(request: Request) -> Response:
    """The page of a caption's verb or, with the parameter `action`, of what people are seen doing."""
    key = "action" if "action" in request.query_params else "verb"
    typed, catalog = request.query_params.get(key, ""), catalog_of(request)
    selection = select(catalog, Filter(action=typed) if key == "action" else Filter(verb=typed))
    if not (size := extent(selection)).publications:
        how = "seen" if key == "action" else "said"
        raise HTTPException(404, f"Nobody in these photos is {how} to “{typed}”.")
    classes, rows = selection.meaning.terms[0].values, list_length(request)
    return page(
        request,
        "verb",
        verb=typed,
        doing={key: typed},
        size=size,
        synonyms=sorted(word for word, kind in catalog.verbs.items() if kind in classes and word != typed),
        poses=[(pose, figures.upper_body(pose.frame, pose.example)) for pose in typical_poses(selection)],
        rows=rows,
        names=commonest_people(selection, rows + 1),
        tiles=tiles_of(catalog, best_photos(selection, "confidence", FEW_TILES)),
    )


def topics(request: Request) -> Response:
    catalog, rows = catalog_of(request), list_length(request)
    found = overviews.topics(catalog, rows + 1, _MOSAIC) if catalog.has_topics else None
    return page(
        request, "topics", topics=found, rows=rows, workspace=catalog.workspace.root, size=figures.SMALL
    )


def skipped(request: Request) -> Response:
    catalog, paging = catalog_of(request), Paging(request, _ROWS)
    reason = request.query_params.get("reason")
    files = paging.of(skipped_files(catalog, reason, paging.limit, paging.skip))
    return page(request, "skipped", reasons=skip_reasons(catalog), reason=reason, files=files)


def tiles_of(catalog: Catalog, photos: Sequence[list[Row]]) -> list[tuple[Row, Figure]]:
    firsts = [persons[0] | {"persons": persons} for persons in photos]
    return with_figures(catalog, firsts, figures.tile)
