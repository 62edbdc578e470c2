"""Stores a posted correction, and says which page comes next."""

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import parse_qs

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response

from wdw.web.rendering import address, go_to
from wdw.web.staleness import ChangeFinder, FaceAsShown
from wdw.web.state import GalleryState, state_of
from wdw_core.corrections import log as corrections
from wdw_core.corrections.log import Action, Correction
from wdw_core.errors import WdwError
from wdw_core.store.queries import Catalog, Filter, select
from wdw_core.store.queries.hits import annotations_by_photo, documents_of
from wdw_core.store.review import apply as correcting
from wdw_core.store.review.splitting import split_by_spelling
from wdw_core.store.review.typed_words import TypedWords
from wdw_core.workspace.rows import Row, box_of, overlapping

MOST_FORM_BYTES = 64_000
NO_NAME = "Type a name."
_OWN_PATH = re.compile(r"/([a-z]+(/[0-9a-f]+)?)?")


async def correct(request: Request) -> Response:
    request.state.form = QueryParams(await request.body())
    form = {key: value for key, value in request.state.form.items() if value}
    return go_to(request, await run_in_threadpool(_decide, state_of(request), form))


def _decide(state: GalleryState, form: dict[str, str]) -> str:
    """Stores the form's correction, unless its face has changed since it was shown. Returns where to go."""
    if form.get("action") not in list(Action):
        raise WdwError(f"The action is one of {', '.join(Action)}.")
    name, verb, into, undoes = (
        " ".join(form.get(key, "").split()) or None for key in ("name", "verb", "into", "undoes")
    )
    change = Correction(Action(form["action"]), name=name, verb=verb, into=into, undoes=undoes)
    if (change.action == Action.NAME and not name) or (change.action == Action.MERGE and not into):
        raise WdwError(NO_NAME)
    shown = FaceAsShown.parse(form["seen"]) if "seen" in form else None  # A script posts without a page.
    with state.opened.storage.publishing:
        catalog, log = state.catalog_and_log()
        workspace, words = catalog.workspace, TypedWords(catalog.workspace)
        if "photo_id" in form:
            row, persons = _face(catalog, form, shown)
            if change.action not in (Action.MERGE, Action.SPLIT):
                change = replace(change, photo_id=row["photo_id"], box=box_of(row))
            if shown and change.action == Action.NAME:
                shown = replace(
                    shown, given_name=correcting.settled(workspace, [change], words)[0].name or ""
                )
            if shown and ChangeFinder(workspace, log).staleness(shown, row, persons):
                return _address_to_ask_again(form, row, shown)
        changes = _undos(log, change, "whole_batch" in form) if change.action == Action.UNDO else [change]
        if change.action == Action.SPLIT:
            changes = [split_by_spelling(workspace, into or "", name)]
        correction = correcting.correct(workspace, changes, state.author, words)[0]
    back = form.get("back", "")
    if undone := next((entry for entry in log if entry.correction_id == undoes), None):
        back = _back_from_undo(state.catalog, back, undone)
    return address_after(state.catalog, back, correction)


def _back_from_undo(catalog: Catalog, back: str, undone: Correction) -> str:
    path, parameters = _origin_of(back)
    if path == "/person" and undone.action == Action.MERGE:  # The page was that of the merged name.
        return "/history"
    if path == "/review" and undone.photo_id and undone.box:  # The face comes up to be decided again.
        rows = annotations_by_photo(catalog, [undone.photo_id])[undone.photo_id]
        if (face := overlapping(undone.box, [box_of(row) for row in rows])) is not None:
            return address(path, **parameters | {"photo": undone.photo_id, "person": rows[face]["person"]})
    return back


def _undos(log: Sequence[Correction], undo: Correction, whole_batch: bool) -> list[Correction]:
    """Returns this undo or, for the `whole_batch`, one for each correction of its batch that is in force."""
    if whole_batch and (batch := corrections.batches_in_force(log).get(undo.undoes or "")):
        return [Correction(Action.UNDO, undoes=entry.correction_id) for entry in batch]
    if undo.undoes and (earlier := next((entry for entry in log if entry.undoes == undo.undoes), None)):
        raise WdwError(f"{earlier.author} has already undone this correction.")
    return [undo]


def _face(catalog: Catalog, form: dict[str, str], shown: FaceAsShown | None) -> tuple[Row, list[Row]]:
    """Returns the form's face and the persons of its document. The document that was shown comes first."""
    documents = documents_of(catalog, form["photo_id"])
    for persons in (documents.get(shown.document_id, []) if shown else [], *documents.values()):
        for row in persons:
            # A face is named by its box, as a run since the page was made may have numbered the persons anew.
            if ",".join(map(str, box_of(row))) == form.get("box"):
                return row, persons
    raise WdwError("This face is no longer in the result. Load the page again.")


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
