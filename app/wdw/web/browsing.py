"""The pages that list photos, verbs, topics and skipped files."""

from collections.abc import Sequence

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from wdw.web import figures
from wdw.web.figures import Figure, with_figures
from wdw.web.rendering import Paging, page
from wdw.web.state import catalog_of
from wdw_core.errors import WdwError
from wdw_core.store.queries import Catalog, Filter, Selection, select
from wdw_core.store.queries import topics as topic_queries
from wdw_core.store.queries.hits import ORDERS, best_photos, skipped_files
from wdw_core.store.queries.overviews import commonest_people, commonest_verbs, skip_reasons
from wdw_core.store.queries.poses import typical_poses
from wdw_core.workspace.rows import Row

TILES, FEW_TILES, LISTED = 36, 12, 8
_ROWS = 100


def selection_of(request: Request) -> Selection:
    return select(catalog_of(request), Filter.parse(request.query_params))


def search(request: Request) -> Response:
    selection, paging = selection_of(request), Paging(request, TILES)
    if (order := request.query_params.get("order") or "confidence") not in ORDERS:
        raise WdwError(f"order: expected one of {', '.join(ORDERS)}")
    photos = paging.of(best_photos(selection, order, paging.limit, paging.skip))
    tiles = tiles_of(selection.catalog, photos.items)
    return page(
        request,
        "search",
        selection=selection,
        size=selection.listed(order).size(),
        photos=photos,
        tiles=tiles,
        order=order,
    )


def verbs(request: Request) -> Response:
    paging = Paging(request, _ROWS)
    everybody = select(catalog_of(request), Filter())
    said = commonest_verbs(everybody, paging.limit, paging.skip)
    return page(
        request, "verbs", verbs=paging.of(said), actions=commonest_verbs(everybody, 2 * _ROWS, key="action")
    )


def verb(request: Request) -> Response:
    """The page of a caption's verb or, with the parameter `action`, of what people are seen doing."""
    key = "action" if "action" in request.query_params else "verb"
    typed, catalog = request.query_params.get(key, ""), catalog_of(request)
    selection = select(catalog, Filter(action=typed) if key == "action" else Filter(verb=typed))
    if not (size := selection.size()):
        how = "seen" if key == "action" else "said"
        raise HTTPException(404, f"Nobody in these photos is {how} to “{typed}”.")
    classes = selection.meaning.terms[0].values
    return page(
        request,
        "verb",
        verb=typed,
        doing={key: typed},
        size=size,
        synonyms=sorted(word for word, kind in catalog.verbs.items() if kind in classes and word != typed),
        poses=[(pose, figures.upper_body(pose.frame, pose.example)) for pose in typical_poses(selection)],
        names=commonest_people(selection, LISTED),
        tiles=tiles_of(catalog, best_photos(selection, "confidence", FEW_TILES)),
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


def tiles_of(catalog: Catalog, photos: Sequence[list[Row]]) -> list[tuple[Row, Figure]]:
    firsts = [persons[0] | {"persons": persons} for persons in photos]
    return with_figures(catalog, firsts, figures.tile)
