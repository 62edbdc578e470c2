"""The list of people, one person's page, and the question of who is meant by a name that several have."""

from collections import Counter

import numpy as np
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from wdw.web import figures
from wdw.web.browsing import FEW_TILES, TILES, selection_of, tiles_of
from wdw.web.figures import Figure, with_figures
from wdw.web.rendering import Paging, address, list_length, page
from wdw.web.state import catalog_of, state_of
from wdw.web.ticking import tickable
from wdw_core.store.queries import Catalog, Filter, select
from wdw_core.store.queries.faces import least_sure_faces
from wdw_core.store.queries.hits import best_photos, portraits
from wdw_core.store.queries.overviews import (
    commonest_people,
    commonest_verbs,
    companions,
    spellings,
    timeline,
)
from wdw_core.store.queries.roster import roster_details
from wdw_core.store.review.queue import following_merges
from wdw_core.store.review.typed_words import AmbiguousNameError
from wdw_core.text.named import Named

_CARDS, _MOST_BARS = 60, 36


def people(request: Request) -> Response:
    selection, paging = selection_of(request), Paging(request, _CARDS)
    listed = paging.of(commonest_people(selection, paging.limit, paging.skip))
    faces = _portraits(selection.catalog, [person for person, _ in listed.items])
    return page(request, "people", selection=selection, people=listed, faces=faces)


def person(request: Request) -> Response:
    catalog, log = state_of(request).catalog_and_log()
    name, name_id = (request.query_params.get(key, "") for key in ("name", "id"))
    selection = select(catalog, Filter(name_id=name_id) if name_id else Filter(exact_name=name))
    found = commonest_people(selection)
    if len(found) > 1:
        return _which(request, f"{len(found)} people are called {name}.", [one for one, _ in found])
    if not found:
        return _merged_person(catalog, name, name_id)
    [(named, size)], paging = found, Paging(request, TILES)
    if not name_id:
        return RedirectResponse(address("/person", id=named.name_id), 303)
    tiles = tiles_of(catalog, best_photos(selection, "confidence", FEW_TILES))
    least_sure = paging.of(least_sure_faces(catalog, named.name_id, paging.limit, paging.skip))
    namesakes = commonest_people(select(catalog, Filter(exact_name=named.name))) if named.has_namesake else []
    rows = list_length(request)
    return page(
        request,
        "person",
        person=named,
        size=size,
        details=roster_details(catalog, named.name_id),
        namesakes=[other for other, _ in namesakes if other != named],
        spellings=spellings(catalog, named.name_id),
        rows=rows,
        faces=[(row, figures.face(tile.frame, row)) for row, tile in tiles],
        verbs=commonest_verbs(selection, rows + 1),
        pictured_with=companions(catalog, named.name_id, "with", rows + 1),
        captioned_with=companions(catalog, named.name_id, "captioned_with", rows + 1),
        periods=periods(timeline(selection)),
        tiles=tiles,
        least_sure=least_sure,
        to_check=tickable(catalog, log, least_sure.items),
    )


def ask_which(request: Request, error: Exception) -> Response:
    """Shows the people whom a posted name may mean, each with the same form filled in for them."""
    assert isinstance(error, AmbiguousNameError)
    form: QueryParams = request.state.form
    asked = "into" if " ".join(form.get("into", "").split()) == error.typed else "name"
    message = f"Nothing is saved yet. “{error.typed}” may be any of {len(error.people):,} people."
    message += f" These are the first {_CARDS}." * (len(error.people) > _CARDS)
    return _which(request, message, error.people[:_CARDS], 400, form, asked)


def _which(
    request: Request,
    message: str,
    choices: list[Named],
    status: int = 200,
    form: QueryParams | None = None,
    asked: str = "",
) -> Response:
    catalog, fields = catalog_of(request), form.multi_items() if form else []
    counts = dict(commonest_people(select(catalog, Filter(name_id=[one.name_id for one in choices]))))
    listed, faces = [(one, counts.get(one, 0)) for one in choices], _portraits(catalog, choices)
    return page(
        request, "which", status, message=message, people=listed, faces=faces, fields=fields, asked=asked
    )


def _merged_person(catalog: Catalog, name: str, name_id: str) -> Response:
    """The address of somebody who has been merged leads to whom they became."""
    if (final := following_merges(catalog, Filter(name_id=name_id)).name_id) != name_id:
        return RedirectResponse(address("/person", id=final), 303)
    raise HTTPException(404, f"Nobody in these photos {f'is named “{name}”' if name else 'has this id'}.")


def _portraits(catalog: Catalog, listed: list[Named]) -> dict[str, Figure]:
    best = portraits(catalog, [person.name_id for person in listed])
    return {row["name_id"]: face for row, face in with_figures(catalog, list(best.values()), figures.face)}


def periods(by_month: dict[str, int]) -> list[tuple[str, int]]:
    """Returns a timeline's bars: one for every month, empty ones too, or every year if those are too many."""
    if not by_month:
        return []
    months = np.array(list(by_month), "datetime64[M]")
    steps = np.arange(months.min(), months.max() + 1)
    if len(steps) > _MOST_BARS:
        steps = np.unique(steps.astype("datetime64[Y]"))
    counts: Counter[str] = Counter()
    for month, publications in by_month.items():
        counts[month[: len(str(steps[0]))]] += publications
    return [(str(step), counts[str(step)]) for step in steps]
