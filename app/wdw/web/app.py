"""The gallery's routes, middleware and error page."""

from http import HTTPStatus

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from wdw.web import auditing, batches, browsing, changes, deciding, faces, history, people, photos, reviewing
from wdw.web.guard import OwnOriginOnly
from wdw.web.rendering import page, wants_json
from wdw.web.state import GalleryState
from wdw_core.errors import UnusableError, WdwError
from wdw_core.store.review.typed_words import AmbiguousNameError
from wdw_core.text.safe import harmless
from wdw_core.workspace.layout import Workspace


def gallery(workspace: Workspace, author: str) -> Starlette:
    app = Starlette(
        routes=[
            Route("/", browsing.search),
            Route("/people", people.people),
            Route("/person", people.person),
            Route("/groups", faces.groups),
            Route("/group", faces.group),
            Route("/similar/{photo_id}", faces.similar),
            Route("/verbs", browsing.verbs),
            Route("/verb", browsing.verb),
            Route("/topics", browsing.topics),
            Route("/skipped", browsing.skipped),
            Route("/photo/{photo_id}", photos.photo),
            Route("/preview/{size:int}/{photo_id}", photos.preview),
            Route("/recognize", photos.drop_zone),
            Route("/recognize", photos.recognize, methods=["POST"], max_body_size=photos.MOST_UPLOAD_BYTES),
            Route("/review", reviewing.review),
            Route("/history", history.history),
            Route("/changes", changes.changes),
            Route("/audit", auditing.audit),
            Route("/audit", auditing.post, methods=["POST"], max_body_size=deciding.MOST_FORM_BYTES),
            Route("/corrections", deciding.correct, methods=["POST"], max_body_size=deciding.MOST_FORM_BYTES),
            Route(
                "/corrections/batch", batches.correct, methods=["POST"], max_body_size=batches.MOST_FORM_BYTES
            ),
            Mount("/static", StaticFiles(packages=[("wdw.web", "static")])),
        ],
        middleware=[
            Middleware(OwnOriginOnly),
            # Another site's name may resolve to this machine, and its scripts could then read these pages.
            Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"]),
        ],
        exception_handlers=dict.fromkeys((HTTPException, WdwError, UnusableError, OSError), _problem)
        | {AmbiguousNameError: people.ask_which},
    )
    app.state.gallery = GalleryState(workspace.root, author)
    return app


def _problem(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    else:
        status, message = 500 if isinstance(error, OSError) else 400, str(error)
    if wants_json(request):
        return JSONResponse({"message": harmless(message)}, status)
    return page(request, "problem", status, title=HTTPStatus(status).phrase, message=message)
