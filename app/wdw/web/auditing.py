"""The page on which an audit's sample is checked.

It shows neither the model's confidence nor its other faces of the name, since either would sway the answer.
"""

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response

from wdw.web import figures
from wdw.web.rendering import address, go_to, number_in, page
from wdw.web.state import GalleryState, catalog_of, state_of
from wdw_core.store.audit.samples import DEFAULT_SIZE, audit_ids
from wdw_core.store.queries.hits import captions_of


def audit(request: Request) -> Response:
    catalog = catalog_of(request)
    if not audit_ids(catalog.workspace):
        return page(request, "audit", sample=None, size=DEFAULT_SIZE)
    found = state_of(request).opened.audit_by_id(request.query_params.get("id"))
    sample, [rate], asked = found.sample, found.error_rate().to_pylist(), number_in(request, "item")
    face = next((row for row in sample.items if (row["item"] == asked if asked else not row["answer"])), None)
    earlier = [row["item"] for row in sample.items if not face or row["item"] < face["item"]]
    context = {"sample": sample, "rate": rate, "face": face, "previous": max(earlier, default=None)}
    context |= {"size": DEFAULT_SIZE, "is_current": sample.result_id == catalog.result.summary.result_id}
    if face and (frame := catalog.photos.frames([photo_id := face["photo_id"]]).get(photo_id)):
        source = figures.preview_address(photo_id, figures.LARGE)
        context["photo"] = figures.whole(source, frame, [face | {"verb": None, "action": None}])
        context["portrait"] = figures.face(frame, face)
        context["caption"] = captions_of(catalog, [photo_id]).get(face["document_id"])
    return page(request, "audit", 200, **context)


async def post(request: Request) -> Response:
    form = QueryParams(await request.body())
    return go_to(request, await run_in_threadpool(_draw_or_answer, state_of(request), form))


def _draw_or_answer(state: GalleryState, form: QueryParams) -> str:
    if "answer" not in form:
        return address("/audit", id=state.opened.audit().id)
    found = state.opened.audit_by_id(form.get("id"))
    found.answer({form.get("item"): form["answer"]}, author=state.author)
    return address("/audit", id=found.id)
