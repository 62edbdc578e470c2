"""Renders the templates, and builds the addresses and page numbers in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from wdw import wording
from wdw.web import filters
from wdw.web.state import catalog_of
from wdw_core.errors import WdwError
from wdw_core.learning import doubts
from wdw_core.sources.files.locations import is_web_url
from wdw_core.store.queries.filter import LABELLERS
from wdw_core.text.safe import harmless

Item = TypeVar("Item")
_HIGHEST_NUMBER = 10**7
_SHORT_LIST = 8


@dataclass(frozen=True)
class Paged(Generic[Item]):
    items: Sequence[Item]
    number: int
    has_next: bool


class Paging:
    """The `skip` and `limit` of a page's query. One extra item shows whether another page follows."""

    def __init__(self, request: Request, size: int) -> None:
        self._number, self._size = max(1, number_in(request, "page")), size
        self.skip, self.limit = (self._number - 1) * size, size + 1

    def of(self, items: Sequence[Item]) -> Paged[Item]:
        return Paged(items[: self._size], self._number, len(items) > self._size)


def list_length(request: Request) -> int:
    """How many rows a page's short lists show. Their queries fetch one more, to see whether they are cut."""
    return number_in(request, "rows") or _SHORT_LIST


def number_in(request: Request, parameter: str) -> int:
    text = request.query_params.get(parameter) or "0"
    if not (text.isdecimal() and len(text) < 10 and int(text) <= _HIGHEST_NUMBER):
        raise WdwError(f"{parameter}: expected a number up to {_HIGHEST_NUMBER:,}")
    return int(text)


def address(path: str, /, **parameters: object) -> str:
    """Returns the path with a query string, in which a list becomes a repeated parameter."""
    given = {key: value for key, value in parameters.items() if value not in (None, "", [""])}
    query = urlencode(given, doseq=True)
    return f"{path}?{query}" if query else path


def wants_json(request: Request) -> bool:
    """The pages' script posts their forms and asks for JSON, so that a form stays up if it is refused."""
    return request.headers.get("accept") == "application/json"


def go_to(request: Request, target: str) -> Response:
    return JSONResponse({"address": target}) if wants_json(request) else RedirectResponse(target, 303)


def page(request: Request, template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
    def here(**changes: object) -> str:
        current = {key: request.query_params.getlist(key) for key in request.query_params}
        return address(request.url.path, **{**current, "done": None, **changes})

    named = catalog_of(request).named if template != "problem" else None  # The result may be unreadable.
    html = _TEMPLATES.get_template(f"{template}.html").render(
        context, request=request, here=here, named=named
    )
    return HTMLResponse(harmless(html), status)


_TEMPLATES = Environment(
    loader=PackageLoader("wdw.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals.update(
    address=address, names_in_doubt=doubts.names_in, wording=wording, filters=filters, LABELLERS=LABELLERS
)
_TEMPLATES.filters.update(
    plural=wording.plural,
    number="{:,}".format,
    percent="{:.0%}".format,
    pixels="{:.1f}".format,
    named_first=lambda rows: sorted(rows, key=lambda row: not row["name"]),
)
_TEMPLATES.tests.update(web_url=is_web_url)
