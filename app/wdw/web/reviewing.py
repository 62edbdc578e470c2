"""The queue of doubtful links, the corrections that are posted, and their history."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import parse_qs, parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from wdw.web import figures
from wdw.web.browsing import with_figures
from wdw.web.figures import Figure
from wdw.web.photos import document_view, stale_notice
from wdw.web.rendering import Paging, address, number_in, page
from wdw.web.staleness import FaceAsShown, staleness
from wdw.web.state import GalleryState, catalog_of, state_of
from wdw_core.corrections import log as corrections
from wdw_core.corrections.log import Action, Correction
from wdw_core.errors import WdwError
from wdw_core.store.queries import Catalog, Filter, select
from wdw_core.store.queries.hits import documents_of, least_certain, surest_faces
from wdw_core.store.review import apply as correcting
from wdw_core.workspace.rows import BOX, Row, box_of

_RECENT, _A_PAGE, _REFERENCES = 3, 50, 6
_OWN_PATH = re.compile(r"/([a-z]+(/[0-9a-f]+)?)?")


@dataclass(frozen=True)
class LogLine:
    correction: Correction
    face: Figure | None
    is_in_force: bool


def review(request: Request) -> Response:
    catalog, log = state_of(request).catalog_and_log()
    parameters = request.query_params
    skip = number_in(request, "skip")
    selection = select(catalog, Filter.parse(parameters))
    place, waiting = least_certain(selection, skip)
    if "photo" in parameters:  # A face stays up after a change of its verb, and after a stale decision.
        place = {"photo_id": parameters["photo"], "document_id": parameters.get("document")}
        place["person"] = number_in(request, "person")
    standing = corrections.in_force(log)
    recent = _log_lines(catalog, standing[::-1][:_RECENT], standing)
    context = {"selection": selection, "skip": skip, "waiting": waiting, "recent": recent}
    if place is None:
        return page(request, "reviewed", 200, **context)
    document = document_view(state_of(request), catalog, log, place["photo_id"], place["document_id"])
    row = next((row for row in document.persons if row["person"] == place["person"]), document.persons[0])
    theirs = select(catalog, Filter(exact_name=row["name"] or []))
    elsewhere = surest_faces(theirs, _REFERENCES + 1)
    elsewhere = [other for other in elsewhere if other["photo_id"] != row["photo_id"]][:_REFERENCES]
    references = with_figures(catalog, elsewhere, figures.face)
    stale = stale_notice(request, log, document)
    return page(request, "review", 200, view=document, row=row, references=references, stale=stale, **context)


def history(request: Request) -> Response:
    catalog, paging = catalog_of(request), Paging(request, _A_PAGE)
    log = corrections.history(catalog.workspace)
    listed = log[::-1][paging.skip : paging.skip + paging.limit]
    return page(request, "history", entries=paging.of(_log_lines(catalog, listed, corrections.in_force(log))))


async def correct(request: Request) -> Response:
    form = dict(parse_qsl((await request.body()).decode(errors="replace")))
    return RedirectResponse(await run_in_threadpool(_decide, state_of(request), form), 303)


def _decide(state: GalleryState, form: dict[str, str]) -> str:
    """Stores the form's correction, unless its face has changed since it was shown. Returns where to go."""
    if form.get("action") not in list(Action):
        raise WdwError(f"The action is one of {', '.join(Action)}.")
    name, verb, into, undoes = (
        " ".join(form.get(key, "").split()) or None for key in ("name", "verb", "into", "undoes")
    )
    change = Correction(Action(form["action"]), name=name, verb=verb, into=into, undoes=undoes)
    shown = FaceAsShown.parse(form["seen"]) if "seen" in form else None  # A script posts without a page.
    with state.opened.storage.publishing:
        catalog, log = state.catalog_and_log()
        workspace = catalog.workspace
        if "photo_id" in form:
            row, persons = _face(catalog, form, shown)
            if change.action != Action.MERGE:
                change = replace(change, photo_id=row["photo_id"], box=box_of(row))
            if shown and change.action == Action.NAME:
                shown = replace(shown, given_name=correcting.settled(workspace, [change])[0].name or "")
            if shown and staleness(workspace, log, shown, row, persons):
                return _address_to_ask_again(form, row, shown)
        if change.undoes and (undo := next((entry for entry in log if entry.undoes == change.undoes), None)):
            raise WdwError(f"{undo.author} has already undone this correction. Go back to carry on.")
        correction = correcting.correct(workspace, [change], state.author)[0]
    return _address_after(form, correction)


def _face(catalog: Catalog, form: dict[str, str], shown: FaceAsShown | None) -> tuple[Row, list[Row]]:
    """Returns the form's face and the persons of its document. The document that was shown comes first."""
    documents = documents_of(catalog, form["photo_id"])
    for persons in (documents.get(shown.document_id, []) if shown else [], *documents.values()):
        for row in persons:
            # A face is named by its box, as a run since the page was made may have numbered the persons anew.
            if ",".join(map(str, box_of(row))) == form.get("box"):
                return row, persons
    raise WdwError("This face is no longer in the result. Go back and load the page again.")


def _origin_of(form: dict[str, str]) -> tuple[str, dict[str, list[str]]]:
    """Returns the path and the parameters of the page that the form leads back to."""
    path, _, query = form.get("back", "").partition("?")
    parameters = {key: values for key, values in parse_qs(query).items() if key != "stale"}
    return path if _OWN_PATH.fullmatch(path) else "/history", parameters


def _address_to_ask_again(form: dict[str, str], row: Row, shown: FaceAsShown) -> str:
    path, parameters = _origin_of(form)
    face = {"document": row["document_id"], "person": row["person"], "stale": shown}
    if path == "/review":
        return address(path, **parameters | face | {"photo": row["photo_id"]})
    return address(f"/photo/{row['photo_id']}", **face) + "#stale"


def _address_after(form: dict[str, str], correction: Correction) -> str:
    path, parameters = _origin_of(form)
    if correction.action == Action.MERGE and path == "/person":
        parameters["name"] = [str(correction.into)]
    if correction.action != Action.UNDO:
        parameters["done"] = [correction.correction_id]
    elif path == "/person":  # The name may have gone with the merge.
        path, parameters = "/history", {}
    return address(path, **parameters)


def _log_lines(
    catalog: Catalog, listed: Sequence[Correction], standing: Sequence[Correction]
) -> list[LogLine]:
    places = [vars(entry) | dict(zip(BOX, entry.box, strict=True)) for entry in listed if entry.box]
    faces = {row["correction_id"]: face for row, face in with_figures(catalog, places, figures.face)}
    in_force = {entry.correction_id for entry in standing}
    return [
        LogLine(entry, faces.get(entry.correction_id), entry.correction_id in in_force) for entry in listed
    ]
