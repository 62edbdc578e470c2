"""The queue of doubtful links, the corrections that are posted, and their history."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from wdw_app.web import figures
from wdw_app.web.browsing import drawn
from wdw_app.web.figures import Figure
from wdw_app.web.photos import shown
from wdw_app.web.rendering import Paging, address, number_in, page
from wdw_app.web.site import Site, catalog_of, site_of
from wdw_core.errors import WdwError
from wdw_core.store import correcting, corrections
from wdw_core.store.corrections import Action, Change, Correction
from wdw_core.store.queries import Catalog, Filter, select
from wdw_core.store.queries.hits import least_certain, surest_faces
from wdw_core.store.queries.photos import documents_of
from wdw_core.store.rows import BOX, box_of

_RECENT, _A_PAGE, _REFERENCES = 3, 50, 6
_OWN_PATH = re.compile(r"/([a-z]+(/[0-9a-f]+)?)?")


@dataclass(frozen=True)
class Entry:
    correction: Correction
    face: Figure | None
    is_in_force: bool


def review(request: Request) -> Response:
    edition, parameters = site_of(request).edition, request.query_params
    catalog, skip = edition.catalog, number_in(request, "skip")
    selection = select(catalog, Filter.parse(parameters))
    place, waiting = least_certain(selection, skip)
    if "photo" in parameters:  # A face whose verb was changed stays up, for its name to be judged too.
        place = {"photo_id": parameters["photo"], "document_id": parameters.get("document")}
        place["person"] = number_in(request, "person")
    standing = corrections.in_force(corrections.history(catalog.workspace))
    recent = _entries(catalog, standing[::-1][:_RECENT], standing)
    context = {"selection": selection, "skip": skip, "waiting": waiting, "recent": recent}
    if place is None:
        return page(request, "reviewed", 200, **context)
    document = shown(edition, place["photo_id"], place["document_id"])
    row = next((row for row in document.persons if row["person"] == place["person"]), document.persons[0])
    elsewhere = (
        surest_faces(select(catalog, Filter(exact_name=row["name"])), _REFERENCES + 1) if row["name"] else []
    )
    elsewhere = [other for other in elsewhere if other["photo_id"] != row["photo_id"]][:_REFERENCES]
    references = drawn(catalog, elsewhere, figures.face)
    return page(request, "review", 200, shown=document, row=row, references=references, **context)


def history(request: Request) -> Response:
    catalog, paging = catalog_of(request), Paging(request, _A_PAGE)
    log = corrections.history(catalog.workspace)
    listed = log[::-1][paging.skip : paging.skip + paging.limit]
    return page(request, "history", entries=paging.of(_entries(catalog, listed, corrections.in_force(log))))


async def correct(request: Request) -> Response:
    form = dict(parse_qsl((await request.body()).decode(errors="replace")))
    correction = await run_in_threadpool(_store, site_of(request), form)
    path, _, query = form.get("back", "/history").partition("?")
    parameters = dict(parse_qsl(query))
    if correction.action == Action.MERGE and path == "/person":
        parameters["name"] = str(correction.into)
    if correction.action != Action.UNDO:
        parameters["done"] = correction.correction_id
    elif path == "/person":  # The name may have gone with the merge.
        path, parameters = "/history", {}
    return RedirectResponse(address(path if _OWN_PATH.fullmatch(path) else "/history", **parameters), 303)


def _store(site: Site, form: dict[str, str]) -> Correction:
    catalog = site.edition.catalog
    if form.get("action") not in list(Action):
        raise WdwError(f"The action is one of {', '.join(Action)}.")
    box = None
    if photo_id := form.get("photo_id"):
        # A face is named by its box, as a run since the page was made may have numbered the persons anew.
        boxes = (box_of(row) for rows in documents_of(catalog, photo_id).values() for row in rows)
        if not (box := next((box for box in boxes if ",".join(map(str, box)) == form.get("box")), None)):
            raise WdwError("This face is no longer in the result. Go back and load the page again.")
    texts: dict[str, Any] = {
        key: " ".join(form.get(key, "").split()) or None for key in ("name", "verb", "into", "undoes")
    }
    change = Change(Action(form["action"]), photo_id, box, **texts)
    return correcting.correct(catalog.workspace, [change], site.author)[0]


def _entries(catalog: Catalog, listed: Sequence[Correction], standing: Sequence[Correction]) -> list[Entry]:
    places = [vars(entry) | dict(zip(BOX, entry.box, strict=True)) for entry in listed if entry.box]
    faces = {row["correction_id"]: face for row, face in drawn(catalog, places, figures.face)}
    in_force = {entry.correction_id for entry in standing}
    return [Entry(entry, faces.get(entry.correction_id), entry.correction_id in in_force) for entry in listed]
