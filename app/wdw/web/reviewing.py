"""The review page, which shows one face of the queue at a time."""

from collections.abc import Sequence

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from wdw.web import figures
from wdw.web.figures import with_figures
from wdw.web.history import log_lines
from wdw.web.photos import document_view, stale_notice
from wdw.web.rendering import number_in, page
from wdw.web.state import state_of
from wdw_core.corrections.log import in_force
from wdw_core.store.queries import Filter, select
from wdw_core.store.queries.hits import surest_faces
from wdw_core.store.review.queue import ReviewQueue, face_key, following_merges
from wdw_core.workspace.rows import Row

MOST_PASSED = 1000
"""The address holds the faces that were passed over. Beyond so many, the earliest come up again."""
_RECENT, _REFERENCES = 3, 6


def review(request: Request) -> Response:
    catalog, log = state_of(request).catalog_and_log()
    selection = select(catalog, following_merges(catalog, Filter.parse(request.query_params)))
    queue = ReviewQueue(selection, request.query_params.get("passed", "").split())
    recent = log_lines(catalog, in_force(log)[::-1][:_RECENT], log)
    context = {"selection": selection, "sizes": queue.sizes(), "recent": recent}
    if (place := _place(request, queue)) is None:
        return page(request, "reviewed", 200, **context, previous=_previous(queue.passed))
    document = document_view(state_of(request), catalog, log, place["photo_id"], place["document_id"])
    row = next(row for row in document.persons if row["person"] == place["person"])
    theirs = select(catalog, Filter(name_id=row["name_id"] or []))
    elsewhere = surest_faces(theirs, _REFERENCES + 1)
    elsewhere = [other for other in elsewhere if other["photo_id"] != row["photo_id"]][:_REFERENCES]
    passed = [key for key in queue.passed if key != face_key(row)]
    return page(
        request,
        "review",
        200,
        **context,
        view=document,
        row=row,
        references=with_figures(catalog, elsewhere, figures.face),
        stale=stale_notice(request, log, document),
        previous=_previous(passed),
        passed_next=" ".join([*passed, face_key(row)][-MOST_PASSED:]),
    )


def _place(request: Request, queue: ReviewQueue) -> Row | None:
    """The address names a face that is to stay up or come back, as after a new verb or an undo."""
    parameters = request.query_params
    if "photo" not in parameters:
        return queue.first()
    if place := queue.find(parameters["photo"], number_in(request, "person"), parameters.get("document")):
        return place
    raise HTTPException(404, "The result has no such photo.")


def _previous(passed: Sequence[str]) -> dict[str, str] | None:
    """The parameters that lead back to the face that was last passed over."""
    if not passed:
        return None
    photo, _, person = passed[-1].partition("-")
    return {"passed": " ".join(passed[:-1]), "photo": photo, "person": person}
