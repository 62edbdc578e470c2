"""One photo: its page, its pixels, and the recognition of one that is dropped in."""

import asyncio
import base64
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from wdw.web import figures
from wdw.web.figures import LARGE, SMALL, Figure
from wdw.web.rendering import address, number_in, page
from wdw.web.staleness import ChangeFinder, FaceAsShown, Staleness
from wdw.web.state import GalleryState, as_jpeg, catalog_of, state_of
from wdw_core.corrections.log import Correction
from wdw_core.errors import UnusableError, WdwError
from wdw_core.ingest.photos import Frame
from wdw_core.store.queries import Catalog
from wdw_core.store.queries.hits import documents_of, faceless_documents_of, pairs_of
from wdw_core.vision.decode import decode
from wdw_core.vision.turns import TurnedPhoto
from wdw_core.workspace.rows import Row, box_of

MOST_UPLOAD_BYTES = 40_000_000


@dataclass(frozen=True)
class DocumentView:
    """A document as the photo page and the review page show it."""

    details: Row
    """Its first row, for the caption and the details. The photo may have no persons."""
    persons: list[Row]
    """The annotations, each with its `FaceAsShown` under "seen"."""
    pairs: list[Row]
    figure: Figure
    faces: dict[int, Figure]
    others: list[Row]
    """The first annotation of each other document of the photo."""
    problem: str | None
    """Why the photo cannot be shown, if it cannot."""


def document_view(
    state: GalleryState, catalog: Catalog, log: Sequence[Correction], photo_id: str, document_id: str | None
) -> DocumentView:
    problem = None
    documents = documents_of(catalog, photo_id) or {
        row["document_id"]: [row] for row in faceless_documents_of(catalog, photo_id)
    }
    if not (rows := documents.pop(document_id or min(documents, default=""), None)):
        raise HTTPException(404, "The result has no such photo.")
    if (frame := catalog.photos.frames([photo_id], with_skeletons=True).get(photo_id)) is None:
        raise HTTPException(503, "A run is looking at the photos anew. Come back when it has finished.")
    try:
        state.preview(photo_id, LARGE)
    except UnusableError as error:
        problem = error.detail
    persons = [row for row in rows if row["person"] is not None]
    return DocumentView(
        rows[0],
        [row | {"seen": FaceAsShown.of(row, log)} for row in persons],
        [pair for pair in pairs_of(catalog, photo_id, rows[0]["document_id"]) if pair["name"]],
        figures.whole(figures.preview_address(photo_id, LARGE), frame, persons),
        {row["person"]: figures.face(frame, row) for row in persons},
        [other[0] for other in documents.values()],
        problem,
    )


def stale_notice(request: Request, log: Sequence[Correction], document: DocumentView) -> Staleness | None:
    """Returns what to tell a reviewer who was sent here because their decision was not stored."""
    person = number_in(request, "person")
    row = next((row for row in document.persons if row["person"] == person), None)
    if row is None or "stale" not in request.query_params:
        return None
    shown = FaceAsShown.parse(request.query_params["stale"])
    return ChangeFinder(state_of(request).opened.storage, log).staleness(shown, row, document.persons)


def photo(request: Request) -> Response:
    catalog, log = state_of(request).catalog_and_log()
    photo_id, document_id = request.path_params["photo_id"], request.query_params.get("document")
    document = document_view(state_of(request), catalog, log, photo_id, document_id)
    return page(request, "photo", view=document, stale=stale_notice(request, log, document))


def preview(request: Request) -> Response:
    if request.path_params["size"] not in (SMALL, LARGE):
        raise HTTPException(404)
    try:
        return Response(state_of(request).preview(**request.path_params), media_type="image/jpeg")
    except UnusableError:
        return PlainTextResponse("The workspace has no such photo, or it has gone.", 404)


def drop_zone(request: Request) -> Response:
    """Shows again the recognition that the address names. In a browser's storage it would reach the disk."""
    kept = state_of(request).kept(request.query_params.get("shown", ""))
    return page(request, "recognize", most_bytes=MOST_UPLOAD_BYTES, recognized=kept and kept.decode())


async def recognize(request: Request) -> Response:
    """Takes the photo as the request's body, because a multipart form would be spooled to disk."""
    data = await request.body()
    return await asyncio.wrap_future(state_of(request).vision_thread.submit(_recognized, request, data))


def _recognized(request: Request, data: bytes) -> Response:
    state, catalog = state_of(request), catalog_of(request)
    try:
        persons = state.opened.recognizer.recognize(data)
        picture = decode(TurnedPhoto(data, persons[0]["turn"]) if persons else data, LARGE)
    except (UnusableError, WdwError) as error:
        return PlainTextResponse(f"This photo cannot be recognised: {error}", 422)
    frame = Frame(picture.width, picture.height, {box_of(row): row["skeleton"] for row in persons})
    source = f"data:image/jpeg;base64,{base64.b64encode(as_jpeg(picture)).decode()}"
    response = page(request, "recognized", persons=persons, figure=figures.whole(source, frame, persons))
    state.keep(token := secrets.token_hex(8), bytes(response.body), catalog)
    response.headers["Content-Location"] = address("/recognize", shown=token)
    return response
