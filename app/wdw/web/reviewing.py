"""The queue of doubtful links, the corrections that are posted, and their history."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import parse_qs

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from wdw.web import figures
from wdw.web.figures import Figure, with_figures
from wdw.web.photos import document_view, stale_notice
from wdw.web.rendering import Paging, address, number_in, page
from wdw.web.staleness import ChangeFinder, FaceAsShown
from wdw.web.state import GalleryState, catalog_of, state_of
from wdw_core.corrections import log as corrections
from wdw_core.corrections.log import Action, Correction
from wdw_core.errors import WdwError
from wdw_core.store.queries import Catalog, Filter, select
from wdw_core.store.queries.hits import documents_of, least_certain, surest_faces
from wdw_core.store.review import apply as correcting
from wdw_core.store.review.splitting import split_by_spelling
from wdw_core.workspace.rows import BOX, Row, box_of

_RECENT, _A_PAGE, _REFERENCES = 3, 50, 6
_OWN_PATH = re.compile(r"/([a-z]+(/[0-9a-f]+)?)?")


@dataclass(frozen=True)
class LogLine:
    correction: Correction
    face: Figure | None
    is_in_force: bool
    batch_size: int
    """How many corrections of its batch are in force."""


def review(request: Request) -> Response:
    catalog, log = state_of(request).catalog_and_log()
    parameters = request.query_params
    skip = number_in(request, "skip")
    selection = select(catalog, Filter.parse(parameters))
    place, waiting = least_certain(selection, skip)
    if "photo" in parameters:  # A face stays up after a change of its verb, and after a stale decision.
        place = {"photo_id": parameters["photo"], "document_id": parameters.get("document")}
        place["person"] = number_in(request, "person")
    recent = _log_lines(catalog, corrections.in_force(log)[::-1][:_RECENT], log)
    context = {"selection": selection, "skip": skip, "waiting": waiting, "recent": recent}
    if place is None:
        return page(request, "reviewed", 200, **context)
    document = document_view(state_of(request), catalog, log, place["photo_id"], place["document_id"])
    row = next((row for row in document.persons if row["person"] == place["person"]), document.persons[0])
    theirs = select(catalog, Filter(name_id=row["name_id"] or []))
    elsewhere = surest_faces(theirs, _REFERENCES + 1)
    elsewhere = [other for other in elsewhere if other["photo_id"] != row["photo_id"]][:_REFERENCES]
    references = with_figures(catalog, elsewhere, figures.face)
    stale = stale_notice(request, log, document)
    return page(request, "review", 200, view=document, row=row, references=references, stale=stale, **context)


def history(request: Request) -> Response:
    catalog, paging = catalog_of(request), Paging(request, _A_PAGE)
    log = corrections.history(catalog.workspace)
    listed = log[::-1][paging.skip : paging.skip + paging.limit]
    return page(request, "history", entries=paging.of(_log_lines(catalog, listed, log)))


async def correct(request: Request) -> Response:
    request.state.form = QueryParams(await request.body())
    form = {key: value for key, value in request.state.form.items() if value}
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
            if change.action not in (Action.MERGE, Action.SPLIT):
                change = replace(change, photo_id=row["photo_id"], box=box_of(row))
            if shown and change.action == Action.NAME:
                shown = replace(shown, given_name=correcting.settled(workspace, [change])[0].name or "")
            if shown and ChangeFinder(workspace, log).staleness(shown, row, persons):
                return _address_to_ask_again(form, row, shown)
        changes = _undos(log, change, "whole_batch" in form) if change.action == Action.UNDO else [change]
        if change.action == Action.SPLIT:
            changes = [split_by_spelling(workspace, into or "", name)]
        correction = correcting.correct(workspace, changes, state.author)[0]
    is_of_merge = any(entry.action == Action.MERGE and entry.correction_id == undoes for entry in log)
    back = form.get("back", "")
    if is_of_merge and _origin_of(back)[0] == "/person":  # The page was that of the merged name.
        back = "/history"
    return address_after(state.catalog, back, correction)


def _undos(log: Sequence[Correction], undo: Correction, whole_batch: bool) -> list[Correction]:
    """Returns this undo or, for the `whole_batch`, one for each correction of its batch that is in force."""
    if whole_batch and (batch := corrections.batches_in_force(log).get(undo.undoes or "")):
        return [Correction(Action.UNDO, undoes=entry.correction_id) for entry in batch]
    if undo.undoes and (earlier := next((entry for entry in log if entry.undoes == undo.undoes), None)):
        raise WdwError(f"{earlier.author} has already undone this correction. Go back to carry on.")
    return [undo]


def _face(catalog: Catalog, form: dict[str, str], shown: FaceAsShown | None) -> tuple[Row, list[Row]]:
    """Returns the form's face and the persons of its document. The document that was shown comes first."""
    documents = documents_of(catalog, form["photo_id"])
    for persons in (documents.get(shown.document_id, []) if shown else [], *documents.values()):
        for row in persons:
            # A face is named by its box, as a run since the page was made may have numbered the persons anew.
            if ",".join(map(str, box_of(row))) == form.get("box"):
                return row, persons
    raise WdwError("This face is no longer in the result. Go back and load the page again.")


def _origin_of(back: str) -> tuple[str, dict[str, list[str]]]:
    """Returns the path and the parameters of the page that a form leads back to."""
    path, _, query = back.partition("?")
    parameters = {key: values for key, values in parse_qs(query).items() if key != "stale"}
    return path if _OWN_PATH.fullmatch(path) else "/history", parameters


def _address_to_ask_again(form: dict[str, str], row: Row, shown: FaceAsShown) -> str:
    path, parameters = _origin_of(form.get("back", ""))
    face = {"document": row["document_id"], "person": row["person"], "stale": shown}
    if path == "/review":
        return address(path, **parameters | face | {"photo": row["photo_id"]})
    return address(f"/photo/{row['photo_id']}", **face) + "#stale"


def address_after(catalog: Catalog, back: str, correction: Correction, anchor: str = "") -> str:
    """Returns the page to show once the correction is stored. `catalog` is the result that has it."""
    path, parameters = _origin_of(back)
    if correction.action == Action.MERGE and path == "/person":
        parameters = {"id": [str(correction.into_id or correction.name_id)]}
    if path == "/person":
        person = Filter(name_id=parameters.get("id"), exact_name=parameters.get("name"))
        if not select(catalog, person).size():
            path, parameters = "/history", {}
    if correction.action != Action.UNDO:
        parameters["done"] = [correction.correction_id]
    return address(path, **parameters) + (anchor if path == "/person" else "")


def _log_lines(catalog: Catalog, listed: Sequence[Correction], log: Sequence[Correction]) -> list[LogLine]:
    places = [vars(entry) | dict(zip(BOX, entry.box, strict=True)) for entry in listed if entry.box]
    faces = {row["correction_id"]: face for row, face in with_figures(catalog, places, figures.face)}
    batches, lines = corrections.batches_in_force(log), []
    for entry in listed:
        batch = batches[entry.correction_id]
        lines.append(LogLine(entry, faces.get(entry.correction_id), entry in batch, len(batch)))
    return lines
