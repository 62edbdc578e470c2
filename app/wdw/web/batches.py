"""Stores one decision on many ticked faces, as one batch of corrections."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response

from wdw.web.deciding import NO_NAME, address_after
from wdw.web.rendering import go_to, page
from wdw.web.staleness import ChangeFinder
from wdw.web.state import state_of
from wdw.web.ticking import MOST_FACES, Tick, tickable
from wdw_core.corrections.log import Action, Correction, check_texts
from wdw_core.errors import WdwError
from wdw_core.store.queries import Catalog
from wdw_core.store.queries.hits import annotations_by_photo
from wdw_core.store.review import apply as correcting
from wdw_core.store.review.splitting import new_name_id
from wdw_core.store.review.typed_words import TypedWords
from wdw_core.text.typed import is_nobody
from wdw_core.workspace.pictures import pictures_of
from wdw_core.workspace.rows import Row, box_of, overlapping

MOST_FORM_BYTES = 4000 * MOST_FACES
_ACTIONS = (Action.NAME, Action.NOT_NAME, Action.NOBODY, Action.SPLIT)


async def correct(request: Request) -> Response:
    request.state.form = QueryParams(await request.body())
    return await run_in_threadpool(_decide, request, request.state.form)


def _decide(request: Request, form: QueryParams) -> Response:
    """Stores the decision for all ticked faces. If it cannot apply to one, stores nothing and asks again."""
    state, back = state_of(request), form.get("back", "")
    ticks = list({(tick.photo_id, tick.box): tick for tick in map(Tick.parse, form.getlist("face"))}.values())
    if not 0 < len(ticks) <= MOST_FACES:
        raise WdwError(f"Tick from 1 to {MOST_FACES:,} faces.")
    with state.opened.storage.publishing:
        catalog, log = state.catalog_and_log()
        decision = _decision(catalog, form, ticks)
        rows = _checked(catalog, log, ticks, decision)
        held = [row for row in rows if row["stale"] or row["is_taken"] or row["is_doubled"]]
        if not held and len(rows) == len(ticks):
            changes = [
                Correction(
                    decision.action, row["photo_id"], box_of(row), decision.name, name_id=decision.name_id
                )
                for row in rows
            ]
            stored = correcting.correct(catalog.workspace, changes, state.author)
            return go_to(request, address_after(state.catalog, back, stored[0], "#faces"))
    return page(
        request,
        "ask_again",
        409,
        decision=decision,
        typed=form.get("name", ""),
        action=form["action"],
        back=back,
        gone=len(ticks) - len(rows),
        held=tickable(catalog, log, held),
        faces=tickable(catalog, log, [row for row in rows if row not in held]),
    )


def _decision(catalog: Catalog, form: QueryParams, ticks: Sequence[Tick]) -> Correction:
    """Reads the action and the name. The name is looked up once, so that all faces get the same one."""
    if form.get("action") not in _ACTIONS:
        raise WdwError(f"The action is one of {', '.join(_ACTIONS)}.")
    action, name = Action(form["action"]), " ".join(form.get("name", "").split())
    if action == Action.SPLIT:
        person = TypedWords(catalog.workspace).known_person(name)
        return Correction(Action.NAME, name=person.name, name_id=new_name_id())
    if action != Action.NOBODY and not name:
        raise WdwError(NO_NAME)
    if action == Action.NOBODY or (action == Action.NAME and is_nobody(name)):
        return Correction(Action.NOBODY)
    check_texts(decision := Correction(action, name=name))
    if name not in catalog.namesakes and any(tick.shown.name == name for tick in ticks):
        return decision
    name, name_id = TypedWords(catalog.workspace).person(name)
    return replace(decision, name=name, name_id=name_id)


def _checked(
    catalog: Catalog, log: Sequence[Correction], ticks: Sequence[Tick], decision: Correction
) -> list[Row]:
    """Returns the ticked faces that are still in the result, as they are now, with three more keys.

    "stale" says how the face has changed since it was shown, "is_taken" whether another face of its photo
    has the name already, and "is_doubled" whether another face of its picture is to get the name too.
    """
    name = decision.name if decision.action == Action.NAME else None
    photos = annotations_by_photo(catalog, {tick.photo_id for tick in ticks})
    pictures, finder = pictures_of(catalog.workspace, set(photos)), ChangeFinder(catalog.workspace, log)
    by_picture: dict[str, list[Row]] = defaultdict(list)
    for tick in ticks:
        in_photo = photos[tick.photo_id]
        if not (own := [row for row in in_photo if box_of(row) == tick.box]):
            continue
        row = max(own, key=lambda row: row["document_id"] == tick.shown.document_id)
        persons = [other for other in in_photo if other["document_id"] == row["document_id"]]
        stale = finder.staleness(replace(tick.shown, given_name=name or ""), row, persons)
        bearers = {
            other["person"]
            for other in in_photo
            if name and other["name"] == name and decision.name_id in (None, other["name_id"])
        }
        row = row | {"stale": stale, "is_taken": bool(bearers) and row["person"] not in bearers}
        by_picture[pictures.get(tick.photo_id) or tick.photo_id].append(row)
    return [
        row | {"is_doubled": bool(name) and any(_are_two_faces(row, other) for other in rows)}
        for rows in by_picture.values()
        for row in rows
    ]


def _are_two_faces(first: Row, second: Row) -> bool:
    """Takes faces of one picture, which may be stored in several files."""
    if first["photo_id"] == second["photo_id"]:
        return first["person"] != second["person"]
    return overlapping(box_of(first), [box_of(second)]) is None
